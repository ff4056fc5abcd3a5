/** Datasets of pictures in the lab. All but the thumbnail is loaded when a run needs it. */

import { paintPicture } from "../draw/paint.js";
import { fill, h } from "../lib/dom.js";

/** @param {unknown[]} row Its pixels come first. @param {number[]} shape @param {string} caption */
export function picture(row, shape, caption) {
  const canvas = h("canvas", { "aria-hidden": "true" });
  paintPicture(canvas, row.slice(0, shape[0] * shape[1]).map(Number), shape);
  return h("span.picture", canvas, caption);
}

/** @param {Schema["RunState"]} run @param {number[]} shape @param {() => number | undefined} epoch */
export function digitPanel(run, shape, epoch) {
  const element = h("div.reading");
  const loaded = import("../pictures/reader.js").then(({ readerPanel }) => {
    const panel = readerPanel(run, shape, epoch);
    fill(element, panel.element);
    return panel;
  });
  return { element, update: async () => (await loaded).update() };
}

/** Some of a dataset's pictures, with their labels. @param {Schema["DatasetInfo"]} dataset */
export function samples({ preview, image }) {
  const shape = image ?? [];
  const labelled = (/** @type {unknown[]} */ row) =>
    picture(row, shape, String(row[shape[0] * shape[1]]));
  return h("div.pictures", preview.map(labelled));
}

const varied = h("div.reader");
let variedFor = "";

/** What a spec's augmentation will do. It is always the same element. @param {Schema["RunSpec"]} spec */
export function augmentationFold(spec) {
  const wanted = JSON.stringify([spec.dataset, spec.augment]);
  if (wanted !== variedFor)
    import("../pictures/reader.js").then(({ variedFold }) => {
      const open = varied.querySelector("details")?.open ?? true;
      fill(varied, Object.assign(variedFold(spec).element, { open }));
    });
  variedFor = wanted;
  return varied;
}
