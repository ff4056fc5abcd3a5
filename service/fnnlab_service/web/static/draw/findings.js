/** Findings, as the API describes them: text, panels of marks, strips of pictures, and a table. */

import { drawing, figure, h, list, svg, table } from "../lib/dom.js";
import { number } from "../lib/i18n.js";
import { axes, lineKey } from "./axes.js";
import { colour, marker, swatch } from "./marks.js";
import { paintPicture, paintValues } from "./paint.js";
import { linear, logarithmic } from "./scales.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [420, 280, 62, 410, 8, 238];

/** @typedef {import("./scales.js").Scale} Scale */

/** @param {Schema["Mark"]} mark */
const ink = (mark) => (mark.colour === null ? "currentColor" : colour(mark.colour));

/** @param {Schema["Axis"]} axis @param {number[]} range */
function scaleOf({ label, span, log, ticks }, range) {
  const scale = (log ? logarithmic : linear)(span, range);
  const places = ticks ? Object.keys(ticks).map(Number) : scale.ticks;
  const room = Math.max(5, Math.floor(54 / places.length));
  const text = (/** @type {number} */ at) =>
    ticks?.[at].slice(0, room) ??
    (log && (at < 1e-3 || at > 1e4) ? at.toExponential(0) : number(at));
  /** @type {[number, string][]} */
  const labels = places.map((at) => [scale(at), text(at)]);
  return { scale, name: label, ticks: labels };
}

/** @param {Schema["Mark"]} mark @param {Scale} across @param {Scale} up */
function draw(mark, across, up) {
  const { kind, x, y, low, high } = mark;
  const height = (/** @type {number} */ value) => Math.max(-1e4, Math.min(up(value), 1e4));
  const places = (/** @type {number[]} */ values) =>
    values.map((value, at) => `${across(x[at]).toFixed(1)} ${height(value).toFixed(1)}`);
  const [fill, stroke] = [ink(mark), ink(mark)];
  const shapes = (/** @type {number} */ size) => {
    const each = x.map((_, at) => marker(mark.colour ?? 0, across(x[at]), height(y[at]), size));
    return svg("path", { d: each.join(""), fill });
  };
  if (kind === "star")
    return [svg("text.best.middle", { x: across(x[0]), y: up(y[0]), dy: 7 }, "★")];
  if (kind === "cloud") return [shapes(2.2)];
  if (kind === "bars") {
    const width = 0.8 * (across(1) - across(0));
    const bars = places(y).map((top) => `M${top}V${up(0)}`);
    return [svg("path", { d: bars.join(""), stroke, "stroke-width": width })];
  }
  const [lows, highs] = [places(low ?? []), places(high ?? [])];
  const errors = lows.map((end, at) => `M${end}L${highs[at]}`).join("");
  if (kind === "points") return [svg("path", { d: errors, stroke }), shapes(3.6)];
  return [
    low && svg("path.band", { d: `M${[...lows, ...highs.reverse()].join("L")}Z`, fill }),
    svg("path", { d: `M${places(y).join("L")}`, ...look(mark) }),
    kind === "line" && x.length < 30 && shapes(2.4),
  ];
}

/** @param {Schema["Mark"]} mark */
const look = (mark) => ({ stroke: ink(mark), class: `curve ${mark.kind.split(" ")[0]}-kind` });

/** @param {Schema["Mark"]} mark */
function key(mark) {
  if (mark.kind === "star") return "★";
  return /line|dashes/.test(mark.kind) ? lineKey(look(mark)) : swatch(mark.colour ?? 0, ink(mark));
}

/** @param {Schema["Panel"]} panel */
function chart({ title, x, y, marks }) {
  const [across, up] = [scaleOf(x, [LEFT, RIGHT]), scaleOf(y, [BOTTOM, TOP])];
  const content = marks.map((mark) => draw(mark, across.scale, up.scale));
  const plot = axes([LEFT, RIGHT, TOP, BOTTOM], across, up, { grid: true, content });
  const keys = marks.filter((mark) => mark.label).map((mark) => [key(mark), mark.label]);
  const picture = drawing("svg", [WIDTH, HEIGHT], title, plot);
  return h("figure.chart", h("h3", title), picture, list("ul.legend", keys));
}

/** @param {Schema["Strip"]} strip */
export function tiles({ label, pictures, signed, captions }) {
  const shown = pictures.map((rows, at) => {
    const [canvas, height, width] = [h("canvas"), rows.length, rows[0].length];
    if (signed) paintValues(canvas, { width, height, values: [...rows].reverse().flat() }, [-1, 1]);
    else paintPicture(canvas, rows.flat(), [height, width]);
    return h("span", canvas, captions[at]);
  });
  return figure(label, h("div.strip", shown));
}

/** @param {Schema["Findings"]} findings */
export const findingsCard = ({ headline, notes, panels, strips, table: [headers, ...rows] }) =>
  h(
    "section.card.stack.findings",
    h("div", h("h2", { "aria-live": "polite" }, headline), ...notes.map((note) => h("p", note))),
    h("div.panels", panels.map(chart)),
    strips.map(tiles),
    headers && table(headers, rows, headline),
  );
