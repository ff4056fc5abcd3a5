/** Runs on pictures: the misread ones, and a pad on which to draw one's own. */

import { bars } from "../draw/bars.js";
import { paintPicture } from "../draw/paint.js";
import { json, oneAtATime } from "../lib/api.js";
import { button, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

const PAD = 240;
const BLOCK = 4; // the dataset counts the inked cells in blocks of 4 × 4
const PEN = 0.17; // of the digit's height, as in the dataset

/** @param {unknown[]} pixels @param {number[]} shape @param {string} caption */
export function picture(pixels, shape, caption) {
  const canvas = h("canvas", { "aria-hidden": "true" });
  paintPicture(canvas, pixels.map(Number), shape);
  return h("span.picture", canvas, caption);
}

/** @param {CanvasRenderingContext2D} pen @param {number[][][]} strokes @param {number} width */
function ink(pen, strokes, width) {
  Object.assign(pen, { lineWidth: width, lineCap: "round", lineJoin: "round" });
  for (const stroke of strokes) {
    pen.beginPath();
    for (const [x, y] of [stroke[0], ...stroke]) pen.lineTo(x, y);
    pen.stroke();
  }
}

/** Strokes as the dataset has its digits: full height, centred, and counted in blocks. @param {number[][][]} strokes @param {number[]} shape */
function toPixels(strokes, [rows, columns]) {
  const [width, height] = [columns * BLOCK, rows * BLOCK];
  const [xs, ys] = [0, 1].map((axis) => strokes.flat().map((point) => point[axis]));
  const [wide, tall] = [xs, ys].map((values) => Math.max(...values) - Math.min(...values) || 1);
  const up = (height * (1 - PEN)) / Math.max(tall, wide / 2);
  const across = Math.min(up, (width * 0.52) / wide);
  const placed = strokes.map((stroke) =>
    stroke.map(([x, y]) => [
      width / 2 + (x - Math.min(...xs) - wide / 2) * across,
      height / 2 + (y - Math.min(...ys) - tall / 2) * up,
    ]),
  );
  const pen = /** @type {CanvasRenderingContext2D} */ (
    h("canvas", { width, height }).getContext("2d")
  );
  ink(pen, placed, height * PEN);
  const { data } = pen.getImageData(0, 0, width, height);
  const pixels = Array(rows * columns).fill(0);
  for (let cell = 0; cell < width * height; cell++) {
    pixels[Math.floor(cell / width / BLOCK) * columns + Math.floor((cell % width) / BLOCK)] +=
      data[4 * cell + 3] / 255;
  }
  return pixels.map(Math.round);
}

/** @param {Schema["RunState"]} run @param {number[]} shape @param {() => number | undefined} epoch */
export function digitPanel(run, shape, epoch) {
  const pad = h("canvas.pad", {
    width: PAD,
    height: PAD,
    role: "img",
    "aria-label": t("Draw a digit here"),
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (pad.getContext("2d"));
  const [answer, misread, problem] = [h("div", { role: "status" }), h("div"), notice()];
  /** @type {number[][][]} */
  let strokes = [];
  /** @type {unknown[] | null} */
  let pixels = null;

  const classify = oneAtATime(async () => {
    const shown = pixels;
    if (!shown || epoch() === undefined) return fill(answer);
    await problem.guard(async () => {
      /** @type {Schema["Predicted"]} */
      const reply = await json(`/runs/${run.id}/predict?epoch=${epoch()}`, {
        body: { inputs: [shown] },
      });
      const shares = reply.classes.map((name, at) => ({
        name,
        value: reply.outputs[0][at],
        look: "run-0",
      }));
      const likeliest = shares.sort((a, b) => b.value - a.value).slice(0, 3);
      fill(
        answer,
        picture(shown, shape, ""),
        bars(t("Read as {digit}", { digit: String(reply.predicted[0]) }), likeliest, [0, 1]),
      );
    });
  });
  /** @param {unknown[] | null} next */
  function read(next) {
    pixels = next;
    classify();
  }
  function clear() {
    strokes = [];
    pen.clearRect(0, 0, PAD, PAD);
  }

  /** @param {PointerEvent} event */
  function extend(event) {
    if (!pad.hasPointerCapture(event.pointerId)) return;
    strokes
      .at(-1)
      ?.push([event.offsetX, event.offsetY].map((value) => (value * PAD) / pad.clientWidth));
    ink(pen, strokes.slice(-1), 16);
  }
  pad.addEventListener("pointerdown", (event) => {
    pad.setPointerCapture(event.pointerId);
    strokes.push([]);
    extend(event);
  });
  pad.addEventListener("pointermove", extend);
  pad.addEventListener("pointerup", () => strokes.length && read(toPixels(strokes, shape)));

  /** @type {Map<number | undefined, Schema["Predictions"]>} */
  const pages = new Map();
  const update = oneAtATime(async () => {
    const at = epoch();
    if (at === undefined) return;
    const page =
      pages.get(at) ??
      (await json(`/runs/${run.id}/predictions?wrong=true&sort=-loss&limit=12&epoch=${at}`));
    pages.set(at, page);
    const pictures = page.rows.map((/** @type {Schema["Prediction"]} */ row) => {
      const onclick = () => {
        clear();
        read(row.inputs);
      };
      return h(
        "button",
        { type: "button", onclick },
        picture(row.inputs, shape, `${row.target} → ${row.predicted}`),
      );
    });
    fill(
      misread,
      h("p", t("Misread: {count}", { count: page.total })),
      h("div.pictures", pictures),
    );
    await classify();
  });
  const reset = button(t("Clear"), () => {
    clear();
    read(null);
  });
  const drawing = h("div.drawing", pad, reset);
  const element = h(
    "div",
    h("p", t("Draw a digit here")),
    drawing,
    answer,
    problem.element,
    misread,
  );
  return { element, update };
}
