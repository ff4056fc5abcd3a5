/** Step through: one row, forward and backward through a small network, and then the update. */

import { datasetChoice } from "../experiment/form.js";
import { json, oneAtATime } from "../lib/api.js";
import { button, choice, controlOf, field, notice, numeric } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { named, SETTINGS, valueText } from "../lib/names.js";
import { remember } from "../lib/route.js";
import { working } from "../softmax/workings.js";
import { diagram } from "./diagram.js";
import { stages } from "./stages.js";

const DATASETS = ["xor", "circle", "moons", "ce-vs-mse", "penguins", "plane"];
const SHAPES = [[], [2], [3], [2, 2], [3, 3]];
const START = { dataset: "xor", hidden: [2], activation: "tanh", rate: 0.5, row: 1, stage: 0 };

/** @param {(state: State) => void} keep */
export function stepsView(keep = (now) => remember("steps", now)) {
  /** @type {State} */
  let state = {};
  /** @type {Schema["Trace"] | null} */
  let trace = null;
  /** @type {Schema["DatasetInfo"][]} */
  let datasets = [];
  const [controls, picture, story, problem] = [
    h("div.fields"),
    h("div"),
    h("div", { "aria-live": "polite" }),
    notice(),
  ];
  const counter = h("span.readout");
  const back = button(t("Back"), () => go(state.stage - 1));
  const next = button(t("Next"), () => go(state.stage + 1), { class: "primary" });

  const update = oneAtATime(async () => {
    const { dataset, hidden, activation, loss, rate, seed, row, weights } = state;
    const network = {
      dataset,
      seed,
      loss,
      architecture: { hidden, activation },
      training: { optimizer: "sgd", learning_rate: rate },
      initial_weights: weights,
    };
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
      change({
        from: state.weights ? state.from : state.row,
        weights,
        row: trace.next_row,
        stage: 0,
      });
      return;
    }
    state.stage = Math.max(0, Math.floor(stage) || 0);
    const { title, text, lines } = all[state.stage];
    const written = working(title, lines);
    written.firstChild?.after(h("p", text));
    fill(picture, diagram(trace, all.slice(0, state.stage + 1)));
    fill(story, written);
    fill(counter, t("Stage {stage} of {count}", { stage: state.stage + 1, count: all.length }));
    redraw(next, state.stage === all.length - 1 ? t("Go on with the next row") : t("Next"));
    back.disabled = state.stage === 0;
    keep(state);
  }

  /** @param {State} changes */
  function change(changes) {
    Object.assign(state, changes);
    update();
  }

  function showControls() {
    /** @type {State} */
    const used = { loss: trace?.spec.loss, seed: trace?.spec.seed };
    /** @param {string} name */
    const setting = (name, path = name, control = controlOf(SETTINGS[path])) => {
      const afresh = ["dataset", "hidden", "seed"].includes(name) && {
        weights: undefined,
        stage: 0,
      };
      const others = { ...afresh, ...(name === "dataset" && { loss: undefined, row: 1 }) };
      return field(
        SETTINGS[path]?.label ?? t("Row"),
        control(name, state[name] ?? used[name], (value) => change({ [name]: value, ...others })),
      );
    };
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
      button(
        t("Reset the weights"),
        () => change({ weights: undefined, row: state.from ?? 1, stage: 0 }),
        {
          class: "wide",
          disabled: !state.weights,
        },
      ),
    );
  }

  /** @param {State} given */
  async function open(given) {
    state = { ...START, ...given };
    if (!datasets.length) datasets = (await json("/datasets")).items;
    update();
  }

  const side = h(
    "section.card.settings",
    { "aria-label": t("Settings") },
    controls,
    problem.element,
  );
  const stage = h(
    "section.card",
    h("h2.unseen", t("One step of training")),
    h("div.transport", back, next, counter),
    h("div.walk", picture, story),
  );
  return { element: h("div.lab", side, stage), open };
}
