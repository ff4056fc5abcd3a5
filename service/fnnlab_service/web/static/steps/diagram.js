/** The small network, with the numbers that are known so far. */

import { drawing, svg } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";

const [WIDTH, ROW, BOX_WIDTH, BOX_HEIGHT] = [620, 104, 92, 64];

/** @param {Schema["Trace"]} trace @param {import("./stages.js").Stage[]} done The stages so far. */
export function diagram({ layers, input_names, classes, spec }, done) {
  const now = done[done.length - 1];
  const has = (/** @type {string} */ kind, /** @type {number} */ at) =>
    done.some((stage) => stage.kind === kind && stage.layer === at);
  const counts = [layers[0].inputs.length, ...layers.map((layer) => layer.z.length)];
  const height = Math.max(...counts) * ROW;
  const centre = (/** @type {number} */ level, /** @type {number} */ unit) => [
    BOX_WIDTH / 2 + 4 + (level * (WIDTH - BOX_WIDTH - 8)) / layers.length,
    height / 2 + 8 + (unit - (counts[level] - 1) / 2) * ROW,
  ];

  const edges = layers.map(({ before, gradient, after }, at) => {
    const active = now.layer === at && ["z", "gradient", "update"].includes(now.kind);
    const shown =
      active && now.kind === "gradient" ? gradient : has("update", at) ? after : before.weights;
    const look = active ? { "stroke-width": 2.5 } : { "stroke-width": 1.2, opacity: 0.45 };
    const links = before.weights.flatMap((weights, unit) =>
      weights.map((weight, input) => {
        const [[left, y1], [right, y2]] = [centre(at, input), centre(at + 1, unit)];
        const [x1, x2] = [left + BOX_WIDTH / 2, right - BOX_WIDTH / 2];
        const near = { x: x1 + 0.76 * (x2 - x1), y: y1 + 0.76 * (y2 - y1) + 4 };
        const text = number(shown[unit][input], 2);
        const label = svg("text.middle.halo", { ...near, class: active && "strong" }, text);
        const line = svg(weight < 0 ? "line.negative" : "line.positive", {
          x1,
          y1,
          x2,
          y2,
          ...look,
        });
        return { line, label: (active || layers.length < 3) && label };
      }),
    );
    return [...links.map((link) => link.line), ...links.map((link) => link.label)];
  });

  /** @param {number} level @param {number} unit @param {string | undefined} name @param {(string | false)[]} facts @param {boolean} active */
  function box(level, unit, name, facts, active) {
    const [x, y] = centre(level, unit);
    const lines = facts.filter(Boolean);
    const [top, first] = [y - BOX_HEIGHT / 2, y + 4 - ((lines.length - 1) / 2) * 17];
    const frame = { x: x - BOX_WIDTH / 2, y: top, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 10 };
    return [
      svg(active ? "rect.unit.active" : "rect.unit", frame),
      svg("text.middle", { x, y: top - 6 }, name?.slice(0, 15)),
      ...lines.map((line, at) => svg("text.middle.strong", { x, y: first + at * 17 }, line)),
    ];
  }
  const inputs = layers[0].inputs.map((x, at) =>
    box(0, at, input_names[at], [`x = ${number(x)}`], now.kind === "inputs"),
  );
  const units = layers.flatMap(({ z, a, signal }, at) =>
    z.map((_, unit) => {
      const facts = [
        has("z", at) && `z = ${number(z[unit])}`,
        has("a", at) && `a = ${number(a[unit])}`,
        has("signal", at) && `δ = ${number(signal[unit], 2)}`,
      ];
      const name = at === layers.length - 1 ? (classes[unit] ?? spec.target) : undefined;
      const active = now.layer === at && ["z", "a", "signal"].includes(now.kind);
      return box(at + 1, unit, name, facts, active);
    }),
  );
  const title = t("The network and its weights");
  return drawing("svg.diagram", [WIDTH, height], title, edges, inputs, units);
}
