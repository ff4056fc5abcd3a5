/** Step through: one row, forward and backward through a small network, and then the update. */

import { datasetChoice } from "../experiment/form.js";
import { every, json, oneAtATime } from "../lib/api.js";
import {
  button,
  choice,
  controlOf,
  field,
  notice,
  numeric,
  primary,
  settingsCard,
} from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { working } from "../lib/formula.js";
import { t } from "../lib/i18n.js";
import { named, SETTINGS, valueText } from "../lib/names.js";
import { remember } from "../lib/route.js";
import { diagram } from "./diagram.js";
import { stages } from "./stages.js";

const DATASETS = ["xor", "circle", "moons", "ce-vs-mse", "penguins", "plane"];
const SHAPES = [[], [2], [3], [2, 2], [3, 3]];
const START = { dataset: "xor", hidden: [2], activation: "tanh", rate: 0.5, row: 1, stage: 0 };
const AFRESH = { weights: undefined, stage: 0 };
/** @type {State} */
const RESETS = { dataset: { ...AFRESH, loss: undefined, row: 1 }, hidden: AFRESH, seed: AFRESH };

/** @param {(state: State) => void} keep */
export function stepsView(keep = (now) => remember("steps", now)) {
  /** @type {State} */
  let state = {};
  /** @type {Schema["Trace"] | null} */
  let trace = null;
  /** @type {Schema["DatasetInfo"][]} */
  let datasets = [];
  const [controls, counter, problem] = [h("div.fields"), h("span.readout"), notice()];
  const [picture, story] = [h("div.scrolls", { tabindex: 0 }), h("div", { "aria-live": "polite" })];
  const back = button(t("Back"), () => go(state.stage - 1));
  const next = primary(t("Next"), () => go(state.stage + 1));

  const update = oneAtATime(async () => {
    const { dataset, hidden, activation, loss, rate, seed, row, weights } = state;
    const architecture = { hidden, activation };
    const training = { optimizer: "sgd", learning_rate: rate };
    const network = { dataset, seed, loss, architecture, training, initial_weights: weights };
    const worked = await problem.guard(async () => {
      trace = await json("/networks/trace", { body: { network, row } });
    });
    if (!worked) {
      trace = null; // it is that of another row, or of other settings
      for (const place of [picture, story, counter]) fill(place);
    }
    back.disabled = next.disabled = !worked;
    showControls();
    go(state.stage);
  });

  /** Past the last stage, the next row starts from the updated weights. @param {number} stage */
  function go(stage) {
    if (!trace) return;
    const all = stages(trace);
    if (stage >= all.length) {
      const weights = trace.layers.map(({ after }) => ({
        weights: after.map((row) => row.slice(0, -1)),
        bias: after.map((row) => row.at(-1)),
      }));
      const from = state.weights ? state.from : state.row;
      return set({ from, weights, row: trace.next_row, stage: 0 });
    }
    state.stage = Math.max(0, Math.floor(stage) || 0);
    const { title, text, lines } = all[state.stage];
    fill(picture, diagram(trace, all.slice(0, state.stage + 1)));
    fill(story, working(title, lines, text));
    fill(counter, t("Stage {stage} of {count}", { stage: state.stage + 1, count: all.length }));
    redraw(next, state.stage === all.length - 1 ? t("Go on with the next row") : t("Next"));
    back.disabled = state.stage === 0;
    keep(state);
  }

  /** @param {State} changes */
  function set(changes) {
    Object.assign(state, changes);
    update();
  }

  function showControls() {
    /** @param {string} name */
    const setting = (name, path = name, control = controlOf(SETTINGS[path])) => {
      const change = (/** @type {unknown} */ value) => set({ [name]: value, ...RESETS[name] });
      const value = state[name] ?? Object(trace?.spec)[name];
      return field(SETTINGS[path]?.label ?? t("Row"), control(name, value, change));
    };
    const reset = () => set({ ...AFRESH, row: state.from ?? 1 });
    const shapes = choice(SHAPES.map((shape) => [shape, valueText("architecture.hidden", shape)]));
    redraw(
      controls,
      setting("dataset", "dataset", datasetChoice(datasets, DATASETS)),
      setting("row", "row", numeric({ whole: true })),
      setting("hidden", "architecture.hidden", shapes),
      setting("activation", "architecture.activation"),
      setting("loss", "loss", choice(named("cce", "mse"))),
      setting("rate", "training.learning_rate"),
      setting("seed"),
      button(t("Reset the weights"), reset, { class: "wide", disabled: !state.weights }),
    );
  }

  /** @param {State} given */
  async function open(given) {
    state = { ...START, ...given };
    if (!datasets.length) datasets = await every("/datasets");
    update();
  }

  const stage = h(
    "section.card",
    h("h2.unseen", t("One step of training")),
    h("div.transport", back, next, counter),
    h("div.walk", picture, story),
  );
  return { element: h("div.lab", settingsCard(controls, problem.element), stage), open };
}
