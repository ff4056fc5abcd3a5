/** A model's regions, beside the service's explanation of a step, a point or a node. */

import { lineKey } from "../draw/axes.js";
import { findingsCard } from "../draw/findings.js";
import { colour } from "../draw/marks.js";
import { json, oneAtATime } from "../lib/api.js";
import { button, field, notice, numeric } from "../lib/controls.js";
import { fill, h, redraw, svg } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { treeView } from "./tree.js";

/** @type {Record<string, string>} */
const LOOKS = { line: "solid-line", dashes: "dashed-line", "faint line": "thin-line" };

/** @param {Schema["Mark"]} mark @param {import("../draw/plane.js").Plane} plane */
function drawn({ kind, x, y, colour: label }, plane) {
  const places = x.map((value, at) => [plane.x(value), plane.y(y[at])]);
  const stroke = label === null ? "currentColor" : colour(label);
  if (kind === "points") return places.map(([cx, cy]) => svg("circle", { cx, cy, r: 6, stroke }));
  if (kind === "star")
    return [svg("text.middle", { x: places[0][0], y: places[0][1], dy: 5 }, "★")];
  return [svg("polyline", { points: places.join(" "), stroke, class: LOOKS[kind] })];
}

/** @param {Schema["Mark"]} mark */
const legendEntry = ({ kind, label }) =>
  label && h("li", kind === "points" ? "◯ " : lineKey({ class: `sign ${LOOKS[kind]}` }), label);

/**
 * @param {Feed} feed
 * @param {import("../draw/plane.js").Plane} [plane] Pictures have none.
 */
export function explained(feed, plane) {
  const [words, key, problem] = [h("div.explanation"), h("div"), notice()];
  const tree = treeView((node) => ask({ node: node.node }, node.depth));
  /** What was tapped. @type {State} */
  let focus = {};
  // Beside another run, the words wait until they are asked for.
  /** @returns {boolean} */
  const isOpen = () => unfold.ariaExpanded === "true";
  const unfold = button(
    t("Explanation"),
    () => unfold.setAttribute("aria-expanded", `${!isOpen()}`),
    {
      class: "quiet unfold",
      "aria-expanded": "false",
    },
  );
  let [since, epoch] = [0, 0]; // the first epoch that has it, and the present one

  const update = oneAtATime(async () => {
    await problem.guard(async () => {
      const asked = { epoch, map: false, ...(epoch >= since && focus) };
      const query = new URLSearchParams(Object(asked));
      /** @type {Schema["Explanation"]} */
      const found = await json(`${feed.path}/explanation?${query}`);
      fill(words, findingsCard(found));
      words.dataset.epoch = String(found.epoch);
      tree.show(found);
      const legend = plane && h("ul.legend", found.overlay.map(legendEntry));
      const row = numeric({ whole: true, empty: "–" })(`row ${feed.run.id}`, focus.row, (row) =>
        ask(row === null ? {} : { row }),
      );
      redraw(key, legend, h("div.asking", h("p.hint", plane && found.hint), field(t("Row"), row)));
      if (!plane) return;
      fill(plane.above, svg("g.overlay", ...found.overlay.map((mark) => drawn(mark, plane))));
    });
  });

  /** @param {State} tapped */
  function ask(tapped, from = 0) {
    [focus, since] = [tapped, from];
    unfold.setAttribute("aria-expanded", "true");
    update();
  }
  plane?.onTap(([x, y], index) => ask(index < 0 ? { x, y } : { row: feed.points?.row[index] }));
  return {
    key,
    elements: [unfold, tree.element, problem.element, words],
    /** @param {number} to */
    show(to) {
      epoch = to;
      update();
    },
  };
}
