/** The softmax explorer: move the logits, and see probabilities, losses and gradients follow. */

import { bars } from "../draw/bars.js";
import { Chart } from "../draw/chart.js";
import { colour, swatch } from "../draw/marks.js";
import { json, oneAtATime } from "../lib/api.js";
import { button, field, notice, numeric, settingsCard, stepper } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { formula, working } from "../lib/formula.js";
import { number, t } from "../lib/i18n.js";
import { SHORT } from "../lib/names.js";
import { remember } from "../lib/route.js";
import { workings } from "./workings.js";

/** The logit of the true class and of one other, as shares of the range. All the rest are like the lower. */
const CASES = [
  { label: t("Sure and right"), own: 1, rival: -1 },
  { label: t("Sure and wrong"), own: -1, rival: 1 },
  { label: t("Unsure and right"), own: 0.1, rival: 0 },
  { label: t("Unsure and wrong"), own: 0, rival: 0.1 },
];

/** @typedef {{logits: number[], target: number, range: number, classes?: string[], row?: number}} Logits */

/** @param {Schema["SoftmaxReply"]} reply @param {Logits} state @param {(at: number) => Child} name */
function figures({ probabilities, cce, mse, sweep, logistic }, { logits, target }, name) {
  const byClass = (/** @type {number[]} */ values) =>
    values.map((value, at) => ({ name: name(at), value, colour: colour(at) }));
  const [losses, z] = [Object.entries({ cce, mse }), logits[target]];
  const look = (/** @type {number} */ at) => ({ name: SHORT[losses[at][0]], look: `run-${at}` });
  const values = losses.map(([, { loss }], at) => ({ ...look(at), value: loss }));
  const gradients = losses.map(([loss, { gradient, gradient_norm }]) => {
    const facts = { loss: SHORT[loss], length: number(gradient_norm) };
    return bars(t("Gradient of {loss}, length {length}", facts), byClass(gradient), [-1, 1]);
  });
  /** @param {string} title @param {number[][]} curves @param {number[]} here */
  function swept(title, curves, here) {
    const lines = curves.map((y, at) => ({ ...look(at), y }));
    return new Chart(title, lines, { x: sweep?.logit }).pointAt(z, here).element;
  }
  const curves = sweep && [
    swept(t("Loss against the true class's logit"), [sweep.cce, sweep.mse], [cce.loss, mse.loss]),
    swept(
      t("Gradient against the true class's logit"),
      [sweep.cce_gradient, sweep.mse_gradient],
      [cce.gradient[target], mse.gradient[target]],
    ),
  ];
  return [
    bars(t("Probabilities"), byClass(probabilities), [0, 1]),
    bars(t("Loss"), values, [0, Math.max(1, cce.loss, ...(sweep?.cce ?? []))]),
    gradients,
    curves,
    logistic && twoClasses(logistic, target),
  ];
}

/** @param {Schema["LogisticCurve"]} curve @param {number} target */
function twoClasses({ z: x, sigma: y, difference: d, probability: p }, target) {
  const chart = new Chart(t("The logistic function"), [{ name: "σ", y, look: "run-0" }], { x });
  const line = formula`p_${target + 1} = σ(${d}) = 1 / {1 + e^${-d}} = ${p}`;
  const title = t("With two classes, only the difference of the logits counts");
  return [chart.pointAt(d, [p]).element, working(title, line)];
}

/** @param {(state: State) => void} keep */
export function softmaxView(keep = (state) => remember("softmax", state)) {
  /** @type {Logits} */
  let state;
  const [controls, problem] = [h("div"), notice()];
  const [pictures, written] = [h("div.card.tiles"), h("div.card.tiles")];
  const refusal = h("p.problem", { role: "alert" });
  const name = (/** @type {number} */ at) => [swatch(at), String(state.classes?.[at] ?? at + 1)];

  const update = oneAtATime(async () => {
    const asked = structuredClone(state);
    keep(asked);
    const worked = await problem.guard(async () => {
      const { logits, target, range } = asked;
      const reply = await json("/softmax", { body: { logits, target, range } });
      fill(pictures, figures(reply, asked, name));
      fill(written, workings(reply, target));
    });
    if (!worked) for (const place of [pictures, written]) fill(place);
  });

  /** @param {Partial<Logits>} changes */
  function change(changes) {
    const { logits, range } = { ...state, ...changes };
    const value = logits.find((z) => Math.abs(z) > range) ?? 0;
    const text = t("{value} lies outside the range ±{range}. Nothing was changed.", {
      value,
      range,
    });
    fill(refusal, value !== 0 && text);
    if (!value) {
      // Other numbers are no longer those of a row.
      Object.assign(state, (changes.logits || "target" in changes) && { row: undefined }, changes);
      state.target = Math.min(state.target, logits.length - 1);
      update();
    }
    showControls();
  }

  /** @param {number} z @param {number} at */
  function logitRow(z, at) {
    const [label, { range }] = [t("Logit {number}", { number: at + 1 }), state];
    const set = (/** @type {number} */ value) =>
      change({ logits: Object.assign([...state.logits], { [at]: value }) });
    const box = Object.assign(numeric({ signed: true })(`z${at}`, z, set), { ariaLabel: label });
    const slider = h("input", {
      type: "range",
      name: `slider${at}`,
      min: -range,
      max: range,
      step: "any",
      value: z,
      "aria-label": label,
      oninput: (/** @type {any} */ { target: { valueAsNumber: exact } }) => {
        const rounded = Number(exact.toFixed(range < 2 ? 2 : 1));
        set(Math.abs(rounded) > range ? exact : rounded);
      },
    });
    const truth = h("input", {
      type: "radio",
      name: "target",
      checked: at === state.target,
      "aria-label": t("Class {number} is the true one", { number: at + 1 }),
      onchange: () => change({ target: at }),
    });
    return h("div.logit", h("label.check", truth, name(at)), slider, box);
  }

  function showControls() {
    const { logits, range, row: source } = state;
    const resize = (/** @type {number} */ length) =>
      change({ logits: Array.from({ length }, (_, at) => logits[at] ?? 0), classes: undefined });
    const preset = (/** @type {typeof CASES[0]} */ { label, own, rival }) => {
      const shares = { [Number(state.target === 0)]: rival, [state.target]: own };
      const share = (/** @type {number} */ at) => shares[at] ?? Math.min(own, rival);
      const apply = () => change({ logits: logits.map((_, at) => share(at) * range) });
      return button(label, apply, { name: label });
    };
    const rangeBox = numeric()("range", range, (value) => change({ range: value }));
    redraw(
      controls,
      h(
        "fieldset.logits",
        h("legend", t("Logits. The dot marks the true class.")),
        logits.map(logitRow),
      ),
      h(
        "div.fields",
        stepper("count", t("Classes"), logits.length, [2, Math.max(10, logits.length)], resize),
        field(t("Range ±"), rangeBox),
      ),
      h("div.fields", CASES.map(preset)),
      source !== undefined &&
        h("p.remark", t("These are the logits of row {row}.", { row: source })),
    );
  }

  /** @param {State} given */
  function open({ logits, target, range, classes, row: source }) {
    const valid = Array.isArray(logits) && logits.length > 1 && logits.every(Number.isFinite);
    state = {
      logits: valid ? logits : [0, 0, 1],
      target: Number.isInteger(target) ? target : 2,
      range: Math.max(range > 0 ? Number(range) : 5, ...(valid ? logits.map(Math.abs) : [1])),
      classes,
      row: source,
    };
    change({});
  }

  const side = settingsCard(controls, refusal, problem.element);
  return { element: h("div.lab.explorer", side, h("div.stack", pictures, written)), open };
}
