/** Regions by hand: set a network's weights, or drag its lines, and see what it decides. */

import { legend, swatch } from "../draw/marks.js";
import { paintDecision } from "../draw/paint.js";
import { edges, Plane } from "../draw/plane.js";
import { datasetChoice } from "../experiment/form.js";
import { every, json, oneAtATime } from "../lib/api.js";
import {
  button,
  choice,
  field,
  notice,
  numeric,
  primary,
  quiet,
  stepper,
} from "../lib/controls.js";
import { fill, h, redraw, table } from "../lib/dom.js";
import { number, percent, t } from "../lib/i18n.js";
import { named, SETTINGS } from "../lib/names.js";
import { address, flatten, nest, remember } from "../lib/route.js";
import { drawLines } from "./lines.js";

/** @typedef {import("./lines.js").Layer} Layer */

const DATASETS = ["circle", "xor", "moons", "blobs", "ce-vs-mse", "penguins"];
const MOST_UNITS = 24;
const STEEP = 4; // so that a smooth activation still looks much like a step

const isLayer = (/** @type {any} */ it) => [it?.weights?.[0], it?.bias].every(Array.isArray);

/** A new line, turned a little further than the last, and facing the middle. @param {number} unit */
function newUnit(unit) {
  const angle = 0.4 + unit * 2.2;
  return {
    weights: [Math.cos(angle), Math.sin(angle)].map((w) => Number((STEEP * w).toFixed(2))),
    bias: STEEP * 0.7,
  };
}

/** Some lines, and a first class that wins where all their units are on. @param {number} classes @returns {Layer[]} */
function startingLayers(classes, count = 3) {
  const units = Array.from({ length: count }, (_, unit) => newUnit(unit));
  const labels = Array.from({ length: classes }, (_, label) => label);
  return [
    { weights: units.map((unit) => unit.weights), bias: units.map((unit) => unit.bias) },
    {
      weights: labels.map((label) => units.map(() => (label ? 0 : 1))),
      bias: labels.map((label) => (label ? 0 : 0.5 - count)),
    },
  ];
}

/** @param {(state: State) => void} keep @param {Schema["Experiment"] | null} preset A lesson's. */
export function handView(keep = (now) => remember("hand", now), preset = null) {
  const given = preset && flatten(preset.spec);
  /** @type {{dataset: string, activation: string, layers: Layer[]}} */
  let state;
  /** @type {Schema["Preview"]} */
  let preview;
  /** @type {Plane | null} */
  let plane = null;
  /** @type {Schema["DatasetInfo"][]} */
  let datasets = [];
  const [controls, tables, picture] = [h("div.fields"), h("div"), h("div", h("div.plane"))];
  const [score, problem] = [h("h2", { "aria-live": "polite" }, "…"), notice()];

  /** The layers before each change, as JSON. @type {string[]} */
  let earlier = [];
  /** The units that "−" took away, for "+" to bring back. @type {{weights: number[], bias: number, out: number[]}[]} */
  let removed = [];

  const rowsOf = (/** @type {string} */ dataset) => given ?? { dataset, "split.test": 0 };
  const settings = () => ({
    ...rowsOf(state.dataset),
    "architecture.hidden": [state.layers[0].bias.length],
    "architecture.activation": state.activation,
    initial_weights: state.layers,
  });

  const evaluate = oneAtATime(async () => {
    keep(state);
    const worked = await problem.guard(async () => {
      const body = nest({ ...settings(), "heatmaps.resolution": 160 });
      /** @type {Schema["Evaluation"]} */
      const {
        scaled_grid: grid,
        argmax,
        accuracy,
        loss,
      } = await json("/networks/evaluate", { body });
      plane ??= makePlane(grid);
      const cells = { width: grid.x.length, height: grid.y.length, argmax: argmax.flat() };
      paintDecision(plane.canvas, cells);
      const share = t("{share} right", { share: percent(accuracy ?? 0) });
      fill(score, share, h("span.hint", ` ${SETTINGS.loss.label} ${number(loss)}`));
    });
    if (!worked) fill(score);
  });

  /** The weights act on scaled inputs, so the plane is drawn in those. @param {Schema["Plane"]} grid */
  function makePlane(grid) {
    const [across, up] = [grid.x, grid.y].map((cells, axis) => ({
      name: t("{name}, scaled", { name: preview.spec.heatmaps.axes[axis] }),
      span: edges([cells[0], cells[cells.length - 1]], cells.length),
    }));
    const made = new Plane(t("Decision"), across, up);
    made.showPoints({ ...preview.points, ...preview.scaled });
    made.element.classList.add("draggable");
    for (const type of ["pointerdown", "keydown"]) made.element.addEventListener(type, mark, true);
    drawLines(made, state.layers[0], dragged);
    fill(picture, made.element, legend(preview.data.classes, preview.points));
    return made;
  }

  function dragged() {
    showControls();
    showTables();
    evaluate();
  }

  function mark() {
    if (earlier.at(-1) !== JSON.stringify(state.layers)) earlier.push(JSON.stringify(state.layers));
  }

  /** @param {() => unknown} edit */
  function change(edit) {
    mark();
    edit();
    if (plane) drawLines(plane, state.layers[0], dragged);
    dragged();
  }

  function undo() {
    earlier.pop(); // the present, which `change` has just marked
    state.layers = JSON.parse(earlier.pop() ?? JSON.stringify(state.layers));
    removed = [];
  }

  /** A unit that goes counts as always on, so a fence opens on that side only. @param {number} count */
  function resize(count) {
    const [hidden, output] = state.layers;
    const shift = (/** @type {number[]} */ by, /** @type {number} */ sign) => {
      output.bias = output.bias.map((bias, at) => Number((bias + sign * by[at]).toFixed(6)));
    };
    if (count < hidden.bias.length) {
      const out = output.weights.map((row) => row.pop() ?? 0);
      removed.push({ weights: hidden.weights.pop() ?? [], bias: hidden.bias.pop() ?? 0, out });
      return shift(out, 1);
    }
    const unit = removed.pop() ?? { ...newUnit(count - 1), out: output.bias.map(() => 0) };
    hidden.weights.push(unit.weights);
    hidden.bias.push(unit.bias);
    output.weights = output.weights.map((row, at) => [...row, unit.out[at]]);
    shift(unit.out, -1);
  }

  function showTables() {
    const [hidden, output] = state.layers;
    /** @param {string} label @param {number[]} values @param {number} at */
    function box(label, values, at) {
      const set = (/** @type {number} */ value) => change(() => values.splice(at, 1, value));
      return Object.assign(numeric({ signed: true })(label, values[at], set), { ariaLabel: label });
    }
    const flip = (/** @type {number} */ unit) => () => {
      hidden.weights[unit] = hidden.weights[unit].map((w) => -w);
      hidden.bias[unit] *= -1;
    };
    const classes = preview.data.classes;
    const units = hidden.weights.map((weights, unit) => {
      const name = t("Unit {unit}", { unit: unit + 1 });
      return [
        unit + 1,
        ...weights.map((_, input) => box(`${name}, w${input + 1}`, weights, input)),
        box(`${name}, b`, hidden.bias, unit),
        quiet(t("Flip"), () => change(flip(unit)), { name, "aria-label": `${name}: ${t("Flip")}` }),
        ...classes.map((each, label) => box(`${name} → ${each}`, output.weights[label], unit)),
      ];
    });
    const biases = classes.map((each, label) => box(`${t("Bias")} ${each}`, output.bias, label));
    const heads = classes.map((each, label) => h("span", "→ ", swatch(label), each));
    const rows = [...units, [t("Bias"), "", "", "", "", ...biases]];
    redraw(tables, table([t("Unit"), "w₁", "w₂", "b", "", ...heads], rows, t("Weights")));
  }

  function showControls() {
    const { dataset, activation, layers } = state;
    const { label, choices } = SETTINGS["architecture.activation"];
    const data = datasetChoice(datasets, DATASETS)("dataset", dataset, (dataset) =>
      open({ dataset, activation }),
    );
    const kinds = choice([...named("heaviside"), ...choices])("activation", activation, (chosen) =>
      change(() => Object.assign(state, { activation: chosen })),
    );
    const [width, count] = [SETTINGS["architecture.hidden"].label, layers[0].bias.length];
    const disabled = earlier.every((each) => each === JSON.stringify(layers));
    redraw(
      controls,
      !preset && [field(SETTINGS.dataset.label, data), field(label, kinds)],
      (!preset || preset.free.includes("architecture.hidden")) &&
        stepper("units", width, count, [1, MOST_UNITS], (to) => change(() => resize(to))),
      button(t("Undo"), () => change(undo), { disabled }),
    );
  }

  const train = problem.tap(async () => {
    const run = await json("/runs", { body: nest(settings()) });
    location.hash = address("lab", { ...settings(), runs: [run.id] });
  });

  /** @param {State} given */
  async function open({ dataset, activation = "heaviside", layers }) {
    const chosen = DATASETS.includes(dataset) ? dataset : DATASETS[0];
    await problem.guard(async () => {
      if (!datasets.length) datasets = await every("/datasets");
      const data = { ...rowsOf(chosen), "architecture.activation": "relu" };
      preview = await json("/networks/preview", { body: nest(data) });
      const start = startingLayers(preview.data.classes.length, given?.["architecture.hidden"][0]);
      state = {
        dataset: chosen,
        activation: given?.["architecture.activation"] ?? activation,
        layers: layers?.length === 2 && layers.every(isLayer) ? layers : start,
      };
      [plane, earlier, removed] = [null, [], []];
      // The map's place is kept, or it would push the controls from under a finger.
      fill(picture, h("div.plane"), legend(preview.data.classes, preview.points));
      change(() => {});
    });
  }

  const hint = t(
    "Each unit is a line, and is on where its arrow points. A class adds up the units by its weights, and the highest sum wins. Drag the handles, or type the weights.",
  );
  const go = !preset && primary(t("Train from here"), train);
  const side = h("section.card", controls, h("p.hint", hint), tables, problem.element, go);
  return { element: h("div.halves", h("section.card", score, picture), side), open };
}
