/** Heatmaps as pixels. Where a network is unsure they are transparent, which suits either theme. */

import { setup } from "../lib/setup.js";
import { colour, HIGH, LOW, rgb } from "./marks.js";

const inks = Array.from({ length: 10 }, (_, label) => rgb(colour(label)));
const [low, high] = [rgb(LOW), rgb(HIGH)];

/**
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 * @param {(cell: number) => [number[], number]} look A cell's colour, and its strength from 0 to 1.
 */
function paint(canvas, width, height, look) {
  const image = new ImageData(width, height);
  for (let cell = 0; cell < width * height; cell++) {
    const [ink, strength] = look(cell);
    const at = 4 * ((height - 1 - Math.floor(cell / width)) * width + (cell % width));
    image.data.set(ink, at);
    image.data[at + 3] = 255 * strength;
  }
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** @param {HTMLCanvasElement} canvas @param {Pick<Heatmap, "width" | "height" | "argmax">} heatmap */
export function paintDecision(canvas, { width, height, argmax = [] }) {
  paint(canvas, width, height, (cell) => [inks[argmax[cell] % inks.length], setup.regionStrength]);
}

/** The likeliest class, as strong as it leads the second. @param {HTMLCanvasElement} canvas @param {Heatmap} heatmap */
export function paintProbability(
  canvas,
  { width, height, totals = new Uint8Array(), argmax = [] },
) {
  const cells = width * height;
  paint(canvas, width, height, (cell) => {
    let [first, second, before] = [0, 0, 0];
    for (let at = cell; at < totals.length + cells; at += cells) {
      const share = (totals[at] ?? 255) - before;
      before += share;
      second = Math.max(second, Math.min(first, share));
      first = Math.max(first, share);
    }
    return [inks[argmax[cell] % inks.length], setup.sureStrength * ((first - second) / 255) ** 1.5];
  });
}

/** A value's colour and strength: none in the middle of `span`. @param {number} value @param {number[]} span @returns {[number[], number]} */
export function shade(value, [from, to]) {
  const level = (2 * (value - from)) / (to - from) - 1;
  return [level < 0 ? low : high, Math.min(Math.abs(level), 1)];
}

/** @param {HTMLCanvasElement} canvas @param {Pick<Heatmap, "width" | "height" | "values">} heatmap @param {number[]} span */
export function paintValues(canvas, { width, height, values = [] }, span) {
  paint(canvas, width, height, (cell) => shade(values[cell], span));
}

/** A small grey picture, given row by row from the top. @param {HTMLCanvasElement} canvas @param {number[]} pixels @param {number[]} shape */
export function paintPicture(canvas, pixels, [height, width]) {
  const darkest = Math.max(...pixels, 1);
  const flipped = (/** @type {number} */ cell) =>
    (height - 1 - Math.floor(cell / width)) * width + (cell % width);
  paint(canvas, width, height, (cell) => [[0, 0, 0], pixels[flipped(cell)] / darkest]);
}
