/** The lab inside a lesson: only the settings that the lesson shows, and one button. */

import { dataPanel } from "../lab/data.js";
import { Experiment } from "../lab/experiment.js";
import { FIELDS } from "../lab/fields.js";
import { resultsView } from "../lab/results.js";
import { findRuns } from "../lab/view.js";
import { anything, button, check, checkField, choice, field, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { flatten } from "../lib/route.js";

/** @param {(state: Record<string, any>) => void} keep @param {Schema["Experiment"] | null} preset */
export function presetLab(keep, preset) {
  const { spec = {}, vary = {}, free = [], locked = [] } = preset ?? {};
  const experiment = new Experiment(flatten(spec));
  [experiment.vary, experiment.values] = Object.entries(vary)[0] ?? [];
  const [fields, stage, problem] = [h("div", { class: "fields" }), h("div"), notice()];
  /** @type {ReturnType<typeof resultsView> | null} */
  let results = null;

  /** @param {Schema["RunState"][]} runs */
  function show(runs) {
    results?.close();
    results = runs.length ? resultsView(runs) : null;
    const { dataset, preview, settings } = experiment;
    fill(
      stage,
      results?.element ??
        h("section", { class: "card data" }, ...(dataset ? dataPanel(dataset, preview) : [])),
    );
    const own = Object.fromEntries(free.map((path) => [path, settings[path]]));
    keep({ ...own, runs: runs.map((run) => run.id) });
  }

  /** Any setting can be left free, so one with no field of its own gets a plain one. @param {string} path */
  function setting(path) {
    const [value, isFree] = [experiment.effective[path] ?? null, free.includes(path)];
    const change = async (/** @type {unknown} */ next) => {
      experiment.set(path, next);
      if (!["features", "target", "dataset"].includes(path)) return;
      await experiment.resolve();
      if (path !== "features") showSettings();
      if (!results) show([]);
    };
    const columns = experiment.dataset?.columns.map((column) => column.name) ?? [];
    if (path === "features") {
      const every = new Set([...(spec.features ?? []), ...columns]); // the order is a setting too
      const names = [...every].filter((name) => name !== experiment.effective.target);
      const onchange = () => change(names.filter((_, at) => boxes[at].checked));
      const boxes = names.map((name) =>
        h("input", { type: "checkbox", name, checked: value?.includes(name), onchange }),
      );
      return h(
        "fieldset",
        { class: "wide", disabled: !isFree },
        h("legend", {}, t("Features")),
        names.map((name, at) => checkField(name, boxes[at])),
      );
    }
    const target = { label: t("Target"), control: choice(columns.map((name) => [name, name])) };
    const plain = { label: path, control: typeof value === "boolean" ? check : anything };
    const { label, control } = FIELDS[path] ?? (path === "target" ? target : plain);
    const box = control(path, value, change);
    box.toggleAttribute("disabled", !isFree);
    return field(label, box);
  }

  const showSettings = () => fill(fields, [...free, ...locked].map(setting), start);

  async function submit() {
    if (![...fields.querySelectorAll("input")].every((box) => box.reportValidity())) return;
    start.disabled = true;
    await problem.guard(async () => show(await experiment.submit(Boolean(experiment.vary))));
    start.disabled = false;
  }
  const start = button(experiment.vary ? t("Compare") : t("Train"), submit, { class: "primary" });

  /** @param {Record<string, any>} state */
  async function open(state) {
    const runs = await findRuns(state.runs ?? []);
    const chosen = runs.length ? flatten(runs[0].spec) : state;
    for (const path of free.filter((each) => each in chosen && !(each in vary)))
      experiment.settings[path] = chosen[path];
    await experiment.resolve();
    showSettings();
    show(runs);
  }

  const panel = h(
    "section",
    { class: "card", "aria-label": t("Settings") },
    fields,
    problem.element,
  );
  return { element: h("div", { class: "stack" }, panel, stage), open };
}
