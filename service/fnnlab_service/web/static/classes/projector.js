/** For the wall: every seat's heatmaps and the result across seeds, with no names. */

import { findingsCard } from "../draw/findings.js";
import { paintProbability, paintValues } from "../draw/paint.js";
import { extent } from "../draw/scales.js";
import { bytes, Problem, watch } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { readHeatmap } from "../lib/tensors.js";

/** @param {string} run @param {string} label @param {number} position */
function thumbnail(run, label, position) {
  const canvas = h("canvas", { role: "img", "aria-label": label || t("Heatmap") });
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
  const waiting = h("p.hint");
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
  const onfullscreenchange = () => document.fullscreenElement || resize(false);
  const head = h("div.bar", headline, toggle);
  const card = h("section.card.projector", { onfullscreenchange }, head, waiting, wall);
  fill(page, card);

  /** @param {Schema["Gallery"]} gallery */
  function show({ labels, runs, wins, findings }) {
    if (findings) return fill(wall, findingsCard(findings));
    const [count, abreast] = [runs.length, labels.length || 1];
    const results = labels.map((name, at) =>
      t("{name} first in {wins} of {count}", { name, wins: wins[at], count }),
    );
    const isRace = count && abreast > 1;
    fill(headline, isRace ? results.join(" · ") : t("Finished so far: {count}", { count }));
    const tiles = runs.map((group) => {
      const maps = () => group.map((run, at) => thumbnail(run, labels[at], at));
      if (!drawn.has(group.join())) drawn.set(group.join(), h("div", maps()));
      return drawn.get(group.join());
    });
    // So many columns that all tiles fit a screen about twice as wide as it is high.
    const columns = Math.max(3, Math.ceil(Math.sqrt((2.2 * count) / abreast)));
    wall.style.setProperty("--columns", `${columns}`);
    wall.style.setProperty("--shape", `${(columns * abreast) / Math.ceil(count / columns || 1)}`);
    fill(wall, tiles);
    fill(
      waiting,
      !count &&
        t(
          "A seat's maps appear here, without its name, once it has run the lesson's main experiment.",
        ),
    );
  }
  await watch(page, `${path}/gallery`, show);
}
