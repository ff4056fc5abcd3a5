/** A topic as an experiment: the service's example, with the user's changes. */

import { findingsCard } from "../draw/findings.js";
import { Experiment } from "../experiment/state.js";
import { json } from "../lib/api.js";
import { flatten } from "../lib/route.js";
import { outcomeView } from "./outcome.js";

/** A study has the settings of its runs under "base". @param {string} path */
export const short = (path) => path.replace(/^base\./, "");

export class TopicExperiment extends Experiment {
  /** @param {Schema["Topic"] | undefined} topic Without one, there is only a result. @param {State} state */
  constructor(topic, { show, was, ...state }) {
    super({ was });
    this.topic = topic;
    for (const path of topic?.settings ?? [])
      if (path in state) this.settings[short(path)] = state[path];
    /** @type {string | undefined} */
    this.show = /^\/(studies|projections|runs)\/\w+$/.test(show) ? show : undefined;
    this.isLive = topic?.route === "kernel-check";
    /** As in the request that the API has made of the changes. @type {State} */
    this.asked = {};
    /** @type {Schema["Findings"] | null} */
    this.findings = null;
    this.order = /** @type {any} */ (topic?.request.base)?.features ?? [];
  }

  get changes() {
    const paths = this.topic?.settings ?? [];
    return Object.fromEntries(paths.map((path) => [path, this.settings[short(path)]]));
  }

  get state() {
    const { topic, changes, show, outdated } = this;
    return { topic: topic?.id, ...changes, show, was: show && outdated };
  }

  get effective() {
    return { ...super.effective, ...this.asked, ...this.settings };
  }

  /** @returns {Promise<[string, any]>} */
  async request() {
    /** @type {Schema["Topic"]} */
    const { route, request, filled_in } = await json(`/topics/${this.topic?.id}`, {
      body: { changes: this.changes },
    });
    this.asked = { ...flatten(filled_in), ...flatten(request.base ?? request), ...request };
    return [`/${route}`, request];
  }

  async resolve() {
    if (!this.topic) return;
    const [route, body] = await this.request();
    this.findings = null;
    if (this.isLive) this.findings = (await json(route, { body })).findings;
    else await this.findDataset(this.asked.dataset);
    if (route === "/runs" || route === "/studies")
      this.preview = await json("/networks/preview", { body: body.base ?? body });
  }

  /** @param {string} path */
  adopt(path) {
    this.show = path;
  }

  async result() {
    if (this.findings) return { element: findingsCard(this.findings) };
    // It may have been deleted, or be somebody else's.
    if (this.show && !(await json(this.show).catch(() => null))) this.show = undefined;
    return this.show ? outcomeView(this.show) : null;
  }
}
