/** One training step, cut into stages, each with its calculation written out. */

import { formula, math } from "../lib/formula.js";
import { t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";

/** @typedef {"inputs" | "z" | "a" | "loss" | "signal" | "gradient" | "update"} Kind */
/** @typedef {ReturnType<typeof stage>} Stage */

/** @param {Kind} kind @param {string} title @param {string} text @param {Element[]} lines @param {number} layer From 0. */
const stage = (kind, title, text, lines, layer = -1) => ({ kind, title, text, lines, layer });

/** @param {number[]} left @param {number[]} right */
const products = (left, right) =>
  left.map((each, at) => math`${each < 0 ? math`(${each})` : each} · ${right[at]}`);

/**
 * A line for each weight. w₁₂ leads from input 2 to unit 1; the last of a unit is its bias.
 * @param {number[][]} values @param {(name: Element, unit: number, input: number) => Element} line
 */
const forEachWeight = (values, line) =>
  values.flatMap((row, unit) =>
    row.map((_, input) => {
      const isBias = input === row.length - 1;
      return line(isBias ? math`b_${unit + 1}` : math`w_{${unit + 1} ${input + 1}}`, unit, input);
    }),
  );

/** @param {Schema["TracedLayer"]} layer @param {number} at */
function forward({ inputs, before: { weights, bias }, z, a, activation }, at) {
  const powers = z.map((each) => math`e^${each}`);
  const applied = (/** @type {number} */ unit) =>
    activation === "softmax"
      ? math`${powers[unit]} / ${powers}`
      : math`${NAMES[activation]} (${z[unit]})`;
  return [
    stage(
      "z",
      t("Layer {layer}: weighted sums", { layer: at + 1 }),
      t("Each unit multiplies its inputs by its weights, and adds its bias."),
      z.map(
        (sum, j) => formula`z_${j + 1} = ${products(weights[j], inputs)} + ${bias[j]} = ${sum}`,
      ),
      at,
    ),
    stage(
      "a",
      t("Layer {layer}: activations", { layer: at + 1 }),
      t("The activation function turns each sum into the unit's output."),
      a.map((value, j) => formula`a_${j + 1} = ${applied(j)} = ${value}`),
      at,
    ),
  ];
}

/** @param {Schema["Trace"]} trace @param {number} at */
function backward({ layers, target, spec }, at) {
  const [{ signal, slope, a, gradient, inputs }, above] = [layers[at], layers[at + 1]];
  const errors = a.map((value, j) => math`${value} − ${target[j] ?? 0}`);
  const throughSoftmax = spec.loss === "mse" && spec.architecture?.output === "softmax";
  const origin = (/** @type {number} */ j) => {
    const outgoing = above?.before.weights.map((row) => row[j]);
    if (slope) return math`(${products(outgoing, above.signal)}) · ${slope[j]}`;
    const weighted = a.map((p, i) => math`${p} · (${errors[i]})`);
    return throughSoftmax ? math`${a[j]} · ((${errors[j]}) − (${weighted}))` : errors[j];
  };
  const why = slope
    ? t("The error signals above come back through the weights, times the slope of the activation.")
    : throughSoftmax
      ? t("With squared error, the error is passed back through softmax, which weakens it.")
      : t("At the output, the error signal is simply output minus target.");
  const rule = t(
    "A weight's gradient is its unit's error signal times its input. For a bias, the input is 1.",
  );
  const signals = signal.map((value, j) => formula`δ_${j + 1} = ${origin(j)} = ${value}`);
  const gradients = forEachWeight(
    gradient,
    (w, j, i) => formula`{∂L} / {∂ ${w}} = ${signal[j]} · ${inputs[i] ?? 1} = ${gradient[j][i]}`,
  );
  return [
    stage("signal", t("Layer {layer}: error signals", { layer: at + 1 }), why, signals, at),
    stage("gradient", t("Layer {layer}: gradients", { layer: at + 1 }), rule, gradients, at),
  ];
}

/** @param {Schema["TracedLayer"]} layer @param {number} at @param {number} rate */
function update({ before, gradient, after }, at, rate) {
  const old = before.weights.map((row, j) => [...row, before.bias[j]]);
  const lines = forEachWeight(
    after,
    (w, j, i) => formula`${w} ← ${old[j][i]} − ${rate} · ${gradient[j][i]} = ${after[j][i]}`,
  );
  const text = t(
    "Each weight moves against its gradient, by the learning rate times the gradient.",
  );
  return stage("update", t("Layer {layer}: the update", { layer: at + 1 }), text, lines, at);
}

/** @param {Schema["Trace"]} trace */
export function stages(trace) {
  const { layers, target, spec, loss, loss_after } = trace;
  const outputs = layers[layers.length - 1].a;
  const squares = outputs.map((p, j) => math`{(${p} − ${target[j]})}^2`);
  const measured =
    spec.loss === "mse" ? math`1/2 (${squares})` : math`−ln ${outputs[target.indexOf(1)]}`;
  const row = t("The network gets the scaled features x, and should give the targets y.");
  return [
    stage("inputs", t("The row"), row, [
      ...layers[0].inputs.map((x, at) => formula`x_${at + 1} = ${x}`),
      ...target.map((y, at) => formula`y_${at + 1} = ${y}`),
    ]),
    ...layers.flatMap(forward),
    stage("loss", NAMES[spec.loss ?? ""], t("One number says how wrong the outputs are."), [
      formula`L = ${measured} = ${loss}`,
    ]),
    ...layers.flatMap((_, fromTop) => backward(trace, layers.length - 1 - fromTop)),
    ...layers.map((layer, at) => update(layer, at, spec.training?.learning_rate ?? 0)),
    stage("loss", t("Did it help?"), t("The loss on this row, before and after the step."), [
      formula`L : ${loss} → ${loss_after}`,
    ]),
  ];
}
