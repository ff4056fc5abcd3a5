/** An experiment on screen: its form, its result and its data, all drawn from the one state. */

import { dataPanel } from "../lab/data.js";
import { every, json, oneAtATime } from "../lib/api.js";
import { button, settingsCard } from "../lib/controls.js";
import { fill, h, redraw, same } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { SETTINGS, settingText } from "../lib/names.js";
import { form, withFeature } from "./form.js";
import { Experiment } from "./state.js";
import { deleteButton } from "./tables.js";

/** @param {Experiment} experiment */
function refusal({ problem, dataset }) {
  const missing = t(
    "This link is for a table that has been deleted or is not shared with you. Its owner can share it under Share. Or choose another dataset.",
  );
  if (problem?.status === 404 && !dataset) return h("p.remark", { role: "status" }, missing);
  const about = SETTINGS[problem?.field?.replace(/^base\.|\.\d+$/g, "") ?? ""]?.label;
  const words = problem && [about && h("b", `${about}: `), problem.message];
  return h("p.problem", { role: "alert" }, words);
}

/**
 * @param {(setting: import("./form.js").Form, problem: Child) => Child[]} layout Of the form.
 * @param {(state: State) => void} keep
 * @param {{inLesson?: boolean, fixedData?: boolean, choose?: (dataset: string) => void, forget?: () => void}} options
 * `choose` takes over a change of dataset, and `forget` follows its deletion.
 */
export function experimentView(layout, keep, { inLesson, fixedData, choose, forget } = {}) {
  let experiment = new Experiment({});
  /** @type {Schema["DatasetInfo"][]} */
  let datasets = [];
  /** @type {Awaited<ReturnType<Experiment["result"]>>} */
  let result = null;
  /** The latest submission. @type {{request: unknown, path: string} | undefined} */
  let sent;
  let [submitting, isFresh, turn] = [false, false, 0];
  const panel = settingsCard();
  const [warning, place] = [h("div.stack.outdated"), h("div.stack")];
  const data = h("section.card.data");

  function draw() {
    const { dataset, effective, outdated } = experiment;
    const own = experiment.ownDefaults.map((path) => settingText(path, experiment.made[path]));
    const note = t("Unless you set them, a comparison of losses uses: {settings}", {
      settings: own.join(" · "),
    });
    const remarks = h("div", refusal(experiment), own.length > 0 && h("p.hint", note));
    redraw(panel, ...layout(form(experiment, datasets, set), remarks));
    const old = Object.entries((result && !experiment.isLive && outdated) || {});
    const settings = old.map(([path, value]) => settingText(path, value, datasets)).join(" · ");
    const text = t("The settings have changed. This result was made with: {settings}", {
      settings,
    });
    redraw(warning, old.length > 0 && h("p", { role: "status" }, text));
    /** @type {import("../lab/columns.js").Change} */
    const cast = ({ name }, role) =>
      role === "target"
        ? set("target", name)
        : set("features", withFeature(experiment, name, role === "feature"));
    if (!dataset || (inLesson && result)) return fill(data);
    const remove = !inLesson && deleteButton(dataset, () => forget?.());
    redraw(data, ...dataPanel(dataset, effective, experiment.preview, !inLesson && cast), remove);
  }

  const refresh = oneAtATime(async () => {
    const current = experiment;
    await current.attempt(() => current.resolve());
    const isListed = datasets.some(({ id }) => !current.dataset || id === current.dataset.id);
    if (!(isFresh && isListed) && !fixedData) datasets = await every("/datasets");
    isFresh = true;
    if (current !== experiment) return;
    if (current.isLive) await showResult();
    draw();
    keep(current.state);
  });

  /** @param {string} path @param {any} value */
  function set(path, value) {
    if (path === "dataset" && choose) return choose(value);
    experiment.set(path, value);
    refresh();
  }

  async function showResult() {
    const mine = ++turn;
    const made = await experiment.result(() => keep(experiment.state), !inLesson);
    if (mine !== turn) return made?.close?.();
    result?.close?.();
    result = made;
    fill(place, result?.element);
  }

  /** A second tap, with nothing changed, starts nothing new. @param {boolean} compare */
  async function submit(compare) {
    const boxes = [...panel.querySelectorAll("input"), ...panel.querySelectorAll("textarea")];
    if (submitting || !boxes.every((box) => box.reportValidity())) return;
    submitting = true;
    const [current, was] = [experiment, experiment.was];
    current.was = {};
    await current
      .attempt(async () => {
        const request = await current.request(compare);
        const known = same(request, sent?.request) && (await json(`${sent?.path}`).catch(() => 0));
        if (known && !["cancelled", "failed"].includes(known.status)) return;
        const work = await json(request[0], { body: request[1] });
        if (current !== experiment) return;
        sent = { request, path: `${request[0]}/${work.id}` };
        current.adopt(sent.path, work);
        keep(current.state);
        await showResult();
      })
      .finally(() => {
        submitting = false;
      });
    if (current.problem) Object.assign(current.was, was);
    draw();
    keep(experiment.state);
    if (!current.problem && place.getBoundingClientRect().top > innerHeight / 3)
      place.scrollIntoView({ block: "start" });
  }

  /** @param {Experiment} next */
  async function open(next) {
    if (next !== experiment) {
      result?.close?.();
      [experiment, result, sent] = [next, null, undefined];
      fill(place);
      fill(warning);
      await showResult();
    }
    isFresh = false; // another view may have uploaded a table
    await refresh();
  }

  const stage = h("div.stack", h("div.outcome", warning, place), data);
  return {
    element: h("div", { class: inLesson ? "stack" : "lab" }, panel, stage),
    open,
    set,
    refresh,
    /** @param {string} label @param {boolean} compare */
    starter: (label, compare, primary = true) =>
      button(label, () => submit(compare), { name: label, class: primary && "primary" }),
  };
}
