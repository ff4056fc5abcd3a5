/** One question in the editor. */

import { button, field, quiet } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { freeName } from "./draft.js";
import { amount, icon, nameOf, problemsAt, prose, remover, textArea } from "./fields.js";
import { rightGoal, rightNumber, rightOptions } from "./right.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Path} Path */

/** @type {Record<string, [string, string]>} */
const KINDS = {
  number: [t("Number"), t("Read off the results, or worked out")],
  single: [t("Single choice"), t("One answer is chosen")],
  multiple: [t("Multiple choice"), t("Several answers are ticked")],
  goal: [t("Goal"), t("Change settings until a result is reached")],
  text: [t("Free text"), t("You mark it")],
};

/** @param {State} question */
function kindOf({ kind, multiple, options = [] }) {
  const several = multiple ?? options.filter((/** @type {State} */ each) => each.right).length > 1;
  return kind === "choice" ? (several ? "multiple" : "single") : kind;
}

/** 2b: the step, and the question's place in it. @param {number} step @param {number} at */
export const questionLabel = (step, at) => `${step + 1}${String.fromCharCode(97 + at)}`;

/** Hints for particular wrong answers. @param {Draft} draft @param {Path} path */
function particularHints(draft, path) {
  const { kind, options = [], mistakes = [], percent } = draft.get(path);
  const ofOptions = options.map(
    (/** @type {State} */ { right, text }, /** @type {number} */ at) => {
      const label = t("Hint for “{answer}”", { answer: draft.say(text).slice(0, 40) });
      return !right && field(label, textArea(draft, [...path, "options", at, "hint"]));
    },
  );
  const ofMistakes = mistakes.map((/** @type {State} */ mistake, /** @type {number} */ at) => {
    const place = [...path, "mistakes", at];
    const match =
      "times" in mistake
        ? amount(draft, [...place, "times"], t("If it is the right answer times"))
        : amount(draft, [...place, "equals"], t("If the answer is"), { percent });
    const hint = field(t("Hint"), textArea(draft, [...place, "hint"]));
    return h("div.mistake", match, hint, remover(draft, place, t("Remove")), problemsAt(place));
  });
  const add = (/** @type {string} */ label, /** @type {State} */ match) =>
    quiet(`+ ${label}`, () => draft.append([...path, "mistakes"], { ...match, hint: "" }));
  const more = h(
    "div.buttons",
    add(t("Hint for one wrong number"), { equals: 0 }),
    add(t("Hint for a wrong factor or sign"), { times: -1 }),
  );
  return [...ofOptions, ...ofMistakes, kind === "number" && more];
}

/** @param {Draft} draft @param {number} step @param {number} at */
export function questionCard(draft, step, at) {
  const path = ["steps", step, "questions", at];
  const [question, count] = [draft.get(path), draft.get(path.slice(0, -1)).length];
  const kind = kindOf(question);
  const head = h(
    "div.bar",
    h("h3", `${questionLabel(step, at)} · ${KINDS[kind]?.[0] ?? kind}`),
    h("div.points", amount(draft, [...path, "points"], t("Points"), { usual: 1 })),
    h(
      "div",
      icon(t("Move up"), "↑", () => draft.move(path, -1), at === 0),
      icon(t("Move down"), "↓", () => draft.move(path, 1), at === count - 1),
      remover(draft, path, t("Delete this question")),
    ),
  );
  const help = h(
    "details",
    { name: nameOf(path) },
    h("summary", kind === "text" ? t("Model answer") : t("Hints and solution")),
    h(
      "div.stack",
      kind !== "text" && prose(draft, [...path, "hint"], t("Hint after a wrong answer"), 1),
      particularHints(draft, path),
      prose(draft, [...path, "solution"], t("Solution, which pupils see once you release it"), 1),
    ),
  );
  return h(
    "section.card.stack.query",
    { "aria-label": t("Question {label}", { label: questionLabel(step, at) }) },
    head,
    prose(draft, [...path, "prompt"], t("Question")),
    kind === "number" && rightNumber(draft, path),
    question.kind === "choice" && rightOptions(draft, path, kind === "multiple"),
    kind === "goal" && rightGoal(draft, path),
    problemsAt(path),
    help,
  );
}

/** @param {Draft} draft @param {number} step */
export function questionAdder(draft, step) {
  const { experiment } = draft.get(["steps", step]);
  /** @param {string} kind */
  function add(kind) {
    const taken = JSON.stringify([draft.lesson.steps, draft.history]).match(/\bq\d+\b/g) ?? [];
    const options = [{ text: "" }, { text: "" }, { text: "" }];
    const own = {
      single: { kind: "choice", multiple: false, options },
      multiple: { kind: "choice", multiple: true, options },
      goal: { goal: { experiment, reach: {}, example: {} } },
    }[kind];
    const place = ["steps", step, "questions"];
    draft.append(place, { id: freeName("q", taken), kind, prompt: "", ...own });
    document
      .getElementsByName(nameOf([...place, draft.get(place).length - 1, "prompt"]))[0]
      ?.focus();
  }
  const buttons = Object.entries(KINDS).map(([kind, [label, about]]) => {
    const lacksExperiment = kind === "goal" && !experiment;
    const made = button(label, () => add(kind), { name: `add ${kind}`, disabled: lacksExperiment });
    made.append(h("span.hint", lacksExperiment ? t("Needs an experiment") : about));
    return made;
  });
  return h("section.card.stack.adding", h("h3", t("Add a question")), h("div.kinds", buttons));
}
