/** The one state of an experiment: what the user has set, what the API makes of it, and its result. */

import { resultsView } from "../lab/results.js";
import { findRuns, json, Problem } from "../lib/api.js";
import { same } from "../lib/dom.js";
import { applies, SETTINGS } from "../lib/names.js";
import { flatten, nest } from "../lib/route.js";
import { setup } from "../lib/setup.js";

export class Experiment {
  /** @param {State} state As in the address. */
  constructor({ runs = [], epoch, was, vary, values, ...settings }) {
    /** Only what the user chose, by dotted path. @type {State} */
    this.settings = settings;
    /** What the result was made with, of each setting that was touched since. @type {State} */
    this.was = { ...was };
    /** @type {string[]} */
    this.runs = [runs].flat().map(String);
    /** That of the slider, once it has been moved. @type {number | undefined} */
    this.epoch = Number.isInteger(epoch) ? epoch : undefined;
    /** @type {string | undefined} */
    this.vary = Object.hasOwn(SETTINGS, vary) ? vary : undefined;
    /** @type {any[] | undefined} */
    this.values = Array.isArray(values) && values.length > 0 ? values : undefined;
    /** @type {Schema["Preview"] | null} */
    this.preview = null;
    /** @type {Schema["DatasetInfo"] | null} */
    this.dataset = null;
    /** @type {Problem | null} */
    this.problem = null;
    /** Features keep this order when they are ticked. @type {string[]} */
    this.order = [settings.features ?? []].flat();
    /** The spec of the first run on show. @type {State} */
    this.made = {};
    /** Its result comes at once, and follows every change. */
    this.isLive = false;
  }

  /** @returns {State} */
  get state() {
    const { settings, vary, values, runs, epoch, outdated } = this;
    return { ...settings, vary, values, ...(runs.length && { runs, epoch, was: outdated }) };
  }

  /** Every setting's value: the user's, or else the one that the API filled in. @returns {State} */
  get effective() {
    return { ...flatten(this.preview?.spec ?? this.dataset?.suggested ?? {}), ...this.settings };
  }

  /** The result's settings that no longer hold, if there are any. */
  get outdated() {
    /** @type {State} */
    const now = { vary: Object.fromEntries([this.comparison]), ...this.effective };
    const changed = Object.entries(this.was).filter(([path, old]) => !same(old, now[path]));
    return changed.length ? Object.fromEntries(changed) : undefined;
  }

  /** Comparing losses has defaults of its own, which the form does not show. */
  get ownDefaults() {
    const { made, effective, settings } = this;
    const paths = Object.keys(made).filter(
      (path) => /^training\./.test(path) && !(path in settings),
    );
    const applies = this.runs.length > 1 && this.comparison[0] === "loss" && !this.outdated;
    return applies && this.preview
      ? paths.filter((path) => !same(made[path], effective[path]))
      : [];
  }

  /** What Compare varies, and its values. @returns {[string, any[]]} */
  get comparison() {
    const { effective } = this;
    const { compared } = setup.kinds[effective["model.kind"]] ?? setup.kinds.network;
    const byTask = effective.task === "classification" ? compared : "training.learning_rate";
    const isAugmented = this.dataset?.suggested.augment && "augment.enabled" in effective;
    const usual = isAugmented ? "augment.enabled" : byTask;
    const path =
      this.vary ?? (effective["training.optimizer"] === "exact" ? "derived.degree" : usual);
    const [now, { pair }] = [effective[path] ?? null, SETTINGS[path]];
    const isUsual = pair.some((each) => same(each, now));
    return [path, this.values ?? (isUsual ? pair : [now, pair[0]])];
  }

  /** @param {string} path @param {any} value */
  set(path, value) {
    const { settings, effective } = this;
    const dropped = (SETTINGS[path]?.resets ?? []).filter((each) => each in settings);
    for (const each of [path, ...dropped])
      if (!(each in this.was)) this.was[each] = effective[each] ?? null;
    for (const each of dropped) delete settings[each];
    if (path === "target" && settings.features) {
      const others = [settings.features].flat().filter((name) => name !== value);
      settings.features = others.length ? others : undefined;
    }
    settings[path] = value;
  }

  /** Run `action`, and keep the API's refusal in `problem`. @param {() => Promise<unknown>} action */
  async attempt(action) {
    try {
      await action();
      this.problem = null;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.problem = error;
    }
  }

  /** Ask the API what the settings come to. */
  async resolve() {
    await this.findDataset(this.settings.dataset);
    // Where kinds are compared, the settings of both stand together.
    const own = Object.entries(this.settings).filter(
      ([path]) => this.vary !== "model.kind" || applies(path, this.settings),
    );
    const body = nest(Object.fromEntries(own));
    this.preview = await json("/networks/preview", { body });
    if (!(body.generator?.formula && this.dataset)) return;
    // Another formula has other columns and rows.
    const drawing = Object.entries(body.generator).filter(([, value]) => value !== null);
    this.dataset = await json(`/datasets/${this.dataset.id}?${new URLSearchParams(drawing)}`);
  }

  /** @param {string} id */
  async findDataset(id) {
    if (this.dataset?.id === id) return;
    this.dataset = this.preview = null;
    this.dataset = await json(`/datasets/${encodeURIComponent(id)}`);
  }

  /** @param {boolean} compare @returns {Promise<[string, unknown]>} What to post, and where. */
  async request(compare) {
    const [base, [path, values]] = [nest(this.settings), this.comparison];
    return compare
      ? ["/studies", { base, vary: { [path]: values }, choose: false }]
      : ["/runs", base];
  }

  /** @param {string} _path Of the work that was submitted. @param {{id: string, runs?: string[]}} work */
  adopt(_path, work) {
    this.runs = work.runs ?? [work.id];
    this.epoch = undefined;
  }

  /** @param {() => void} moved The slider. @returns {Promise<{element: HTMLElement, close?: () => void} | null>} */
  async result(moved, withCaveat = false) {
    const asked = this.runs;
    const runs = await findRuns(asked);
    if (asked === this.runs) this.runs = runs.map((run) => run.id);
    this.made = flatten(runs[0]?.spec ?? {});
    const picked = (/** @type {number} */ epoch) => {
      this.epoch = epoch;
      moved();
    };
    return runs.length ? resultsView(runs, { wanted: this.epoch, picked, withCaveat }) : null;
  }
}
