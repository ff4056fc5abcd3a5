/** A step's experiment: its settings, and which of them pupils see or may change. */

import { form } from "../experiment/form.js";
import { Experiment } from "../experiment/state.js";
import { uploadDialog } from "../lab/upload.js";
import { VIEWS } from "../lessons/view.js";
import { every, json } from "../lib/api.js";
import {
  button,
  check,
  checkField,
  choice,
  controlOf,
  dialog,
  field,
  primary,
} from "../lib/controls.js";
import { h, same } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { applies, SETTINGS, settingsWith } from "../lib/names.js";
import { flatten, nest } from "../lib/route.js";
import { ownSeed } from "./draft.js";
import { problemsAt } from "./fields.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Path} Path */

/** @type {{datasets: Schema["DatasetInfo"][], resolved: Map<string, Experiment>, latest: Map<string, Experiment>}} */
const known = { datasets: [], resolved: new Map(), latest: new Map() };

export async function loadDatasets() {
  known.datasets = await every("/datasets");
  known.resolved.clear();
  known.latest.clear();
}

/** @param {string} id */
export const datasetTitle = (id) => known.datasets.find((each) => each.id === id)?.title ?? "?";

/** A lesson's settings need not make a run: those for a network set by hand, or for two kinds of model. */
class Preset extends Experiment {
  async resolve() {
    const isUsable = (/** @type {[string, any]} */ [path, value]) =>
      value !== "heaviside" && (!path.startsWith("model.") || "model.kind" in this.settings);
    const body = nest(Object.fromEntries(Object.entries(this.settings).filter(isUsable)));
    await this.findDataset(this.settings.dataset);
    this.preview = await json("/networks/preview", { body });
  }
}

/** The lab's own state for these settings. Until the API has filled it in, the last one stands in. @param {Draft} draft @param {string} place @param {State} settings */
function resolved(draft, place, settings) {
  const key = JSON.stringify(settings);
  let experiment = known.resolved.get(key);
  if (!experiment) {
    const fresh = new Preset(draft.sample(settings));
    const { preview = null, dataset = null } = known.latest.get(place) ?? {};
    known.resolved.set(key, Object.assign(fresh, { preview, dataset }));
    fresh.attempt(() => fresh.resolve()).then(draft.draw);
    experiment = fresh;
  }
  known.latest.set(place, experiment);
  return experiment;
}

/** The settings that an experiment has any use for. @param {Experiment} experiment */
export const settingsIn = ({ effective, dataset }) =>
  Object.keys(SETTINGS).filter(
    (path) =>
      path in effective &&
      SETTINGS[path].label !== path &&
      !/^heatmaps|^letter_case|output$/.test(path) &&
      (dataset?.suggested.generator || !path.startsWith("generator")) &&
      applies(path, effective),
  );

/** The controls of an experiment; or with `example`, of the changes that are kept there. @param {Draft} draft @param {string} name @param {Path} [example] @returns {(path: string) => any} */
export function settingsOf(draft, name, example) {
  const place = ["experiments", name, "spec"];
  const settings = { ...flatten(draft.get(place) ?? {}), ...(example && draft.get(example)) };
  const experiment = resolved(draft, String(example ?? place), settings);
  const control = form(experiment, known.datasets, (path, value) => {
    if (example) return draft.set([...example, path], value);
    const changed = new Experiment(settings);
    changed.set(path, value);
    for (const step of SETTINGS[path]?.resets.includes("initial_weights") ? draft.lesson.steps : [])
      if (step.experiment === name) delete step.start?.layers;
    draft.set(place, JSON.parse(JSON.stringify(nest(changed.settings))));
  });
  return (path) => {
    const variable = /^-?\{\{(\w+)\}\}$/.exec(String(settings[path]))?.[1];
    const own = h("input", {
      disabled: true,
      value: t("random number {name}", { name: variable ?? "" }),
    });
    return variable ? field(SETTINGS[path]?.label ?? path, own) : control(path);
  };
}

/** @param {Draft} draft @param {string} name @param {Experiment} experiment */
function comparison(draft, name, experiment) {
  const place = ["experiments", name, "vary"];
  const [path, values] = Object.entries(draft.get(place) ?? {})[0] ?? [];
  const choose = (/** @type {string | null} */ next) => {
    const { settings, preview } = experiment;
    const pair = Object.assign(new Experiment({ ...settings, vary: next }), { preview })
      .comparison[1];
    draft.set(place, next ? { [next]: pair } : undefined);
  };
  const paths = choice([
    [null, t("No: one run")],
    ...settingsWith("pair").filter(
      ([each]) => each === path || applies(each, experiment.effective),
    ),
  ]);
  const sides = [t("Left run"), t("Right run")].map(
    (label, at) =>
      path &&
      field(
        label,
        controlOf(SETTINGS[path] ?? {})(`side ${at}`, values[at], (value) =>
          draft.set([...place, path, at], value),
        ),
      ),
  );
  return h(
    "div.fields.spacious",
    field(t("Compare two runs?"), paths("compared", path ?? null, choose)),
    sides,
  );
}

/** @param {Draft} draft @param {string} name */
export function experimentForm(draft, name) {
  const place = ["experiments", name];
  const { spec = {}, free = [], locked = [], vary = {} } = draft.get(place);
  const control = settingsOf(draft, name);
  const experiment = resolved(draft, String([...place, "spec"]), flatten(spec));
  const isByHand = free.includes("initial_weights");

  /** @param {string} path */
  function row(path) {
    /** @param {"free" | "locked" | null} list */
    const put = (list) => {
      for (const [key, paths] of Object.entries({ free, locked })) {
        const others = paths.filter((/** @type {string} */ each) => each !== path);
        draft.set([...place, key], key === list ? [...others, path] : others);
      }
    };
    const [isFree, isLocked] = [free.includes(path), locked.includes(path)];
    const shown = check(`shown ${path}`, isFree || isLocked, (on) => put(on ? "locked" : null));
    const loose = check(`free ${path}`, isFree, (on) => put(on ? "free" : "locked"));
    const about = { role: "group", "aria-label": SETTINGS[path]?.label };
    return h(
      "div.setting",
      about,
      h("div", control(path)),
      checkField(t("visible"), shown),
      checkField(t("may be changed"), loose),
    );
  }

  const paths = [...new Set(["dataset", ...settingsIn(experiment)])].filter(
    (path) => !(path in vary),
  );
  // Whether a row is folded away is settled once, so that ticking it does not move it.
  const key = `${draft.path} ${name}`;
  const first = firstRows.get(key) ?? [
    "dataset",
    ...(known.datasets.some(({ id, owner }) => owner && id === spec.dataset) ? ["target"] : []),
    ...free,
    ...locked,
  ];
  firstRows.set(key, first);
  const isOwn = /\{\{/.test(spec.seed);
  const seeded = check("own seed", isOwn, (on) => {
    if (on)
      draft.set(
        [...place, "free"],
        free.filter((/** @type {string} */ path) => path !== "seed"),
      );
    draft.set([...place, "spec", "seed"], on ? ownSeed(draft.lesson) : undefined);
  });
  const upload = () =>
    uploadDialog(async ({ id }) => {
      await loadDatasets();
      const changed = new Experiment(flatten(spec));
      changed.set("dataset", id);
      draft.set([...place, "spec"], nest(changed.settings));
    });
  return [
    ...paths.filter((path) => first.includes(path)).map(row),
    !isByHand && !("seed" in vary) && checkField(OWN_SEED, seeded),
    h(
      "details",
      h("summary", t("More settings")),
      h("div.buttons", button(t("Upload a table"), upload)),
      !isByHand && comparison(draft, name, experiment),
      paths.filter((path) => !first.includes(path)).map(row),
    ),
    h("p.problem", experiment.problem?.status === 422 && experiment.problem.message),
    experiment.problem?.status !== 422 && problemsAt(place),
  ];
}

/** @type {Map<string, string[]>} */
const firstRows = new Map();
export const OWN_SEED = t("Each pupil gets a seed of their own, and so their own results");

/** What a view keeps that belongs to one visit. @param {State} state */
export const withoutResults = ({ runs, epoch, show, was, stage, game, ...state }) => state;

/**
 * Set a view as pupils will find it. Random numbers stay wherever nothing was changed.
 * @param {Draft} draft @param {string} view @param {State | undefined} experiment @param {State} start @param {(state: State, first: State) => void} done
 */
export function viewDialog(draft, view, experiment, start, done) {
  const sample = draft.sample(start);
  let state = sample;
  /** @type {State | undefined} */
  let first;
  const preset = experiment && { free: [], locked: [], vary: {}, ...draft.sample(experiment) };
  const made = Object(VIEWS)[view]((/** @type {State} */ now) => {
    state = structuredClone(now);
    first ??= state;
  }, preset);
  const take = () => {
    const entries = Object.entries(withoutResults({ ...sample, ...state })).filter(
      ([, value]) => value !== undefined,
    );
    box.close();
    done(
      Object.fromEntries(
        entries.map(([key, value]) => [key, same(value, sample[key]) ? start[key] : value]),
      ),
      first ?? sample,
    );
  };
  const box = dialog(
    t("Set it as you want it"),
    h("div.stage", made.element),
    h("footer", primary(t("Take this"), take)),
  );
  box.classList.add("wide", "setting-up");
  made.open(structuredClone(sample));
}
