/** A draft on screen: a lesson file's data, which saves itself and knows its problems. */

import { json, oneAtATime, Problem } from "../lib/api.js";
import { language } from "../lib/i18n.js";

/** @typedef {(string | number)[]} Path */

const PAUSE = 600;

export class Draft {
  /** @param {Schema["Draft"]} stored @param {() => void} draw */
  constructor(stored, draw) {
    this.stored = stored;
    this.draw = draw;
    /** @type {State} */
    this.lesson = structuredClone(stored.lesson);
    /** Of the texts that are being edited. */
    this.language = language;
    /** Each state that was saved, for undoing. @type {string[]} */
    this.history = [JSON.stringify(this.lesson)];
    /** @type {Schema["DraftCheck"] | null} */
    this.check = null;
    /** Until the teacher asks for a check, only these fields show their problems. @type {Set<string> | null} */
    this.touched = new Set();
    /** Why it is not saved. @type {Problem | null} */
    this.trouble = null;
    this.timer = 0;
    this.save = oneAtATime(() => this.#store());
  }

  get path() {
    return `/drafts/${this.stored.id}`;
  }

  get isSaved() {
    return JSON.stringify(this.lesson) === JSON.stringify(this.stored.lesson);
  }

  get problems() {
    const { check, touched } = this;
    return (check?.problems ?? []).filter(({ field }) => touched?.has(field) ?? true);
  }

  /** @param {Path} path @returns {any} */
  get(path) {
    return path.reduce((node, key) => node?.[key], /** @type {any} */ (this.lesson));
  }

  /** Undefined takes the key away. @param {Path} path @param {any} value */
  set(path, value) {
    const holder = path.slice(0, -1).reduce((node, key) => (node[key] ??= {}), this.lesson);
    const key = path[path.length - 1];
    if (value !== undefined) holder[key] = value;
    else if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else delete holder[key];
    this.touched?.add(path.join("."));
    this.changed();
  }

  /** @param {Path} path @param {any} item */
  append(path, item) {
    this.set(path, [...(this.get(path) ?? []), item]);
  }

  /** Within its list. @param {Path} path @param {number} by */
  move(path, by) {
    const [items, at] = [this.get(path.slice(0, -1)), Number(path.at(-1))];
    items.splice(at + by, 0, ...items.splice(at, 1));
    this.changed();
  }

  changed() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save().then(() => this.examine(false)), PAUSE);
    this.draw();
  }

  undo() {
    if (JSON.stringify(this.lesson) === this.history.at(-1)) this.history.pop();
    this.lesson = JSON.parse(this.history.at(-1) ?? "{}");
    this.changed();
  }

  async #store() {
    if (this.isSaved) return;
    const sent = JSON.stringify(this.lesson);
    if (sent !== this.history.at(-1)) this.history.push(sent);
    try {
      const body = { lesson: JSON.parse(sent), version: this.stored.version };
      this.stored = { ...(await json(this.path, { method: "PUT", body })), lesson: body.lesson };
      this.trouble = null;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      this.trouble = error;
    }
    this.draw();
  }

  /** Ask for something that needs the draft as it is on screen. @param {string} part @param {State} body */
  async post(part, body = {}) {
    clearTimeout(this.timer);
    await this.save();
    if (this.trouble) throw this.trouble;
    return json(`${this.path}/${part}`, { body });
  }

  /** @param {boolean} rehearse */
  async examine(rehearse) {
    if (rehearse) this.touched = null;
    try {
      do {
        const asked = JSON.stringify(this.lesson);
        const check = await this.post(`check?wait=${Number(rehearse)}`, { rehearse });
        if (!rehearse && asked !== JSON.stringify(this.lesson)) return;
        this.check = check;
        this.draw();
      } while (this.check?.status === "running");
    } catch (error) {
      if (rehearse || !(error instanceof Problem)) throw error;
    }
  }

  /** A text in the language that is being edited. @param {any} text */
  say(text) {
    return String(
      text instanceof Object ? (text[this.language] ?? Object.values(text)[0]) : (text ?? ""),
    );
  }

  /** With each variable at its first value. @param {any} data @returns {any} */
  sample(data) {
    const text = JSON.stringify(data ?? {}).replace(/"(-?)\{\{(\w+)\}\}"/g, (_, sign, name) => {
      const { between, one_of } = this.lesson.variables?.[name] ?? {};
      return String((between ?? one_of ?? [1])[0] * (sign ? -1 : 1));
    });
    return JSON.parse(text);
  }

  /** Those that nothing refers to would still have to be right, and could not be seen. */
  dropUnusedExperiments() {
    const used = JSON.stringify(this.lesson.steps);
    for (const name of Object.keys(this.lesson.experiments ?? {})) {
      if (used.includes(`"experiment":"${name}"`)) continue;
      if (this.lesson.projector === name) delete this.lesson.projector;
      this.set(["experiments", name], undefined);
    }
  }
}

/** "q1", "q2", …: the first that is free. @param {string} stem @param {string[]} taken */
export function freeName(stem, taken) {
  let number = 1;
  while (taken.includes(stem + number)) number++;
  return stem + number;
}

/** What stands for a seed of each pupil's own. @param {State} lesson */
export function ownSeed(lesson) {
  lesson.variables = { seed: { between: [1, 999] }, ...lesson.variables };
  return "{{seed}}";
}

/** @param {State} lesson @param {State} experiment @returns {string} Its name. */
export function addExperiment(lesson, experiment) {
  const name = freeName("experiment-", Object.keys(lesson.experiments ?? {}));
  lesson.experiments = { ...lesson.experiments, [name]: experiment };
  return name;
}
