/** Line charts, with a cursor whose values are written out below. */

import { drawing, fill, h, listen, pointIn, svg } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { axes, lineKey } from "./axes.js";
import { extent, linear, logarithmic } from "./scales.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [340, 132, 48, 326, 8, 112];
const MOST_POINTS = 600;

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {number[]} y
 * @property {string} look CSS classes
 * @property {number | null} [star] an index to mark
 */
/**
 * @typedef {object} Options
 * @property {number[]} [x] Without it, x counts from 0 to `last`.
 * @property {number} [first] The values before it are left out.
 * @property {number} [last]
 * @property {boolean} [log]
 * @property {number[]} [span]
 * @property {(value: number) => string} [format]
 * @property {(x: number) => void} [onPick]
 */

/** Of a long series, the lowest and the highest of each stretch, so that no spike is lost. @param {number[]} y */
function thinned(y) {
  const stretch = Math.ceil((2 * y.length) / MOST_POINTS);
  const kept = new Set([0]);
  for (let start = 0; start < y.length; start += stretch) {
    const part = y.slice(start, start + stretch);
    const ends = [Math.min(...part), Math.max(...part)].map((value) => start + part.indexOf(value));
    kept.add(Math.min(...ends)).add(Math.max(...ends));
  }
  return y.length ? [...kept.add(y.length - 1)] : [];
}

export class Chart {
  /** @param {string} title @param {Line[]} lines @param {Options} options */
  constructor(title, lines, { x, first = 0, last = 1, log, span, format = number, onPick } = {}) {
    this.lines = lines;
    this.format = format;
    const kept = lines.map((line) => thinned(line.y.slice(first)).map((at) => at + first));
    const values = lines.flatMap((line, index) => kept[index].map((at) => line.y[at]));
    const exponents = values.filter((value) => value > 0).map(Math.log10);
    const across = linear(x ? extent(x) : [first, Math.max(last, first + 1)], [LEFT, RIGHT]);
    const powers = extent(exponents, 0.04).map((power) => 10 ** power);
    const up = log
      ? logarithmic(powers, [BOTTOM, TOP])
      : linear(span ?? extent(values, 0.05), [BOTTOM, TOP], 4);
    this.across = across;
    const place = (/** @type {Line} */ line, /** @type {number} */ at) => [
      across(x ? x[at] : at).toFixed(1),
      Math.min(up(line.y[at]), BOTTOM).toFixed(1),
    ];
    this.cursor = svg("path.cursor");
    const places = across.ticks.filter((tick) => x || Number.isInteger(tick));
    const picture = drawing(
      "svg",
      [WIDTH, HEIGHT],
      title,
      axes(
        [LEFT, RIGHT, TOP, BOTTOM],
        { ticks: places.map((tick) => [across(tick), number(tick)]) },
        { ticks: up.ticks.map((tick) => [up(tick), format(tick)]) },
        { grid: true },
      ),
      lines.map((line, index) => {
        const points = kept[index].map((at) => place(line, at).join(",")).join(" ");
        const [x, y] = line.star != null && line.star in line.y ? place(line, line.star) : [];
        const star = x && svg("text.star.middle", { x, y, dy: 5, class: line.look }, "★");
        return [svg("polyline.line", { points, class: line.look }), star];
      }),
      this.cursor,
    );
    listen(picture, "onclick", (event) => onPick?.(across.invert(pointIn(picture, event).x)));
    this.readings = h("ul.legend");
    this.element = h("figure.chart", h("figcaption", title), picture, this.readings);
  }

  /** @param {number} x @param {(number | undefined)[]} values One for each line. */
  pointAt(x, values = this.lines.map(({ y }) => y[Math.min(x, y.length - 1)])) {
    this.cursor.setAttribute("d", `M${this.across(x)} ${TOP}V${BOTTOM}`);
    const entries = this.lines.map(({ name, look }, index) => {
      const key = lineKey({ class: `line ${look}` });
      const value = values[index];
      return h("li", key, name, value !== undefined && h("b", this.format(value)));
    });
    fill(this.readings, entries);
    return this;
  }
}
