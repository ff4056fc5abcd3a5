import { h, svg } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { linear } from "./scales.js";

/**
 * Horizontal bars from zero, each with its value written beside it.
 * @param {string} title @param {{name: Child, value: number, colour?: string, look?: string}[]} bars @param {number[]} span
 */
export function bars(title, bars, span) {
  const x = linear(span, [0, 100]);
  const rows = bars.map(({ name, value, colour, look }) => {
    const bar = { x: Math.min(x(0), x(value)), width: Math.abs(x(value) - x(0)), y: 1, height: 8 };
    const picture = svg(
      "svg",
      { viewBox: "0 0 100 10", preserveAspectRatio: "none", "aria-hidden": "true" },
      svg("rect", { ...bar, fill: colour, class: look }),
      svg("line.zero", { x1: x(0), x2: x(0), y1: 0, y2: 10 }),
    );
    return h("li", h("span", name), picture, h("b", number(value, 4)));
  });
  return h("figure.bars", h("figcaption", title), h("ul", rows));
}
