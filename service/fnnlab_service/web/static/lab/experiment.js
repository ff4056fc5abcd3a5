/** An experiment: what the user has set, and what the API makes of it. */

import { json, Problem } from "../lib/api.js";
import { flatten, nest } from "../lib/route.js";
import { CONTRASTS } from "./fields.js";
import { uploadSketch } from "./sketch.js";

/** A setting that the first depends on, and what has to go when it changes. @type {Record<string, string[]>} */
const DEPENDENTS = {
  target: [
    "features",
    "missing",
    "task",
    "loss",
    "architecture.output",
    "heatmaps.axes",
    "letter_case",
    "initial_weights",
  ],
  task: ["loss", "architecture.output", "initial_weights"],
  features: ["heatmaps.axes", "initial_weights"],
  loss: ["architecture.output"],
  "architecture.hidden": ["initial_weights"],
  "derived.degree": ["initial_weights"],
  "derived.sine": ["initial_weights"],
};

export class Experiment {
  /** @param {Record<string, any>} state As in the address. */
  constructor({ runs = [], vary, values, drawn, ...settings }) {
    /** Only what the user chose, by dotted path. @type {Record<string, any>} */
    this.settings = { dataset: "ce-vs-mse", ...settings };
    /** @type {string[]} */
    this.runs = [runs].flat().map(String);
    /** @type {string | undefined} */
    this.vary = Object.hasOwn(CONTRASTS, vary) ? vary : undefined;
    /** @type {any[] | undefined} */
    this.values = Array.isArray(values) && values.length === 2 ? values : undefined;
    /** Points drawn by hand travel in the address, since their upload is private. @type {number[][] | undefined} */
    this.drawn = Array.isArray(drawn) ? drawn : undefined;
    /** @type {Schema["Preview"] | null} */
    this.preview = null;
    /** @type {Schema["DatasetInfo"] | null} */
    this.dataset = null;
    /** @type {Problem | null} */
    this.problem = null;
  }

  get state() {
    const { settings, vary, values, drawn, runs } = this;
    return { ...settings, vary, values, drawn, runs: runs.length ? runs : undefined };
  }

  /** Every setting's value: the user's, or else the one that the API filled in. */
  get effective() {
    return { ...flatten(this.preview?.spec ?? this.dataset?.suggested ?? {}), ...this.settings };
  }

  get #usualComparison() {
    if (this.effective["training.optimizer"] === "exact") return "derived.degree";
    return (this.effective.task ?? "classification") === "classification"
      ? "loss"
      : "training.learning_rate";
  }

  /** What Compare varies, and its two values. @returns {[string, any[]]} */
  get comparison() {
    const path = this.vary ?? this.#usualComparison;
    if (this.values) return [path, this.values];
    const now = this.effective[path] ?? null;
    const both = ["cce", "mse"];
    const usual =
      path === "loss" && both.includes(now ?? "cce") ? both : [now, CONTRASTS[path](now)];
    return [path, usual];
  }

  /** @param {string} path @param {any} value */
  set(path, value) {
    for (const dependent of DEPENDENTS[path] ?? []) delete this.settings[dependent];
    if (path === "target" || path === "task") this.vary = this.values = undefined;
    this.settings[path] = value;
  }

  /** Ask the API to resolve the settings. A refusal is kept in `problem`. */
  async resolve() {
    try {
      if (this.dataset?.id !== this.settings.dataset) await this.#findDataset();
      this.preview = await json("/networks/preview", { body: nest(this.settings) });
      this.problem = null;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.problem = error;
    }
  }

  async #findDataset() {
    try {
      this.dataset = await json(`/datasets/${encodeURIComponent(this.settings.dataset)}`);
    } catch (error) {
      if (!this.drawn) throw error;
      this.dataset = await uploadSketch(this.drawn);
      this.settings.dataset = this.dataset.id;
    }
  }

  /** @param {boolean} compare @returns {Promise<Schema["RunState"][]>} */
  async submit(compare) {
    const base = nest(this.settings);
    if (!compare) return [await json("/runs", { body: base })];
    const [path, values] = this.comparison;
    /** @type {Schema["StudyState"]} */
    const study = await json("/studies", {
      body: { base, vary: { [path]: values }, choose: false },
    });
    return study.comparison?.members.map((member) => member.run) ?? [];
  }
}
