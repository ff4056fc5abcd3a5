/** The lab: any experiment, with a few settings to start with and the rest a tap away. */

import { fold } from "../experiment/form.js";
import { Experiment } from "../experiment/state.js";
import { lessonButton, shareDialog } from "../experiment/tables.js";
import { experimentView } from "../experiment/view.js";
import { button, choice, controlOf, field } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { applies, SETTINGS, settingsWith } from "../lib/names.js";
import { address, remember } from "../lib/route.js";
import { historyDialog } from "./history.js";
import { sketchDialog, uploadSketch } from "./sketch.js";
import { uploadDialog } from "./upload.js";

/** Drawn points are to be fitted as they are, with none held out. */
const FOR_A_SKETCH = { "split.test": 0, "training.l2": 0, "training.epochs": 1000 };

/** @param {string} section @param {string} keys */
const paths = (section, keys) => keys.split(" ").map((key) => `${section}.${key}`);
const MODEL = [
  ...paths("model", "kind k depth criterion"),
  ...paths("architecture", "hidden activation"),
];
const FIRST = [...MODEL, "training.learning_rate", "seed"];
const DATA = [...paths("split", "validation test train"), "normalize", "missing"];
const TRAINING = paths(
  "training",
  "optimizer epochs decay batch_size patience l1 l2 penalize_bias",
);
const AUGMENT = paths("augment", "shift turn slant scale bend");
const GENERATOR = paths("generator", "size noise seed classes");

class LabExperiment extends Experiment {
  /** @param {State} state */
  constructor({ drawn, ...state }) {
    super({ dataset: "ce-vs-mse", ...state });
    /** Points drawn by hand travel in the address, since their upload is private. @type {number[][] | undefined} */
    this.drawn = Array.isArray(drawn) ? drawn : undefined;
  }

  get state() {
    return { ...super.state, drawn: this.drawn };
  }

  /** @param {string} path @param {any} value */
  set(path, value) {
    if (["target", "task", "model.kind", "generator.formula"].includes(path))
      this.vary = this.values = undefined;
    super.set(path, value);
  }

  /** @param {string} id */
  async findDataset(id) {
    await super.findDataset(id).catch(async (error) => {
      if (!this.drawn) throw error;
      this.dataset = await uploadSketch(this.drawn);
      this.settings.dataset = this.dataset.id;
    });
  }
}

export function labView() {
  /** @type {LabExperiment} */
  let experiment;
  const view = experimentView(layout, (state) => remember("lab", state), {
    choose: (dataset) => begin({ dataset }),
    forget: () => begin({}),
  });

  /** @param {State} state */
  function begin(state) {
    experiment = new LabExperiment(state);
    return view.open(experiment);
  }

  function comparing() {
    const [path, values] = experiment.comparison;
    const change = (/** @type {string} */ vary, pair = /** @type {any[]=} */ (undefined)) => {
      if (experiment.runs.length > 1) experiment.was.vary ??= { [path]: values };
      Object.assign(experiment, { vary, values: pair });
      view.refresh();
    };
    const sides = [t("Left run"), t("Right run")].map((label, at) =>
      field(
        label,
        controlOf(SETTINGS[path])(`value ${at}`, values[at], (value) =>
          change(path, Object.assign([...experiment.comparison[1]], { [at]: value })),
        ),
      ),
    );
    const offered = settingsWith("pair").filter(([each]) => applies(each, experiment.effective));
    return [field(t("Setting"), choice(offered)("vary", path, change)), ...sides];
  }

  const upload = () => uploadDialog(({ id }) => begin({ dataset: id }));
  const draw = () =>
    sketchDialog(experiment.drawn ?? [], ({ id }, drawn) =>
      begin({ dataset: id, drawn, ...FOR_A_SKETCH }),
    );

  /** @type {Parameters<typeof experimentView>[0]} */
  function layout(setting, problem) {
    const { effective, dataset } = experiment;
    const some = (/** @type {string[]} */ list) =>
      list.filter((path) => applies(path, effective)).flatMap((path) => setting(path));
    const hint = (/** @type {string} */ text) => h("p.hint.wide", text);
    const isUpload = Boolean(dataset?.owner) && !experiment.drawn && !dataset?.image;
    const training = some([...TRAINING, "model.shuffle"]);
    const augments = Boolean(dataset?.image) && "augment.enabled" in effective;
    const hasCases = effective.letter_case && !dataset?.image;
    const asksCase = experiment.problem?.field === "letter_case" || hasCases;
    return [
      h(
        "div.fields",
        setting("dataset"),
        h("div.buttons", button(t("Upload"), upload), button(t("Draw"), draw)),
        isUpload && some(["target", "task"]),
        some(["generator.formula"]),
      ),
      h(
        "div.fields",
        some([...FIRST, "loss", ...(asksCase ? ["letter_case"] : [])]),
        effective.initial_weights && hint(t("Starts from the weights that were set by hand.")),
      ),
      h("div.go", view.starter(t("Train"), false, false), view.starter(t("Compare"), true)),
      problem,
      h(
        "div.folds",
        fold(t("What to compare"), comparing()),
        fold(
          t("Data and split"),
          !isUpload && some(["target", "task"]),
          !dataset?.image && some(["features", "heatmaps.axes"]),
          Boolean(dataset?.suggested.generator) && some(GENERATOR),
          some([...DATA, ...paths("derived", "degree sine")]),
          hint(t("A number of rows below 1 is a share of the table.")),
        ),
        augments && fold(t("Augmentation"), setting("augment.enabled"), some(AUGMENT)),
        training.length > 0 && fold("Training", training),
      ),
      h(
        "div.buttons",
        button(t("My runs"), () => historyDialog(begin)),
        button(t("Share"), () => shareDialog("lab", experiment)),
        lessonButton(experiment),
      ),
    ];
  }

  /** @param {State} state */
  const open = (state) =>
    experiment && address("lab", state) === address("lab", experiment.state)
      ? view.open(experiment)
      : begin(state);
  return { element: view.element, open };
}
