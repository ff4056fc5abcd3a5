/** Following one run: its metrics and heatmaps, as they arrive. */

import { bytes, json, onScreen, Problem, pause } from "../lib/api.js";
import { PARTS } from "../lib/names.js";
import { readHeatmap, unpack, unzip } from "../lib/tensors.js";

const REST_MS = 200;

export class Feed {
  /** @param {Schema["RunState"]} run @param {() => void} changed */
  constructor(run, changed) {
    this.run = run;
    this.path = `/runs/${run.id}`;
    this.changed = changed;
    /** By part and score, a value for each epoch. @type {Record<string, Record<string, number[]>>} */
    this.scores = {};
    /** @type {number[][]} */
    this.gradientNorms = [];
    /** @type {number[]} */
    this.deadShare = [];
    /** @type {Map<number, Heatmap>} */
    this.heatmaps = new Map();
    /** @type {Schema["PointsReply"] | null} */
    this.points = null;
    /** By epoch. @type {Map<number, Schema["Confusion"][]>} */
    this.confusions = new Map();
    this.trouble = "";
    this.complete = false;
    this.stopped = false;
  }

  get epochs() {
    return this.deadShare.length;
  }

  get firstPerfect() {
    const found = this.scores.train?.accuracy?.indexOf(1) ?? -1;
    return found < 0 ? null : found;
  }

  /** The latest heatmap at or before an epoch. @param {number} epoch */
  heatmapAt(epoch) {
    return this.heatmaps.get(
      Math.max(...[...this.heatmaps.keys()].filter((each) => each <= epoch)),
    );
  }

  /** @param {Element} element Where it is shown. */
  async follow(element) {
    try {
      const points = json(`${this.path}/points`).then((reply) => {
        this.points = reply;
      });
      await Promise.all([points, this.#poll(element)]);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.trouble = error.message;
    }
    this.complete = true;
    this.changed();
  }

  /** @param {Element} element */
  async #poll(element) {
    while (await onScreen(element, () => this.stopped)) {
      const wait = this.run.status === "queued" || this.run.paused ? 1 : 5; // its place can change
      /** @type {Schema["MetricsReply"]} */
      const metrics = await json(`${this.path}/metrics?after=${this.epochs - 1}&wait=${wait}`);
      const [run] = await Promise.all([
        json(this.path),
        metrics.epoch.length && this.#fetchHeatmaps(metrics),
      ]);
      this.run = run;
      this.#append(metrics);
      if (!["queued", "running"].includes(metrics.status)) return this.#fetchHeatmaps(metrics);
      this.changed();
      await pause(REST_MS);
    }
  }

  /** @param {Schema["MetricsReply"]} metrics */
  #append(metrics) {
    for (const part of PARTS.filter((name) => metrics[name]).reverse()) {
      this.scores[part] ??= {};
      for (const [name, values] of Object.entries(metrics[part] ?? {})) {
        this.scores[part][name] = (this.scores[part][name] ?? []).concat(values);
      }
    }
    this.gradientNorms = metrics.gradient_norms.map((norms, layer) =>
      (this.gradientNorms[layer] ?? []).concat(norms),
    );
    this.deadShare = this.deadShare.concat(metrics.dead_share);
  }

  /** Up to the latest epoch of these metrics. @param {Schema["MetricsReply"]} metrics */
  async #fetchHeatmaps(metrics) {
    const latest = metrics.epoch.at(-1) ?? this.epochs - 1;
    while (this.#newest < latest && !this.stopped) {
      const file = await bytes(`${this.path}/heatmaps.bin?after=${this.#newest}&gzip=true`);
      const bundle = await Promise.all(Object.values(unpack(file)).map(({ data }) => unzip(data)));
      for (const heatmap of bundle.map(readHeatmap)) {
        this.heatmaps.set(heatmap.epoch, heatmap);
        this.#newest = Math.max(this.#newest, heatmap.epoch);
      }
      if (!bundle.length) return;
    }
  }

  #newest = -1;

  /** The reply holds the other frames too, if they are quick to score. @param {number} epoch */
  async confusionAt(epoch) {
    if (!this.confusions.has(epoch))
      for (const each of (await json(`${this.path}/confusion?epoch=${epoch}`)).frames)
        this.confusions.set(each.epoch, each.parts);
    return this.confusions.get(epoch) ?? [];
  }

  /** Get the heatmap of an epoch that has no frame. A worker replays the run for it. @param {number} epoch */
  async replay(epoch) {
    if (this.heatmaps.has(epoch) || !(epoch in this.deadShare)) return;
    try {
      this.heatmaps.set(epoch, readHeatmap(await bytes(`${this.path}/heatmaps/${epoch}.bin`)));
    } catch (error) {
      // An earlier engine's run cannot be replayed, and shows its own frames.
      if (!(error instanceof Problem && error.field === "epoch")) throw error;
    }
    this.changed();
  }
}
