/** The lab: settings on one side, and on the other the data or the runs. */

import { json, oneAtATime, Problem } from "../lib/api.js";
import { button, dialog, field } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address, flatten, remember } from "../lib/route.js";
import { dataPanel } from "./data.js";
import { Experiment } from "./experiment.js";
import { historyDialog } from "./history.js";
import { resultsView, varied } from "./results.js";
import { settingsPanel } from "./settings.js";
import { sketchDialog } from "./sketch.js";
import { uploadDialog } from "./upload.js";

/** Drawn points are to be fitted as they are, with none held out. */
const FOR_A_SKETCH = {
  "split.test": 0,
  "training.l2": 0,
  "training.epochs": 1000,
};

/** Deleted runs, and somebody else's, are left out. @param {string[]} ids @returns {Promise<Schema["RunState"][]>} */
export async function findRuns(ids) {
  const found = await Promise.allSettled(
    ids.slice(0, 2).map((id) => json(`/runs/${encodeURIComponent(id)}`)),
  );
  return found.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
}

export function labView() {
  let experiment = new Experiment({});
  /** @type {Schema["DatasetInfo"][]} */
  let datasets = [];
  /** @type {ReturnType<typeof resultsView> | null} */
  let results = null;
  let opened = false;
  let submitting = false;

  const [runsPlace, dataPlace] = [
    h("div", { class: "stack" }),
    h("section", { class: "card data" }),
  ];
  const panel = settingsPanel({
    changed: () => refresh(),
    chooseDataset: (dataset) => begin({ dataset }),
    upload: () => uploadDialog(({ id }) => begin({ dataset: id })),
    draw: () =>
      sketchDialog(experiment.drawn ?? [], ({ id }, drawn) =>
        begin({ dataset: id, drawn, ...FOR_A_SKETCH }),
      ),
    submit,
  });
  panel.element.append(
    h(
      "div",
      { class: "buttons" },
      button(t("My runs"), () => historyDialog(reopen)),
      button(t("Share"), share),
    ),
  );

  const refresh = oneAtATime(async () => {
    const current = experiment;
    await current.resolve();
    if (!datasets.some(({ id }) => id === current.dataset?.id))
      datasets = (await json("/datasets?limit=1000")).items;
    if (current !== experiment) return;
    panel.show(current, datasets);
    fill(dataPlace, ...(current.dataset ? dataPanel(current.dataset, current.preview, cast) : []));
    remember("lab", current.state);
  });

  /** @type {import("./columns.js").Change} */
  function cast({ name }, role) {
    const others = [experiment.effective.features ?? []].flat().filter((each) => each !== name);
    if (role === "target") experiment.set("target", name);
    else experiment.set("features", role === "feature" ? [...others, name] : others);
    refresh();
  }

  /** @param {Schema["RunState"][]} runs */
  function showRuns(runs) {
    results?.close();
    results = runs.length ? resultsView(runs, { withCaveat: true }) : null;
    experiment.runs = runs.map((run) => run.id);
    fill(runsPlace, results?.element);
    remember("lab", experiment.state);
  }

  /** @param {Record<string, any>} state @param {Schema["RunState"][]} runs */
  function begin(state, runs = []) {
    experiment = new Experiment(state);
    showRuns(runs);
    return refresh();
  }

  /** @param {boolean} compare */
  async function submit(compare) {
    if (submitting) return;
    submitting = true;
    try {
      showRuns(await experiment.submit(compare));
      experiment.problem = null;
      if (runsPlace.getBoundingClientRect().top > 200) runsPlace.scrollIntoView({ block: "start" });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      experiment.problem = error;
    } finally {
      submitting = false;
    }
    panel.show(experiment, datasets);
  }

  /** @param {Schema["RunState"][]} runs */
  function reopen(runs) {
    const specs = runs.map((run) => flatten(run.spec));
    const vary = varied(runs);
    const settings = Object.entries(specs[0]).filter(
      ([path]) => path !== "heatmaps.resolution" && path !== "architecture.output",
    );
    begin(
      { ...Object.fromEntries(settings), vary, values: vary && specs.map((spec) => spec[vary]) },
      runs,
    );
  }

  function share() {
    const link = new URL(address("lab", { ...experiment.state, runs: undefined }), location.href);
    const box = h("input", { readonly: true, value: link.href, onfocus: () => box.select() });
    const isPrivate = experiment.dataset?.owner && !experiment.drawn;
    dialog(
      t("Share"),
      field(t("This link holds the whole experiment, and does not sign anybody in."), box),
      isPrivate &&
        h(
          "p",
          { class: "hint" },
          t("Others can open it only if the table is shared with their class."),
        ),
    );
    box.focus();
  }

  /** @param {Record<string, any>} state */
  async function open(state) {
    if (opened && address("lab", state) === address("lab", experiment.state)) return;
    opened = true;
    await begin(state, await findRuns(new Experiment(state).runs));
  }

  return {
    element: h(
      "div",
      { class: "lab" },
      panel.element,
      h("div", { class: "stack" }, runsPlace, dataPlace),
    ),
    open,
  };
}
