/** Colours and shapes of classes, the same as in the library's figures. */

import { drawing, list, svg } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { setup } from "../lib/setup.js";

/** Corners, and the angle of the first in degrees. @type {Record<string, number[]>} */
const POLYGONS = {
  o: [12, 0],
  "^": [3, -90],
  s: [4, 45],
  D: [4, 0],
  v: [3, 90],
  p: [5, -90],
  "<": [3, 180],
  ">": [3, 0],
  h: [6, 30],
  d: [6, 0],
};

/** @param {number} label */
export const colour = (label) => setup.colours[label % setup.colours.length];

/** @param {string} hex */
export const rgb = (hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));

export const [LOW, , HIGH] = setup.valueColours;

/** The outline of a class's marker, as path data. @param {number} label @param {number} x @param {number} y @param {number} size */
export function marker(label, x, y, size) {
  const shape = (label + Math.floor(label / setup.colours.length)) % setup.markers.length;
  const [corners, first] = POLYGONS[setup.markers[shape]];
  const radius = size * (corners === 3 ? 1.4 : corners === 4 ? 1.25 : 1);
  const points = Array.from({ length: corners }, (_, corner) => {
    const angle = (first / 180 + (2 * corner) / corners) * Math.PI;
    return `${(x + radius * Math.cos(angle)).toFixed(1)} ${(y + radius * Math.sin(angle)).toFixed(1)}`;
  });
  return `M${points.join("L")}Z`;
}

/** @param {number} label @param {string} fill */
export const swatch = (label, fill = colour(label)) =>
  drawing("svg.swatch", [16, 16], "", svg("path", { d: marker(label, 8, 8.5, 5), fill }));

/** @param {string[]} classes @param {Schema["PointsReply"]} points @param {number[] | null} span Of a regression's colours. */
export function legend(classes, points, span = null) {
  const entries = classes.map((name, label) => [swatch(label), name]);
  if (span) entries.push([swatch(2, LOW), number(span[0])], [swatch(2, HIGH), number(span[1])]);
  if (!span && points.held_out.includes(true)) entries.push([swatch(0, "none"), t("held out")]);
  return list("ul.legend", entries);
}
