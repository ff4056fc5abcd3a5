/** The control of any setting, drawn from the service's description of it. */

import { checkField, choice, controlOf, field } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { SETTINGS } from "../lib/names.js";

/** @typedef {(path: string, locked?: boolean) => Child} Form */

/** @param {string[]} names */
const oneOf = (names) => choice(names.map((name) => [name, name]));

/** A choice among some of the datasets. @param {Schema["DatasetInfo"][]} datasets @param {string[]} [only] */
export const datasetChoice = (datasets, only) =>
  choice(
    datasets.filter(({ id }) => only?.includes(id) ?? true).map(({ id, title }) => [id, title]),
  );

/** @param {string} title @param {Child[]} content */
export const fold = (title, ...content) =>
  h("details", h("summary", title), h("div.fields", ...content));

/** The columns that could be features, in a lasting order. @param {import("./state.js").Experiment} experiment */
function candidates({ dataset, order }) {
  const columns = dataset?.columns.map(({ name }) => name) ?? [];
  const usual = /** @type {string[]} */ (dataset?.suggested.features ?? []);
  return [...new Set([...order, ...usual, ...columns])].filter((name) => columns.includes(name));
}

/** The features, with one put in or left out. @param {import("./state.js").Experiment} experiment @param {string} name @param {boolean} on */
export function withFeature(experiment, name, on) {
  const now = [experiment.effective.features].flat();
  return candidates(experiment).filter((each) => (each === name ? on : now.includes(each)));
}

/**
 * @param {import("./state.js").Experiment} experiment @param {Schema["DatasetInfo"][]} datasets
 * @param {(path: string, value: any) => void} set @returns {Form}
 */
export function form(experiment, datasets, set) {
  const { effective, dataset } = experiment;
  /** @type {string[]} */
  const features = [effective.features ?? []].flat();

  /** @param {boolean} disabled */
  const featureBoxes = (disabled) =>
    h(
      "fieldset.wide",
      { disabled },
      h("legend", SETTINGS.features.label),
      candidates(experiment)
        .filter((name) => name !== effective.target || features.includes(name))
        .map((name) => {
          const toggle = (/** @type {boolean} */ on) =>
            set("features", withFeature(experiment, name, on));
          const box = controlOf({ kind: "boolean" });
          return checkField(name, box(`feature ${name}`, features.includes(name), toggle));
        }),
    );

  /** @param {string} label @param {number} at @param {boolean} disabled */
  function axis(label, at, disabled) {
    const pair = [...(effective["heatmaps.axes"] ?? [])];
    const choose = (/** @type {string} */ name) =>
      set(
        "heatmaps.axes",
        pair.includes(name) ? pair.reverse() : Object.assign(pair, { [at]: name }),
      );
    const select = oneOf(features)(`axis ${at}`, pair[at], choose);
    return features.length > 2 && field(label, Object.assign(select, { disabled }));
  }

  return (path, disabled = false) => {
    if (path === "features") return featureBoxes(disabled);
    if (path === "heatmaps.axes")
      return [axis(t("Map, across"), 0, disabled), axis(t("Map, up"), 1, disabled)];
    const about = SETTINGS[path] ?? { label: path };
    const control =
      {
        dataset: datasetChoice(datasets),
        target: oneOf(dataset?.columns.map(({ name }) => name) ?? []),
      }[path] ?? controlOf(about);
    const made = control(path, effective[path] ?? null, (value) => set(path, value));
    made.toggleAttribute("disabled", disabled);
    return (about.kind === "boolean" ? checkField : field)(about.label, made);
  };
}
