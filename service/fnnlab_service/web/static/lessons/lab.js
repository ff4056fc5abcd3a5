/** The lab inside a lesson: only the settings that the lesson shows, and one button. */

import { Experiment } from "../experiment/state.js";
import { experimentView } from "../experiment/view.js";
import { findRuns } from "../lib/api.js";
import { quiet } from "../lib/controls.js";
import { h, same } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { applies, SETTINGS } from "../lib/names.js";
import { flatten } from "../lib/route.js";

/** What depends on a setting goes when that is changed, and comes back with the lesson's value. */
class Given extends Experiment {
  /** @param {State} given @param {State} state */
  constructor(given, state) {
    super(state);
    this.given = given;
  }

  /** @param {string} path @param {any} value */
  set(path, value) {
    super.set(path, value);
    if (!same(value, this.given[path])) return;
    for (const each of SETTINGS[path]?.resets ?? [])
      if (each in this.given) this.settings[each] = this.given[each];
  }
}

/** @param {(state: State) => void} keep @param {Schema["Experiment"] | null} preset */
export function presetLab(keep, preset) {
  const { spec = {}, vary: varied = {}, free = [], locked = [] } = preset ?? {};
  const [vary, values] = Object.entries(varied)[0] ?? [];
  /** @type {Experiment | undefined} */
  let experiment;

  /** @type {Parameters<typeof experimentView>[0]} */
  const layout = (setting, problem) => [
    h(
      "div.fields",
      [...free, ...locked]
        .filter((path) => applies(path, experiment?.effective ?? {}))
        .flatMap((path) => setting(path, !free.includes(path))),
      view.starter(vary ? t("Compare") : t("Train"), Boolean(vary)),
    ),
    free.includes("dataset") &&
      h(
        "div",
        quiet(t("Look for new datasets"), () => experiment && view.open(experiment)),
      ),
    problem,
  ];
  const fixedData = ![...free, ...locked].includes("dataset");
  const view = experimentView(layout, keep, { inLesson: true, fixedData });

  /** The runs may have been made on another device, so they have the last word. @param {State} state */
  async function open({ runs = [], epoch, ...kept }) {
    const [first] = await findRuns(runs);
    const chosen = first ? flatten(first.spec) : kept;
    const own = free.filter((path) => path in chosen && path !== vary);
    const start = new Experiment(flatten(spec));
    for (const path of own)
      if (!same(chosen[path], start.settings[path])) start.set(path, chosen[path]);
    const settings = Object.fromEntries(own.map((path) => [path, chosen[path]]));
    const state = { ...start.settings, ...settings, vary, values, runs, epoch };
    experiment = new Given(flatten(spec), state);
    await view.open(experiment);
  }
  return { element: view.element, open };
}
