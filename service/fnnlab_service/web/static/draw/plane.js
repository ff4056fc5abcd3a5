/** A square plot: a canvas for a heatmap, under an SVG with axes and points. */

import { drawing, fill, h, pointIn, svg } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { axes } from "./axes.js";
import { colour, marker } from "./marks.js";
import { shade } from "./paint.js";
import { linear } from "./scales.js";

// drawings.css places the canvas by the same figures.
const [SIZE, LEFT, RIGHT, TOP, BOTTOM] = [300, 42, 296, 6, 260];
const FINGER = 14;

/**
 * @typedef {object} Axis
 * @property {string} name
 * @property {number[]} span
 * @property {string[] | null} [categories]
 */

/** The edges of a row of cells. @param {number[]} ends The outer centres. @param {number} cells */
export function edges([first, last], cells) {
  const half = cells > 1 ? (last - first) / (cells - 1) / 2 : 1;
  return [first - half, last + half];
}

/** @param {Axis} axis @param {import("./scales.js").Scale} scale @returns {import("./axes.js").Labels} */
function labels({ name, categories }, scale) {
  const places = categories?.slice(0, 12).map((_, at) => at) ?? (name ? scale.ticks : []);
  const text = (/** @type {number} */ at) => categories?.[at].slice(0, 6) ?? number(at, 6);
  return { name: name.slice(0, 36), ticks: places.map((at) => [scale(at), text(at)]) };
}

export class Plane {
  /** @param {string} label @param {Axis} across @param {Axis} up */
  constructor(label, across, up) {
    this.x = linear(across.span, [LEFT, RIGHT], 4);
    this.y = linear(up.span, [BOTTOM, TOP], 4);
    this.canvas = h("canvas", { width: 1, height: 1 });
    this.dots = svg("g.dots");
    this.above = svg("g");
    const content = [this.dots, this.above];
    const [below, beside] = [labels(across, this.x), labels(up, this.y)];
    const plot = axes([LEFT, RIGHT, TOP, BOTTOM], below, beside, { content });
    this.svg = drawing("svg", [SIZE, SIZE], label, plot);
    this.element = h("div.plane", this.canvas, this.svg);
    /** @type {number[][]} */
    this.places = [];
  }

  /**
   * With `span`, targets are values that set the colour. Otherwise they are classes.
   * @param {{x: number[], y: number[], target: number[], held_out: boolean[]}} points @param {number[] | null} span
   */
  showPoints({ x, y, target, held_out }, span = null) {
    const size = x.length > 1000 ? 1.6 : x.length > 300 ? 2.3 : 3.2;
    this.places = x.map((value, row) => [this.x(value), this.y(y[row])]);
    /** One path for each look keeps the page light. @type {Map<string, string>} */
    const paths = new Map();
    this.places.forEach(([across, up], row) => {
      const [ink, strength] = span ? shade(target[row], span) : [[], 0];
      const paint = span ? `rgba(${ink},${strength.toFixed(1)})` : colour(target[row]);
      const look = `${paint} ${held_out[row] && !span}`;
      paths.set(look, (paths.get(look) ?? "") + marker(span ? 0 : target[row], across, up, size));
    });
    const drawn = [...paths].map(([look, d]) => {
      const [paint, hollow] = look.split(" ");
      if (hollow === "true") return svg("path.hollow", { d, stroke: paint });
      return svg("path.solid", { d, fill: paint });
    });
    fill(this.dots, drawn);
  }

  /** @param {number[]} x @param {ArrayLike<number>} y */
  showCurve(x, y) {
    const within = (/** @type {number} */ up) => Math.max(-SIZE, Math.min(2 * SIZE, up));
    const points = x.map(
      (value, at) => `${this.x(value).toFixed(1)},${within(this.y(y[at])).toFixed(1)}`,
    );
    fill(this.above, svg("polyline.fit", { points: points.join(" ") }));
  }

  /** Where an event happened, in the units of the axes. @param {MouseEvent} event */
  at(event) {
    const { x, y } = pointIn(this.svg, event);
    const clamp = (/** @type {number} */ v, /** @type {number} */ a, /** @type {number} */ b) =>
      Math.max(a, Math.min(b, v));
    return [this.x.invert(clamp(x, LEFT, RIGHT)), this.y.invert(clamp(y, TOP, BOTTOM))];
  }

  /** @param {(index: number) => void} chosen Called with the point nearest to a tap. */
  onPoint(chosen) {
    this.onTap((_place, index) => index >= 0 && chosen(index), FINGER);
  }

  /** @param {(place: number[], index: number) => unknown} tapped The index of a point within `reach`, or −1. */
  onTap(tapped, reach = FINGER / 2) {
    this.element.classList.add("tappable");
    this.svg.addEventListener("click", (event) => {
      const { x, y } = pointIn(this.svg, event);
      const distances = this.places.map(([across, up]) => Math.hypot(across - x, up - y));
      const nearest = Math.min(...distances);
      tapped(this.at(event), nearest < reach ? distances.indexOf(nearest) : -1);
    });
  }
}
