/** The lecture topics: a ready-made request, a few of its settings, and its findings. */

import { fold } from "../experiment/form.js";
import { lessonButton, shareDialog } from "../experiment/tables.js";
import { experimentView } from "../experiment/view.js";
import { historyDialog } from "../lab/history.js";
import { uploadDialog } from "../lab/upload.js";
import { every } from "../lib/api.js";
import { button, choice, field, quiet } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { SETTINGS } from "../lib/names.js";
import { address, remember } from "../lib/route.js";
import { kernelBuilder, matrixBox } from "./kernel.js";
import { seriesFields } from "./series.js";
import { short, TopicExperiment } from "./state.js";

/** In a lesson, `keep` is given, and the topic is fixed. @param {(state: State) => void} [keep] */
export function topicsView(keep) {
  /** @type {Schema["Topic"][]} */
  let topics = [];
  /** @type {TopicExperiment} */
  let experiment;
  /** The lesson's step. @type {{start?: State, free?: string[]}} */
  let given = {};
  const view = experimentView(layout, keep ?? ((state) => remember("topics", state)), {
    inLesson: Boolean(keep),
    forget: () => open({ topic: experiment.topic?.id }),
  });

  /** @type {Parameters<typeof experimentView>[0]} */
  function layout(setting, problem) {
    const { topic, effective, settings, isLive } = experiment;
    const [free, locked] = [topic?.settings, topic?.locked].map((list) => list?.map(short) ?? []);
    const upload = () => uploadDialog(({ id }) => view.set("dataset", id));
    const control = (/** @type {string} */ path) => {
      const [value, set] = [effective[path], (/** @type {any} */ next) => view.set(path, next)];
      if (path === "features" || path in Object(effective.vary)) return [];
      if (path === "vary") return seriesFields(value ?? {}, set);
      if (path === "gram") return field(SETTINGS.gram.label, matrixBox(path, value, set));
      if (isLive) return kernelBuilder(path, value ?? {}, set);
      const own = path === "dataset" && !keep && !locked.includes(path);
      return [
        setting(path, locked.includes(path)),
        own && h("div.buttons", button(t("Upload"), upload)),
      ].flat();
    };
    /** A lesson may hold some of the topic's settings fast. @param {string} path @param {Child} made */
    const held = (path, made) =>
      (given.free?.map(short).includes(path) ?? true)
        ? made
        : h("fieldset.held", { disabled: true }, made);
    const fields = [...new Set([...locked, ...free])].flatMap((path) => held(path, control(path)));
    const titles = choice(topics.map(({ id, title }) => [id, title]));
    const show = (/** @type {string=} */ id) => open({ topic: id });
    const inLab = (/** @type {State} */ state) => location.assign(address("lab", state));
    return [
      !keep && field(t("Topic"), titles("topic", topic?.id, show)),
      !keep && topic && h("p", h("b", t("In the example:")), " ", topic.description),
      h("div.fields", fields),
      free.includes("features") &&
        fold(SETTINGS.features.label, held("features", setting("features"))),
      topic && !isLive && h("div.stack", view.starter(t("Start"), false)),
      problem,
      h(
        "div.buttons",
        !keep && button(t("My runs"), () => historyDialog(inLab)),
        !keep && button(t("Share"), () => shareDialog("topics", experiment)),
        !keep && topic && lessonButton(experiment),
        Object.keys(settings).length > 0 &&
          quiet(t("Reset to the example"), () => open({ ...given.start, topic: topic?.id, given })),
      ),
    ];
  }

  /** @param {State} state */
  async function open({ given: step = {}, ...state }) {
    given = step;
    if (!topics.length) topics = await every("/topics");
    const found = topics.find(({ id }) => id === state.topic);
    const more = Object.keys(step.start ?? {}).filter((path) => path.endsWith("seed"));
    const topic = found && { ...found, settings: [...new Set([...found.settings, ...more])] };
    experiment = new TopicExperiment(topic ?? (state.show ? undefined : topics[0]), state);
    await view.open(experiment);
  }
  return { element: view.element, open };
}
