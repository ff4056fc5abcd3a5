/** For the wall: every seat's heatmaps and the result across seeds, with no names. */

import { paintProbability, paintValues } from "../draw/paint.js";
import { extent } from "../draw/scales.js";
import { bytes, Problem, watch } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { readHeatmap } from "../lib/tensors.js";

/** @param {string} run @param {string} label @param {number} position */
function thumbnail(run, label, position) {
  const canvas = h("canvas", {
    role: "img",
    "aria-label": label || t("Heatmap"),
    width: 1,
    height: 1,
  });
  bytes(`/runs/${run}/heatmaps/last.bin`).then(
    (file) => {
      const heatmap = readHeatmap(file);
      if (heatmap.values) paintValues(canvas, heatmap, extent(Array.from(heatmap.values), 0));
      else paintProbability(canvas, heatmap);
    },
    (error) => {
      if (!(error instanceof Problem)) throw error; // a run deleted just now drops out at the next look
    },
  );
  return h("figure", { class: `run-${position}` }, canvas, h("figcaption", label));
}

/** @param {HTMLElement} page @param {string} path */
export async function projector(page, path) {
  const [headline, wall] = [h("h2", { "aria-live": "polite" }), h("div.wall")];
  /** @type {Map<string, HTMLElement>} */
  const drawn = new Map();
  // Where a browser or a frame refuses the whole screen, the wall still fills the window.
  const resize = (/** @type {boolean} */ full) => {
    card.classList.toggle("full", full);
    fill(toggle, full ? t("Leave full screen") : t("Full screen"));
    if (full) card.requestFullscreen?.().catch(() => null);
    else if (document.fullscreenElement) document.exitFullscreen();
  };
  const toggle = button(t("Full screen"), () => resize(!card.classList.contains("full")));
  const card = h(
    "section.card.projector",
    { onfullscreenchange: () => document.fullscreenElement || resize(false) },
    h("div.bar", headline, toggle),
    wall,
  );
  fill(page, card);

  await watch(
    page,
    `${path}/gallery`,
    (/** @type {Schema["Gallery"]} */ { labels, runs, wins }) => {
      const results = labels.map((name, at) =>
        t("{name} first in {wins} of {count}", { name, wins: wins[at], count: runs.length }),
      );
      const isRace = runs.length && labels.length > 1;
      fill(
        headline,
        isRace ? results.join(" · ") : t("Finished so far: {count}", { count: runs.length }),
      );
      for (const group of runs.filter((each) => !drawn.has(each.join())))
        drawn.set(
          group.join(),
          h(
            "div",
            group.map((run, at) => thumbnail(run, labels[at], at)),
          ),
        );
      // So many columns that all tiles fit a screen about twice as wide as it is high.
      const columns = Math.max(3, Math.ceil(Math.sqrt((2.2 * runs.length) / (labels.length || 1))));
      wall.style.setProperty("--columns", String(columns));
      wall.style.setProperty(
        "--shape",
        String((columns * (labels.length || 1)) / Math.ceil(runs.length / columns || 1)),
      );
      fill(
        wall,
        runs.map((group) => drawn.get(group.join())),
      );
    },
  );
}
