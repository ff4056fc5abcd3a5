/** What every plot has: a box, with ticks and names around it. */

import { drawing, svg } from "../lib/dom.js";

/** @typedef {{name?: string, ticks: [number, string][]}} Labels Each tick's position and text. */

/**
 * @param {number[]} edges Left, right, top and bottom. @param {Labels} across @param {Labels} up
 * @param {{grid?: boolean, content?: Child}} more `content` gets a frame, and is cut off at it.
 */
export function axes([left, right, top, bottom], across, up, { grid, content }) {
  const box = { x: left, y: top, width: right - left, height: bottom - top };
  const sideways = `translate(10 ${(top + bottom) / 2}) rotate(-90)`;
  const labels = svg(
    "g",
    { "aria-hidden": "true" },
    content && svg("rect.frame", { ...box }),
    across.ticks.map(([x, text]) => svg("text.middle", { x, y: bottom + 16 }, text)),
    up.ticks.map(([y, text]) => svg("text.end", { x: left - 4, y: y + 4 }, text)),
    svg("text.middle.name", { x: (left + right) / 2, y: bottom + 34 }, across.name),
    svg("text.middle.name", { transform: sideways }, up.name),
  );
  const lines = up.ticks.map(([y]) => `M${left} ${y}H${right}`).join("");
  const inside = content && svg("svg", { ...box, viewBox: Object.values(box).join(" ") }, content);
  return [grid && svg("path.grid", { d: lines }), inside, labels];
}

/** A line's look, for a legend. @param {import("../lib/dom.js").Attributes} look */
export const lineKey = (look) =>
  drawing("svg.key", [20, 8], "", svg("path", { d: "M0 4H20", ...look }));
