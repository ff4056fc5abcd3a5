/** The parts of the editor: the lesson as a whole, and one step. */

import { VIEWS } from "../lessons/view.js";
import { button, check, checkField, choice, field, quiet } from "../lib/controls.js";
import { h, same } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { SETTINGS } from "../lib/names.js";
import { setup } from "../lib/setup.js";
import { short } from "../topics/state.js";
import { addExperiment, ownSeed } from "./draft.js";
import { datasetTitle, experimentForm, OWN_SEED, viewDialog } from "./experiment.js";
import { icon, line, problemsAt, prose, remover } from "./fields.js";
import { seedPath } from "./making.js";
import { questionAdder, questionCard } from "./question.js";
import { variableDialog, variableFields } from "./variables.js";

/** @typedef {import("./draft.js").Draft} Draft */

/** @param {Draft} draft @returns {[string, string][]} */
const experimentsOf = ({ lesson }) =>
  Object.entries(lesson.experiments ?? {}).map(([name, { spec }]) => {
    const steps = lesson.steps.flatMap((/** @type {State} */ step, /** @type {number} */ at) =>
      step.experiment === name ? [at + 1] : [],
    );
    return [
      name,
      `${t("Step {number}", { number: steps.join(", ") || "–" })}: ${datasetTitle(spec?.dataset)}`,
    ];
  });

/** @param {Draft} draft */
export function aboutPart(draft) {
  const variables = Object.entries(draft.lesson.variables ?? {}).map(([name, variable]) =>
    h(
      "div.bound",
      h("div.item", h("b", name), remover(draft, ["variables", name], t("Remove"))),
      variableFields(name, variable, () => draft.changed()),
      problemsAt(["variables", name]),
    ),
  );
  const projected = choice([[undefined, t("Nothing")], ...experimentsOf(draft)]);
  const languages = choice([
    ["de", "Deutsch"],
    ["en", "English"],
  ]);
  const switchTo = (/** @type {string} */ language) => Object.assign(draft, { language }).draw();
  return [
    h(
      "section.card.stack",
      prose(draft, ["guide"], t("Teacher's guide. Pupils never see it"), 4),
      field(
        t("On the projector, show everybody's result of"),
        projected("projector", draft.lesson.projector, (name) => draft.set(["projector"], name)),
      ),
      problemsAt(["projector"]),
      field(
        t("Language of the texts that you are editing"),
        languages("texts", draft.language, switchTo),
      ),
      h("p.hint", t("One language is enough. If a text has two, each pupil reads their own.")),
    ),
    h(
      "section.card.stack",
      h("h3", t("Random numbers")),
      variables,
      h(
        "div.buttons",
        button(`+ ${t("Random number")}`, () => variableDialog(draft, () => {})),
      ),
      problemsAt(["variables"]),
    ),
  ];
}

/** @param {Draft} draft @param {number} at @param {Schema["Topic"][]} topics */
function topicForm(draft, at, topics) {
  const [place, { start = {}, free }] = [["steps", at], draft.get(["steps", at])];
  const topic = topics.find(({ id }) => id === start.topic) ?? topics[0];
  const choose = (/** @type {string} */ id) => {
    draft.set([...place, "free"], undefined);
    draft.set([...place, "start"], { topic: id });
  };
  const [loose, seed] = [free ?? topic.settings, seedPath(topic)];
  const ticks = topic.settings.map((path) => {
    const toggle = (/** @type {boolean} */ on) =>
      draft.set(
        [...place, "free"],
        topic.settings.filter((each) => (each === path ? on : loose.includes(each))),
      );
    return checkField(
      SETTINGS[short(path)]?.label ?? path,
      check(path, loose.includes(path), toggle),
    );
  });
  const seeded = (/** @type {boolean} */ on) =>
    draft.set([...place, "start", seed], on ? ownSeed(draft.lesson) : undefined);
  return [
    field(
      t("Topic"),
      choice(topics.map(({ id, title }) => [id, title]))("topic", topic.id, choose),
    ),
    h("fieldset", h("legend", t("Pupils may change")), ticks),
    seed !== "" && checkField(OWN_SEED, check("own seed", /\{\{/.test(start[seed]), seeded)),
  ];
}

/** What pupils work with beside the text. @param {Draft} draft @param {number} at @param {Schema["Topic"][]} topics */
function stageCard(draft, at, topics) {
  const [place, { lesson }] = [["steps", at], draft];
  const { view, experiment: name, start = {} } = draft.get(place);
  const experiment = lesson.experiments?.[name];
  /** Whatever the step's questions are judged on. @returns {State[]} */
  const readings = () =>
    (draft.get([...place, "questions"]) ?? []).flatMap((/** @type {State} */ { goal, value }) => [
      goal ?? value ?? {},
      ...Object.values(value?.using ?? {}),
    ]);
  /** @param {string | undefined} next */
  function use(next) {
    for (const reading of next ? readings() : [])
      if (
        reading.experiment &&
        (reading.experiment === name || !(reading.experiment in lesson.experiments))
      )
        reading.experiment = next;
    draft.set([...place, "experiment"], next);
    draft.dropUnusedExperiments();
  }
  /** @param {string | undefined} next */
  function show(next) {
    const earlier = lesson.steps.find(
      (/** @type {State} */ each) => each.view === next,
    )?.experiment;
    const blank = next && setup.editor.blank[next];
    draft.set([...place, "view"], next);
    draft.set([...place, "free"], undefined);
    draft.set([...place, "start"], structuredClone(blank?.start));
    use(blank?.experiment && (earlier ?? addExperiment(lesson, structuredClone(blank.experiment))));
  }
  const views = choice([
    [undefined, t("Nothing: only text and questions")],
    ...Object.keys(VIEWS).map(
      (each) => /** @type {[string, string]} */ ([each, setup.editor.views[each] ?? each]),
    ),
  ]);
  const isShared = lesson.steps.some(
    (/** @type {State} */ each, /** @type {number} */ other) =>
      other !== at && each.experiment === name,
  );
  const several = experimentsOf(draft);
  /** Questions about the explorer's numbers follow them. @param {State} next */
  function restart(next) {
    for (const { softmax } of readings())
      if (softmax && same(softmax.logits, start.logits))
        Object.assign(softmax, { logits: next.logits, target: next.target });
    draft.set([...place, "start"], next);
  }
  const setUp = () => viewDialog(draft, view, experiment, start, restart);
  return h(
    "section.card.stack.staging",
    field(t("Pupils work with"), views("view", view, show)),
    problemsAt([...place, "experiment"]),
    experiment &&
      several.length > 1 &&
      field(t("Experiment"), choice(several)("experiment", name, use)),
    experiment &&
      isShared &&
      h(
        "div.item",
        h("span.hint", t("Other steps use this experiment too, and change with it.")),
        quiet(t("Make a copy for this step"), () =>
          use(addExperiment(lesson, structuredClone(experiment))),
        ),
      ),
    experiment && experimentForm(draft, name),
    view === "topics" && topicForm(draft, at, topics),
    view &&
      !["lab", "collection"].includes(view) &&
      h("div.buttons", button(t("Set how it starts"), setUp)),
    problemsAt([...place, "start"]),
  );
}

/** @param {Draft} draft @param {number} at @param {Schema["Topic"][]} topics @param {(part: number) => void} go */
export function stepPart(draft, at, topics, go) {
  const [place, count] = [["steps", at], draft.lesson.steps.length];
  const move = (/** @type {number} */ by) => () => {
    draft.move(place, by);
    go(at + by);
  };
  function remove() {
    go(Math.max(at - 1, 0));
    draft.set(place, undefined);
    draft.dropUnusedExperiments();
  }
  const head = h(
    "div.bar",
    h("h3", t("Step {number}", { number: at + 1 })),
    h(
      "div",
      icon(t("Move forward"), "←", move(-1), at === 0),
      icon(t("Move back"), "→", move(1), at === count - 1),
      icon(t("Delete this step"), "✕", remove, count === 1),
    ),
  );
  const text = h(
    "section.card.stack.telling",
    head,
    line(draft, [...place, "title"], t("Heading")),
    prose(draft, [...place, "text"], t("Text"), 4),
    problemsAt(place),
  );
  const questions = (draft.get([...place, "questions"]) ?? []).map(
    (/** @type {State} */ _, /** @type {number} */ position) => questionCard(draft, at, position),
  );
  return [
    h(
      "div.step",
      text,
      stageCard(draft, at, topics),
      h("div.stack.questions", questions, questionAdder(draft, at)),
    ),
  ];
}
