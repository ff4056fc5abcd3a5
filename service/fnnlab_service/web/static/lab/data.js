/** A dataset before any training: its points before and after scaling, its first rows, its notes. */

import { legend } from "../draw/marks.js";
import { Plane } from "../draw/plane.js";
import { extent } from "../draw/scales.js";
import { figure, h, list, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { columnTable, withRoles } from "./columns.js";
import { augmentationFold, samples } from "./digits.js";

const MOST_COLUMNS = 30;
const SPREADING = [0.754878, 0.56984]; // their multiples fill a square evenly

/** @param {string | number | null} value */
export const cellText = (value) => (typeof value === "number" ? number(value, 6) : (value ?? ""));

/** @param {Schema["DatasetInfo"]} dataset */
export function describeTable({ columns, preview, notes, rows, image }) {
  if (image) return [h("p", t("{rows} pictures", { rows })), list("ul.notes", notes)];
  const names = columns.slice(0, MOST_COLUMNS).map((column) => column.name);
  const cells = preview.map((row, at) => [at + 1, ...row.slice(0, MOST_COLUMNS).map(cellText)]);
  const size = { rows, columns: columns.length };
  return [
    h("p", t("{rows} rows and {columns} columns. The first rows:", size)),
    table(["", ...names], cells, t("The first rows")),
    notes.length > 0 && list("ul.notes", notes),
  ];
}

/** The points of one category would all lie on each other. @param {number[]} values @param {Schema["PointsReply"]} points @param {number} axis */
const spread = (values, { row, categories }, axis) =>
  categories[axis]
    ? values.map((value, at) => value + 0.7 * (((row[at] * SPREADING[axis]) % 1) - 0.5))
    : values;

/**
 * Points as a plot has them. With one feature, a regression's target goes up, and classes get a line each.
 * @param {Schema["RunSpec"]} spec @param {string[]} classes @param {Schema["PointsReply"]} raw
 */
export function laidOut(spec, classes, raw) {
  const points = { ...raw, x: spread(raw.x, raw, 0), y: spread(raw.y, raw, 1) };
  const [across, up] = spec.heatmaps.axes;
  if (up)
    return { names: [across, up], points, span: classes.length ? null : extent(points.target) };
  if (classes.length) {
    const y = points.target.map((label) => (2 * (label + 1)) / (classes.length + 1) - 1);
    return { names: [across, ""], points: { ...points, y }, span: null };
  }
  const onACurve = { ...points, y: points.target, target: points.x.map(() => 0) };
  return { names: [across, spec.target], points: onACurve, span: null };
}

/** @param {Schema["Preview"]} preview */
function beforeAndAfter({ spec, data, points: raw, scaled }) {
  const { names, points, span } = laidOut(spec, data.classes, raw);
  const twoFeatures = spec.heatmaps.axes.length === 2;
  /** @param {string} title @param {number[]} x @param {number[]} y */
  const draw = (title, x, y) => {
    let spans = [extent(x, 0.06), extent(y, 0.06)];
    // A unit is as long across as up, which is how the network would see the two features.
    const reach = Math.max(...spans.map(([low, high]) => high - low)) / 2;
    if (twoFeatures)
      spans = spans.map(([low, high]) => [(low + high) / 2 - reach, (low + high) / 2 + reach]);
    const plane = planeOf(title, names, spans, raw);
    plane.showPoints({ ...points, x, y }, span);
    return figure(title, plane.element);
  };
  const [x, y] = [spread(scaled.x, raw, 0), twoFeatures ? spread(scaled.y, raw, 1) : points.y];
  const pair = [draw(t("As measured"), points.x, points.y), draw(t("After scaling"), x, y)];
  return [h("div.pair", pair), legend(data.classes, raw, span)];
}

/** @param {string} title @param {string[]} names @param {number[][]} spans @param {Schema["PointsReply"]} points */
export function planeOf(title, names, spans, { categories }) {
  const axes = names.map((name, at) => ({ name, span: spans[at], categories: categories[at] }));
  return new Plane(title, axes[0], axes[1]);
}

/**
 * @param {Schema["DatasetInfo"]} dataset @param {Schema["Preview"] | null} preview
 * @param {State} settings @param {import("./columns.js").Change | false} role Called when a column is given another role.
 */
export function dataPanel(dataset, settings, preview, role) {
  const columns = withRoles(dataset.columns, settings);
  const isOwn = dataset.owner !== null;
  const { image, credit, description, title } = dataset;
  return [
    h("h2", title),
    description !== "" && h("p", description),
    isOwn && !image && columnTable(columns, { role }),
    ...(image ? [samples(dataset)] : preview ? beforeAndAfter(preview) : []),
    preview?.spec.augment?.enabled && augmentationFold(preview.spec),
    preview?.notes.map((note) => h("p.hint", note)),
    h(
      "details",
      { open: isOwn },
      h("summary", t("The table")),
      describeTable(dataset),
      credit !== "" && h("p.hint", { lang: "en" }, credit),
    ),
  ];
}
