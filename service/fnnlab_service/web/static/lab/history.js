/** One's earlier runs, to open again or to delete. */

import { json, send } from "../lib/api.js";
import { button, dialog, notice, quiet } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t, time } from "../lib/i18n.js";
import { settingText } from "../lib/names.js";
import { address, flatten } from "../lib/route.js";
import { judgedScore, standing } from "./column.js";
import { runNames, varied } from "./results.js";

const PAGE = 200;

/** A study's runs belong together. @param {Schema["RunState"][]} newestFirst */
function grouped(newestFirst) {
  /** @type {Map<string, Schema["RunState"][]>} */
  const studies = new Map();
  for (const run of newestFirst)
    studies.set(run.study ?? run.id, [run, ...(studies.get(run.study ?? run.id) ?? [])]);
  return [...studies.values()];
}

/** The lab's state for some runs. @param {Schema["RunState"][]} runs */
function stateOf(runs) {
  const [specs, vary] = [runs.map((run) => flatten(run.spec)), varied(runs)];
  const { "heatmaps.resolution": _, "architecture.output": __, ...settings } = specs[0];
  const values = vary && specs.map((spec) => spec[vary]);
  return { ...settings, vary, values, runs: runs.map((run) => run.id) };
}

/** @param {(state: State) => void} open */
export function historyDialog(open) {
  const [list, problem] = [h("ul.history"), notice()];
  /** @type {Schema["RunState"][]} */
  let runs = [];
  /** @type {number | null} */
  let cursor = null;
  const more = button(t("Older runs"), problem.tap(load), { hidden: true });

  /** @param {Schema["RunState"][]} group */
  function entry(group) {
    const [{ data, created, spec, study }, names] = [group[0], runNames(group)];
    const isLarge = group.length > 2;
    const outcomes = isLarge
      ? [t("A study")]
      : group.map(
          (run, at) =>
            `${names[at][0]} · ${run.status === "finished" && run.summary ? judgedScore(run.summary) : standing(run)}`,
        );
    const about = `${time(created)} · ${settingText("target", spec.target)} · ${settingText("seed", spec.seed)}`;
    const remove = async () => {
      await send(group[1] ? `/studies/${study}` : `/runs/${group[0].id}`, { method: "DELETE" });
      runs = runs.filter((run) => !group.includes(run));
      show();
    };
    const choose = () => {
      box.close();
      if (isLarge) location.hash = address("topics", { show: `/studies/${study}` });
      else open(stateOf(group));
    };
    const lines = outcomes.map((text) => h("span", text));
    return h(
      "li",
      h("div", h("b", data.title), h("span.hint", about), lines),
      button(t("Open"), choose),
      quiet(t("Delete"), problem.tap(remove, t("Delete this for good?"))),
    );
  }

  function show() {
    fill(list, runs.length ? grouped(runs).map(entry) : h("li", t("There are no runs yet.")));
    more.hidden = cursor === null;
  }

  async function load() {
    const page = await json(`/runs?limit=${PAGE}${cursor ? `&cursor=${cursor}` : ""}`);
    [runs, cursor] = [[...runs, ...page.items], page.next];
    show();
  }

  const box = dialog(t("My runs"), problem.element, list, more);
  box.classList.add("wide");
  problem.guard(load);
}
