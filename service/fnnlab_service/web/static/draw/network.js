/** A network from top to bottom: its weights as lines, and each hidden unit as its own small map. */

import { drawing, h, svg } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { listed } from "../lib/names.js";
import { colour, marker } from "./marks.js";
import { paintValues } from "./paint.js";

const [WIDTH, TILE, GAP, BETWEEN, IN_A_ROW] = [800, 42, 7, 62, 16];
const MOST_UNITS = 128;
const MOST_LINES = 64;

/** The centres of a layer's units. Wide layers wrap into rows, so that each map keeps its size. @param {number} count @param {number} top @param {boolean} spread */
function arrange(count, top, spread) {
  const across = Math.min(count, IN_A_ROW);
  const pitch = spread ? Math.min(180, WIDTH / across) : Math.min(80, (WIDTH - GAP) / across);
  return Array.from({ length: Math.min(count, MOST_UNITS) }, (_, unit) => [
    WIDTH / 2 + ((unit % across) - (across - 1) / 2) * pitch,
    top + TILE / 2 + Math.floor(unit / across) * (TILE + GAP),
  ]);
}

/** The strongest weights of a layer; if a unit is chosen, only its own. @param {number[][]} weights @param {number[][]} from @param {number[][]} to @param {(source: number, unit: number) => boolean} wanted */
function lines(weights, from, to, wanted) {
  const all = to.flatMap((end, unit) =>
    from.map((start, source) => ({ start, end, unit, source, weight: weights[unit][source] })),
  );
  all.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
  const strongest = Math.abs(all[0].weight) || 1;
  return all
    .filter(({ source, unit }) => wanted(source, unit))
    .slice(0, MOST_LINES)
    .map(({ start, end, weight }) => {
      const share = Math.abs(weight) / strongest;
      const [top, bottom] = [start[1] + TILE / 2, end[1] - TILE / 2];
      const d = `M${start[0]} ${top}C${start[0]} ${top + 30} ${end[0]} ${bottom - 30} ${end[0]} ${bottom}`;
      const look = { "stroke-width": 0.4 + 3 * share, opacity: 0.15 + 0.7 * share };
      return svg(weight < 0 ? "path.negative" : "path.positive", { d, ...look });
    });
}

/**
 * @param {Schema["WeightsReply"]} network
 * @param {Record<string, {shape: number[], data: Int8Array}>} maps For each hidden layer.
 * @param {string[]} outputs
 * @param {number[] | null} chosen Layer and unit.
 * @param {(chosen: number[] | null) => void} choose
 */
export function drawNetwork({ inputs, layers }, maps, outputs, chosen, choose) {
  const counts = [inputs.length, ...layers.map((layer) => layer.bias.length)];
  let top = 0;
  const places = counts.map((count, level) => {
    const centres = arrange(count, top, level === 0 || level === layers.length);
    top = centres[centres.length - 1][1] + TILE / 2 + BETWEEN;
    return centres;
  });
  const height = top - BETWEEN;
  const isChosen = (/** @type {number} */ layer, /** @type {number} */ unit) =>
    chosen?.[0] === layer && chosen[1] === unit;
  const fitting = (/** @type {string} */ text, /** @type {number} */ count) =>
    text.slice(0, count > 8 ? 5 : count > 4 ? 11 : 22);

  const picture = drawing(
    "svg",
    [WIDTH, height],
    t("The network and its weights"),
    layers.map(({ weights }, layer) =>
      lines(
        weights,
        places[layer],
        places[layer + 1],
        (source, unit) => !chosen || isChosen(layer, unit) || isChosen(layer - 1, source),
      ),
    ),
    places[0].map(([x, y], at) =>
      svg("text.middle.label", { x, y: y + 14 }, fitting(inputs[at], inputs.length)),
    ),
    places[layers.length].map(([x, y], at) => [
      svg("path.solid", { d: marker(at, x, y - 10, 8), fill: colour(at) }),
      svg("text.middle.label", { x, y: y + 17 }, fitting(outputs[at], outputs.length)),
    ]),
  );
  const tiles = places.slice(1, -1).flatMap((centres, layer) =>
    centres.map(([x, y], unit) => {
      const [, rows, columns] = maps[layer].shape;
      const canvas = h("canvas");
      const values = maps[layer].data.subarray(unit * rows * columns, (unit + 1) * rows * columns);
      paintValues(canvas, { width: columns, height: rows, values }, [-127, 127]);
      const label = t("Layer {layer}, unit {unit}", { layer: layer + 1, unit: unit + 1 });
      const pressed = isChosen(layer, unit);
      const onclick = () => choose(pressed ? null : [layer, unit]);
      const about = { name: label, "aria-label": label, "aria-pressed": String(pressed), onclick };
      const tile = h("button", about, canvas);
      Object.assign(tile.style, {
        left: `${(100 * (x - TILE / 2)) / WIDTH}%`,
        top: `${(100 * (y - TILE / 2)) / height}%`,
        width: `${(100 * TILE) / WIDTH}%`,
      });
      return tile;
    }),
  );
  const cut = t("Only the first {count} units of a layer are drawn.", { count: MOST_UNITS });
  return [
    h("div.network", picture, tiles),
    chosen && describeUnit(inputs, layers, chosen),
    Math.max(...counts) > MOST_UNITS && h("p.hint", cut),
  ];
}

/** @param {string[]} inputs @param {Schema["LayerReply"][]} layers @param {number[]} chosen */
function describeUnit(inputs, layers, [layer, unit]) {
  const { weights, bias } = layers[layer];
  const text = t("Weights in: {incoming}. Bias: {bias}. Weights out: {outgoing}.", {
    incoming: listed(weights[unit].map((w, at) => (layer ? "" : `${inputs[at]}: `) + number(w))),
    bias: number(bias[unit]),
    outgoing: listed(layers[layer + 1].weights.map((row) => number(row[unit]))),
  });
  return h("p", { role: "status" }, text);
}
