/** The lecture topics: a ready-made request, a few of its settings, and its findings. */

import { findingsCard } from "../draw/findings.js";
import { json, oneAtATime } from "../lib/api.js";
import { button, choice, field, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { remember } from "../lib/route.js";
import { outcomeView } from "./outcome.js";
import { setting } from "./settings.js";

const WORK = /^\/(studies|projections|runs)\/\w+$/;

/** @param {any} object @param {string} path */
const at = (object, path) => path.split(".").reduce((inner, key) => inner?.[key], object);

/** The topic's request, with those of its settings that were changed. @param {Schema["Topic"]} topic @param {Record<string, any>} state */
async function requestOf({ id, settings }, state) {
  const changes = Object.fromEntries(settings.map((path) => [path, state[path]]));
  return (await json(`/topics/${id}`, { body: { changes } })).request;
}

/** In a lesson, `keep` is given, and the topic is fixed. @param {(state: Record<string, any>) => void} [keep] */
export function topicsView(keep) {
  /** @type {Record<string, any>} */
  let state = {};
  /** @type {Schema["Topic"][]} */
  let topics = [];
  /** @type {Schema["DatasetInfo"][]} */
  let datasets = [];
  const [fields, about, stage, problem] = [
    h("div", { class: "fields" }),
    h("div"),
    h("div"),
    notice(),
  ];
  const topic = () => topics.find(({ id }) => id === state.topic) ?? topics[0];
  const store = () => (keep ?? ((now) => remember("topics", now)))(state);
  let signature = "";

  /** With what the API fills in, so that no box is empty. */
  const showSettings = oneAtATime(async () => {
    const chosen = topic();
    const request = await requestOf(chosen, state);
    const run = chosen.route === "runs" ? request : request.base;
    const spec = run && (await json("/networks/preview", { body: run }).catch(() => null))?.spec;
    const filled = {
      normalize: datasets.find(({ id }) => id === request.dataset)?.image ? "none" : "standard",
      components: 2,
      ...spec,
      base: spec,
    };
    const values = chosen.settings.map((path) => at(request, path) ?? at(filled, path));
    if (chosen !== topic()) return;
    const varied = Object.keys(request.vary ?? {}).map((path) => `base.${path}`);
    const controls = chosen.settings.map(
      (path, index) =>
        !varied.includes(path) &&
        setting(path, values[index], (value) => change(path, value), datasets, run?.dataset),
    );
    fill(fields, controls);
    signature = shape();
  });

  /** Controls are made anew only when others are needed, so that typing is not disturbed. */
  const shape = () =>
    JSON.stringify(
      [state.dataset, state["base.dataset"], Object.keys(state.vary ?? {}), state.kernel],
      (key, value) =>
        ["gamma", "coef0", "degree", "factor", "function"].includes(key) ? undefined : value,
    );

  /** @param {string} path @param {any} value */
  function change(path, value) {
    state[path] = value;
    if (path === "base.dataset") delete state["base.target"];
    store();
    if (shape() !== signature) showSettings();
    if (topic().route === "kernel-check") submit();
  }

  const submit = oneAtATime(async () => {
    const boxes = /** @type {HTMLInputElement[]} */ ([
      ...fields.querySelectorAll("input, textarea"),
    ]);
    if (!boxes.every((box) => box.reportValidity())) return;
    const [chosen, asked] = [topic(), state];
    start.disabled = true;
    const done = await problem.guard(async () => {
      const reply = await json(`/${chosen.route}`, { body: await requestOf(chosen, asked) });
      if (asked !== state) return; // another topic was opened meanwhile
      state.show = reply.id && `/${chosen.route}/${reply.id}`;
      fill(stage, state.show ? outcomeView(state.show).element : findingsCard(reply.findings));
      store();
    });
    if (!done && chosen.route === "kernel-check") fill(stage); // it judged something else
    start.disabled = false;
  });

  const start = button(t("Start"), submit, { class: "primary" });

  /** @param {Record<string, any>} given */
  async function open(given) {
    state = given;
    if (!topics.length)
      [topics, datasets] = await Promise.all(
        ["/topics", "/datasets?limit=1000"].map(async (path) => (await json(path)).items),
      );
    const titles = choice(topics.map(({ id, title }) => [id, title]));
    fill(
      about,
      !keep &&
        field(
          t("Topic"),
          titles("topic", topic().id, (id) => open({ topic: id })),
        ),
      !keep && h("p", {}, topic().description),
    );
    fill(fields);
    fill(problem.element);
    fill(stage, WORK.test(state.show) && outcomeView(state.show).element);
    start.hidden = topic().route === "kernel-check";
    store();
    await showSettings();
    if (state === given && start.hidden) await submit();
  }

  const side = h(
    "section",
    { class: "card settings stack", "aria-label": t("Settings") },
    about,
    fields,
    start,
    problem.element,
  );
  return { element: h("div", { class: keep ? "stack" : "lab" }, side, stage), open };
}
