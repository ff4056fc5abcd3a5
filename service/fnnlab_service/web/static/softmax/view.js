/** The softmax explorer: move the logits, and see probabilities, losses and gradients follow. */

import { bars } from "../draw/bars.js";
import { Chart } from "../draw/chart.js";
import { colour, swatch } from "../draw/marks.js";
import { json, oneAtATime } from "../lib/api.js";
import { button, field, notice, numeric, stepper } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { formula, fraction, power, row, symbol } from "../lib/formula.js";
import { number, t } from "../lib/i18n.js";
import { remember } from "../lib/route.js";
import { working, workings } from "./workings.js";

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
  const both = (/** @type {number[]} */ first, /** @type {number[]} */ second) => [
    { name: "CCE", y: first, look: "run-0" },
    { name: "MSE", y: second, look: "run-1" },
  ];
  const losses = [
    { name: "CCE", value: cce.loss, look: "run-0" },
    { name: "MSE", value: mse.loss, look: "run-1" },
  ];
  const gradient = (/** @type {string} */ loss, /** @type {Schema["LossSteps"]} */ steps) =>
    bars(
      t("Gradient of {loss}, length {length}", { loss, length: number(steps.gradient_norm) }),
      byClass(steps.gradient),
      [-1, 1],
    );
  const curves = sweep && [
    new Chart(t("Loss against the true class's logit"), both(sweep.cce, sweep.mse), {
      x: sweep.logit,
    }).pointAt(logits[target], [cce.loss, mse.loss]),
    new Chart(
      t("Gradient against the true class's logit"),
      both(sweep.cce_gradient, sweep.mse_gradient),
      { x: sweep.logit },
    ).pointAt(logits[target], [cce.gradient[target], mse.gradient[target]]),
  ];
  const twoClasses = logistic && [
    new Chart(t("The logistic function"), [{ name: "σ", y: logistic.sigma, look: "run-0" }], {
      x: logistic.z,
    }).pointAt(logistic.difference, [logistic.probability]).element,
    working(t("With two classes, only the difference of the logits counts"), [
      formula(
        symbol("p", target + 1),
        "=",
        symbol("σ"),
        "(",
        logistic.difference,
        ")",
        "=",
        fraction(1, row(1, "+", power(symbol("e"), -logistic.difference))),
        "=",
        logistic.probability,
      ),
    ]),
  ];
  return [
    bars(t("Probabilities"), byClass(probabilities), [0, 1]),
    bars(t("Loss"), losses, [0, Math.max(1, cce.loss, ...(sweep?.cce ?? []))]),
    gradient("CCE", cce),
    gradient("MSE", mse),
    ...(curves ?? []).map((chart) => chart.element),
    ...(twoClasses ?? []),
  ];
}

/** @param {(state: State) => void} keep */
export function softmaxView(keep = (state) => remember("softmax", state)) {
  /** @type {Logits} */
  let state;
  const [controls, pictures, written, problem] = [
    h("div"),
    h("div.card.tiles"),
    h("div.card.tiles"),
    notice(),
  ];
  const refusal = h("p.problem", { role: "alert" });
  const name = (/** @type {number} */ at) => [swatch(at), String(state.classes?.[at] ?? at + 1)];

  const update = oneAtATime(async () => {
    const asked = structuredClone(state);
    keep(asked);
    const worked = await problem.guard(async () => {
      const reply = await json("/softmax", {
        body: { logits: asked.logits, target: asked.target, range: asked.range },
      });
      fill(pictures, figures(reply, asked, name));
      fill(written, workings(reply, asked.target));
    });
    if (!worked) for (const place of [pictures, written]) fill(place);
  });

  /** @param {Partial<Logits>} changes */
  function change(changes) {
    const { logits, range } = { ...state, ...changes };
    const value = logits.find((z) => Math.abs(z) > range);
    const text = t("{value} lies outside the range ±{range}. Nothing was changed.", {
      value: value ?? 0,
      range,
    });
    fill(refusal, value !== undefined && text);
    if (value === undefined) {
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
      change({
        logits: Array.from({ length }, (_, at) => state.logits[at] ?? 0),
        classes: undefined,
      });
    const preset = (/** @type {typeof CASES[0]} */ { label, own, rival }) => {
      const share = (/** @type {number} */ at) =>
        at === state.target
          ? own
          : at === Number(state.target === 0)
            ? rival
            : Math.min(own, rival);
      const apply = () => change({ logits: logits.map((_, at) => share(at) * range) });
      return button(label, apply, { name: label });
    };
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
        field(
          t("Range ±"),
          numeric()("range", range, (value) => change({ range: value })),
        ),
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

  const side = h(
    "section.card.settings",
    { "aria-label": t("Settings") },
    controls,
    refusal,
    problem.element,
  );
  return {
    element: h("div.lab.explorer", side, h("div.stack", pictures, written)),
    open,
  };
}
