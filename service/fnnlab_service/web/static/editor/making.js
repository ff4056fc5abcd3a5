/** "Make this a lesson": the experiment on screen becomes a step of a draft. */

import { every, findRuns, json } from "../lib/api.js";
import { checkField, field, formDialog } from "../lib/controls.js";
import { h, same } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { SETTINGS, settingText } from "../lib/names.js";
import { address, current, flatten, lastAddress, nest } from "../lib/route.js";
import { short, TopicExperiment } from "../topics/state.js";
import { addExperiment, ownSeed } from "./draft.js";
import { OWN_SEED, settingsIn, withoutResults } from "./experiment.js";

/** @typedef {import("../experiment/state.js").Experiment} Experiment */
/** @typedef {{paths: string[], first: string[], hasSeed: boolean, step: (lesson: State, free: string[], seed?: string) => State}} Offer */

/** @param {Schema["Topic"]} topic */
export const seedPath = ({ route }) => Object({ studies: "base.seed", runs: "seed" })[route] ?? "";

/** @param {TopicExperiment} experiment @param {Schema["Topic"]} topic @returns {Offer} */
const ofTopic = (experiment, topic) => ({
  paths: topic.settings,
  first: topic.settings,
  hasSeed: seedPath(topic) !== "",
  step(_lesson, free, seed) {
    const start = { ...withoutResults(experiment.state), ...(seed && { [seedPath(topic)]: seed }) };
    return { title: topic.title, view: "topics", start, free };
  },
});

/** @param {Experiment} experiment @returns {Promise<Offer>} */
async function ofLab(experiment) {
  const [left, right] = (await findRuns(experiment.runs)).map(({ spec }) => flatten(spec));
  const vary = right && Object.fromEntries([experiment.comparison]);
  // A comparison may have chosen settings of its own, such as the optimiser for two losses.
  const chosen = Object.entries(right && !experiment.outdated ? left : {}).filter(
    ([path, value]) =>
      path.startsWith("training") &&
      same(value, right[path]) &&
      !same(value, experiment.effective[path]),
  );
  const settings = { ...experiment.settings, ...Object.fromEntries(chosen) };
  const paths = settingsIn(experiment).filter((path) => !(path in Object(vary)));
  const first = paths.filter((path) => SETTINGS[path].is_main || path === "training.epochs");
  const ticked = first.filter((path) => path !== "seed");
  return {
    paths,
    first: ticked,
    hasSeed: !("seed" in Object(vary)),
    step(lesson, free, seed) {
      const spec = nest({ ...settings, ...(seed && { seed }) });
      const locked = first.filter((path) => !free.includes(path));
      return {
        title: "",
        view: "lab",
        experiment: addExperiment(lesson, { spec, vary, free, locked }),
      };
    },
  };
}

/** @param {Experiment} experiment */
export async function makingDialog(experiment) {
  const isTopic = experiment instanceof TopicExperiment;
  const offer =
    isTopic && experiment.topic ? ofTopic(experiment, experiment.topic) : await ofLab(experiment);
  /** @type {Schema["DraftInfo"][]} */
  const drafts = (await every("/drafts")).filter(({ corrects }) => !corrects);
  const datasets = experiment.dataset ? [experiment.dataset] : [];
  const tick = (/** @type {string} */ path) =>
    checkField(
      settingText(short(path), experiment.effective[short(path)], datasets),
      h("input", { type: "checkbox", name: path, checked: isTopic }),
    );
  const others = offer.paths.filter((path) => !offer.first.includes(path));
  const open = current(lastAddress("editor")).state.draft;
  const places = [
    h("option", { value: "" }, t("A new lesson")),
    ...drafts.map(({ id, title }) =>
      h("option", { value: id, selected: id === open }, t("The draft “{title}”", { title })),
    ),
  ];
  const fields = [
    h("p", t("This experiment becomes a step, to which you then add text and questions.")),
    h("fieldset.ticks", h("legend", t("Pupils may change")), offer.first.map(tick)),
    others.length > 0 && h("details", h("summary", t("More settings")), others.map(tick)),
    offer.hasSeed &&
      checkField(OWN_SEED, h("input", { type: "checkbox", name: "own seed", checked: !isTopic })),
    drafts.length > 0 && field(t("Add it to"), h("select", { name: "into" }, places)),
  ];
  formDialog(t("Make this a lesson"), fields, async (values) => {
    const path = values.into && `/drafts/${values.into}`;
    const { lesson, version } = path ? await json(path) : { lesson: { title: "" }, version: 0 };
    const free = offer.paths.filter(
      (each) => each in values && !("own seed" in values && short(each) === "seed"),
    );
    const step = offer.step(lesson, free, "own seed" in values ? ownSeed(lesson) : undefined);
    const isBlank = (/** @type {State} */ each) => same(each, { title: "" });
    lesson.steps = [
      ...(lesson.steps ?? []).filter((/** @type {State} */ each) => !isBlank(each)),
      step,
    ];
    const options = path
      ? { method: "PUT", body: { lesson, version } }
      : { body: { lesson }, once: true };
    const { id } = await json(path || "/drafts", options);
    location.hash = address("editor", { draft: id, step: lesson.steps.length });
  });
}
