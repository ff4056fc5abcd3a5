/** Each hidden unit's line w₁x₁ + w₂x₂ + b = 0 on the plane, with two handles to drag it by. */

import { redraw, svg } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** @typedef {{weights: number[][], bias: number[]}} Layer */

const KEY_STEP = 0.04;
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Two points on a unit's line, with its active side to the left of the way between them. @param {number[]} weights @param {number} bias */
function handlesOf([a, b], bias) {
  const length = Math.hypot(a, b);
  if (!length) return null;
  const [x, y] = [a / length, b / length];
  const distance = -bias / length;
  return [-0.28, 0.28].map((along) => [x * distance + y * along, y * distance - x * along]);
}

/**
 * @param {import("../draw/plane.js").Plane} plane @param {Layer} layer Changed in place by a drag.
 * @param {() => void} moved
 */
export function drawLines(plane, layer, moved) {
  plane.svg.role = "group";
  const allEnds = layer.bias.map((bias, unit) => handlesOf(layer.weights[unit], bias));
  const strengths = layer.weights.map((weights) => Math.hypot(...weights));

  /** The line, and an arrowhead that points to where the unit is on. @param {number[][]} ends */
  function line(ends) {
    const [[x1, y1], [x2, y2]] = ends.map(([x, y]) => [plane.x(x), plane.y(y)]);
    const length = Math.hypot(x2 - x1, y2 - y1);
    const [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length];
    const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
    return svg("path.boundary", {
      d: `M${x - 500 * dx} ${y - 500 * dy}L${x + 500 * dx} ${y + 500 * dy}M${x - 5 * dx} ${y - 5 * dy}L${x + 9 * dy} ${y - 9 * dx}L${x + 5 * dx} ${y + 5 * dy}Z`,
    });
  }

  /** @param {number[][]} ends @param {number} unit @param {number} end */
  function handle(ends, unit, end) {
    function move(/** @type {number[]} */ to) {
      if (Math.hypot(to[0] - ends[1 - end][0], to[1] - ends[1 - end][1]) < 0.05) return;
      ends[end] = to;
      const [[x1, y1], [x2, y2]] = ends;
      const factor = strengths[unit] / Math.hypot(x2 - x1, y2 - y1);
      const [a, b] = [(y1 - y2) * factor, (x2 - x1) * factor];
      const rounded = [a, b, -(a * x1 + b * y1)].map((value) => Number(value.toFixed(2)));
      [layer.weights[unit], layer.bias[unit]] = [rounded.slice(0, 2), rounded[2]];
      draw();
      moved();
    }
    const label = t("Unit {unit}, handle {end}. The arrow keys move it.", {
      unit: unit + 1,
      end: end + 1,
    });
    return svg(
      "g.handle",
      {
        tabindex: 0,
        role: "button",
        "aria-label": label,
        transform: `translate(${plane.x(ends[end][0])} ${plane.y(ends[end][1])})`,
        onpointerdown: (/** @type {any} */ event) =>
          event.currentTarget.setPointerCapture(event.pointerId),
        onpointermove: (/** @type {any} */ event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) && move(plane.at(event)),
        onkeydown(/** @type {KeyboardEvent} */ event) {
          const way = ARROWS[event.key];
          if (!way) return;
          event.preventDefault();
          move(ends[end].map((at, axis) => Math.max(-1, Math.min(1, at + KEY_STEP * way[axis]))));
        },
      },
      svg("circle.reach", { r: 13 }),
      svg("circle", { r: 6.5 }),
      svg("text.middle", { y: 3 }, unit + 1),
    );
  }

  const draw = () =>
    redraw(
      plane.above,
      allEnds.map((ends) => ends && line(ends)),
      allEnds.map((ends, unit) => ends && [handle(ends, unit, 0), handle(ends, unit, 1)]),
    );
  draw();
}
