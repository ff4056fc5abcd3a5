/** The panel of settings: a few to start with, and the rest a tap away. */

import { button, check, checkField, choice, field } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { CONTRASTS, FIELDS } from "./fields.js";

/** @typedef {import("./experiment.js").Experiment} Experiment */

const FIRST = [
  "architecture.hidden",
  "architecture.activation",
  "training.learning_rate",
  "seed",
  "loss",
];
const TRAINING = ["optimizer", "epochs", "batch_size", "patience", "l1", "l2", "penalize_bias"].map(
  (key) => `training.${key}`,
);
const NOT_FOR_EXACT = [
  "architecture.activation",
  ...["learning_rate", "epochs", "batch_size", "patience"].map((key) => `training.${key}`),
];
const DATA = [
  "split.validation",
  "split.test",
  "split.train",
  "normalize",
  "missing",
  "derived.degree",
  "derived.sine",
];

/**
 * @typedef {object} Actions
 * @property {() => void} changed
 * @property {(id: string) => void} chooseDataset
 * @property {() => void} upload
 * @property {() => void} draw
 * @property {(compare: boolean) => void} submit
 */

/** @param {Actions} actions */
export function settingsPanel(actions) {
  const [source, first, data, training, comparing] = Array.from({ length: 5 }, () =>
    h("div", { class: "fields" }),
  );
  const problem = h("p", { class: "problem", role: "alert" });
  const fold = (/** @type {string} */ title, /** @type {HTMLElement} */ content) =>
    h("details", {}, h("summary", {}, title), content);
  const start = (/** @type {boolean} */ compare) => () => {
    const boxes = [...element.querySelectorAll("input")];
    if (boxes.every((box) => box.reportValidity())) actions.submit(compare);
  };
  const element = h(
    "section",
    { class: "card settings", "aria-label": t("Settings") },
    source,
    first,
    h(
      "div",
      { class: "go" },
      button(t("Train"), start(false)),
      button(t("Compare"), start(true), { class: "primary" }),
    ),
    problem,
    h(
      "div",
      { class: "folds" },
      fold(t("What to compare"), comparing),
      fold(t("Data and split"), data),
      fold("Training", training),
    ),
  );

  /** Controls are made anew only where they would differ, so typing elsewhere is not disturbed. @type {Map<string, [string, HTMLElement]>} */
  const made = new Map();
  /** @param {string} name @param {unknown} facts @param {() => HTMLElement} make */
  function kept(name, facts, make) {
    const signature = JSON.stringify(facts);
    const [before, old] = made.get(name) ?? [];
    const control = old && before === signature ? old : make();
    made.set(name, [signature, control]);
    return control;
  }
  /** @param {HTMLElement} parent @param {(HTMLElement | false)[]} wanted */
  function arrange(parent, wanted) {
    const children = wanted.filter((child) => child !== false);
    const fits = children.length === parent.children.length;
    const focus =
      parent.contains(document.activeElement) && document.activeElement?.getAttribute("name");
    if (fits)
      for (const [at, child] of children.entries())
        child === parent.children[at] || parent.children[at].replaceWith(child);
    else fill(parent, children);
    if (focus)
      parent.querySelector(/** @type {"input"} */ (`[name="${CSS.escape(focus)}"]`))?.focus();
  }

  /** @type {Experiment} */
  let experiment;
  const set = (/** @type {string} */ path) => (/** @type {any} */ value) => {
    experiment.set(path, value);
    actions.changed();
  };
  /** @param {string} path */
  function setting(path) {
    const [{ label, control }, value] = [FIELDS[path], experiment.effective[path] ?? null];
    return kept(path, [value], () =>
      (control === check ? checkField : field)(label, control(path, value, set(path))),
    );
  }
  /** @param {string} name @param {string} label @param {[any, string][]} options @param {any} value @param {(value: any) => void} change */
  const select = (name, label, options, value, change) =>
    kept(name, [options, value], () => field(label, choice(options)(name, value, change)));

  function targetSetting() {
    const columns = experiment.dataset?.columns ?? [];
    const options = columns.map(({ name }) => /** @type {[string, string]} */ ([name, name]));
    return select("target", t("Target"), options, experiment.effective.target, set("target"));
  }

  function columnSettings() {
    const { target, features: chosen, "heatmaps.axes": axes = [] } = experiment.effective;
    const features = /** @type {string[]} */ ([chosen ?? []].flat());
    const names = experiment.dataset?.columns.map((column) => column.name) ?? [];
    const options = (/** @type {string[]} */ list) =>
      list.map((name) => /** @type {[string, string]} */ ([name, name]));
    const toggle = (/** @type {string} */ name) => (/** @type {boolean} */ on) =>
      set("features")(on ? [...features, name] : features.filter((each) => each !== name));
    const boxes = () =>
      h(
        "fieldset",
        { class: "wide" },
        h("legend", {}, t("Features")),
        names
          .filter((name) => name !== target)
          .map((name) =>
            checkField(name, check(`feature ${name}`, features.includes(name), toggle(name))),
          ),
      );
    const axis = (/** @type {number} */ at, /** @type {string} */ label) =>
      features.length > 2 &&
      select(`axis ${at}`, label, options(features), axes[at], (name) => {
        const pair = [...(experiment.effective["heatmaps.axes"] ?? [])];
        set("heatmaps.axes")(
          pair.includes(name) ? pair.reverse() : Object.assign(pair, { [at]: name }),
        );
      });
    return [
      kept("features", [names, features, target], boxes),
      axis(0, t("Map, across")),
      axis(1, t("Map, up")),
    ];
  }

  function comparisonSettings() {
    const [path, values] = experiment.comparison;
    const options = Object.keys(CONTRASTS).map(
      (each) => /** @type {[string, string]} */ ([each, FIELDS[each].label]),
    );
    const change = (/** @type {string} */ vary, /** @type {any[] | undefined} */ pair) => {
      Object.assign(experiment, { vary, values: pair });
      actions.changed();
    };
    const side = (/** @type {number} */ at, /** @type {string} */ label) =>
      kept(`value ${at}`, [path, values[at]], () =>
        field(
          label,
          FIELDS[path].control(`value ${at}`, values[at], (value) =>
            change(path, Object.assign([...experiment.comparison[1]], { [at]: value })),
          ),
        ),
      );
    return [
      select("vary", t("Setting"), options, path, (each) => change(each, undefined)),
      side(0, t("Left run")),
      side(1, t("Right run")),
    ];
  }

  /** @param {Experiment} next @param {Schema["DatasetInfo"][]} datasets */
  function show(next, datasets) {
    experiment = next;
    const { settings, effective, problem: refusal } = experiment;
    const titles = datasets.map(({ id, title }) => /** @type {[string, string]} */ ([id, title]));
    const own = () =>
      h(
        "div",
        { class: "buttons" },
        button(t("Upload"), actions.upload),
        button(t("Draw"), actions.draw),
      );
    const isUpload = Boolean(experiment.dataset?.owner) && !experiment.drawn;
    arrange(source, [
      select("dataset", t("Dataset"), titles, settings.dataset, actions.chooseDataset),
      kept("own", 0, own),
      isUpload && targetSetting(),
      isUpload && setting("task"),
    ]);
    const asksCase = refusal?.field === "letter_case" || Boolean(effective.letter_case);
    const fromHand = () =>
      h("p", { class: "hint wide" }, t("Starts from the weights that were set by hand."));
    const matters = (/** @type {string} */ path) =>
      effective["training.optimizer"] !== "exact" || !NOT_FOR_EXACT.includes(path);
    arrange(first, [
      ...FIRST.filter(matters).map(setting),
      asksCase && setting("letter_case"),
      Boolean(settings.initial_weights) && kept("hand", 0, fromHand),
    ]);
    const drawing = [
      "size",
      "noise",
      "seed",
      ...(["blobs", "spiral"].includes(settings.dataset) ? ["classes"] : []),
    ];
    const generated = experiment.dataset?.suggested.generator
      ? drawing.map((key) => `generator.${key}`)
      : [];
    const hint = () =>
      h("p", { class: "hint wide" }, t("A number of rows below 1 is a share of the table."));
    arrange(data, [
      !isUpload && targetSetting(),
      !isUpload && setting("task"),
      ...columnSettings(),
      ...[...generated, ...DATA].map(setting),
      kept("hint", 0, hint),
    ]);
    arrange(training, TRAINING.filter(matters).map(setting));
    arrange(comparing, comparisonSettings());
    const about = FIELDS[refusal?.field?.replace(/\.\d+$/, "") ?? ""]?.label;
    fill(problem, refusal && [about && h("b", {}, `${about}: `), refusal.message]);
  }
  return { element, show };
}
