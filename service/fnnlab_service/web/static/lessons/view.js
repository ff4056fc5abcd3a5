/** A pupil's assignments, and one of them step by step. A teacher sees a sample, with solutions. */

import { handView } from "../hand/view.js";
import { every, json, send } from "../lib/api.js";
import { button, notice, stepper } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address, remember } from "../lib/route.js";
import { storage } from "../lib/storage.js";
import { softmaxView } from "../softmax/view.js";
import { stepsView } from "../steps/view.js";
import { topicsView } from "../topics/view.js";
import { presetLab } from "./lab.js";
import { assignmentList, downloadButton, termsText } from "./listing.js";
import { pointsText, questionForm, rich, unsaved } from "./question.js";

/** @typedef {{element: HTMLElement, changed: (state: State) => void}} Stage */

/** A view that is loaded when a step needs it. @param {(keep: Stage["changed"]) => Promise<import("../main.js").View>} load */
const later = (load) => (/** @type {Stage["changed"]} */ keep) => {
  const element = h("div");
  const open = async (/** @type {State} */ state) => {
    const view = await load(keep);
    fill(element, view.element);
    view.open(state);
  };
  return { element, open };
};

export const VIEWS = {
  lab: presetLab,
  hand: handView,
  softmax: softmaxView,
  steps: stepsView,
  topics: topicsView,
  collection: later(async () => (await import("../pictures/collections.js")).collectionsView(true)),
  game: later(async (keep) => (await import("../bandits/game.js")).gameView(keep)),
  bandits: later(async (keep) => (await import("../bandits/policies.js")).policiesView(keep, true)),
};

const ATTEMPTS = t(
  "Each new answer that you check uses an attempt. If you leave one unchecked, it is checked when the assignment closes.",
);

/** @param {Schema["Caller"]} me */
export function lessonsView(me) {
  const [page, problem] = [h("div.stack"), notice()];
  /** Steps with the same experiment share it, and so its runs. @type {Map<string, Stage>} */
  const stages = new Map();
  let opened = 0;

  /** @param {Schema["Sheet"]} sheet @param {number} position @param {Stage["changed"]} changed */
  function stage({ id, steps, questions }, position, changed) {
    const { view, experiment, start, runs, free } = steps[position];
    if (!view) return null;
    const key = `work:${JSON.stringify([id, view, experiment, start, ...(free ?? [])])}`;
    const kept = JSON.parse(storage().getItem(key) ?? "{}");
    const known = view !== "hand" && stages.get(key);
    if (known) {
      known.changed = changed;
      changed(kept);
      return known.element;
    }
    const fresh = { element: h("div.stage"), changed };
    const made = VIEWS[view]((state) => {
      storage().setItem(key, JSON.stringify(state));
      fresh.changed(state);
    }, experiment);
    const layers = questions.find((each) => each.step === position && each.by_hand)?.answer;
    made.open({
      ...start,
      ...kept,
      ...(view === "lab" && { runs }),
      ...(view === "topics" && { given: { start, free } }),
      ...Object(layers && { layers }),
    });
    stages.set(key, fresh);
    fill(fresh.element, made.element);
    return fresh.element;
  }

  /** @param {Schema["Sheet"]} sheet @param {number} position @param {number} [seat] Whose variant of a draft it is. */
  function worksheet(sheet, position, seat) {
    const [path, step] = [`/assignments/${sheet.id}`, sheet.steps[position]];
    const answerable = me.role === "seat" && sheet.state === "open";
    const link = (/** @type {number} */ at, of = seat) =>
      address("lessons", { [seat ? "draft" : "assignment"]: sheet.id, seat: of, step: at + 1 });
    const of = (/** @type {number} */ at) => sheet.questions.filter((each) => each.step === at);
    const isDone = (/** @type {number} */ at) =>
      of(at).length > 0 &&
      of(at).every((each) => (each.kind === "text" ? each.answer : each.correct));
    const terms = seat
      ? [t("Preview with solutions. Try your answers: nothing is saved.")]
      : [
          termsText(sheet),
          me.preview && t("Preview: nothing counts, and no grade is sent."),
          !answerable && pointsText(sheet.points, sheet.most_points),
          sheet.grade && `${t("Grade")} ${sheet.grade}`,
        ];
    const links = sheet.steps.map(({ title }, at) => {
      const about = { href: link(at), title, "aria-current": at === position && "step" };
      return h("a", about, at + 1, isDone(at) && " ✓");
    });
    const heading = h(
      "header.card.bar",
      h("div", h("h2", sheet.title), h("span.hint", terms.filter(Boolean).join(" · "))),
      h("nav", { "aria-label": t("Steps") }, links),
      seat &&
        stepper("seat", t("Seat"), seat, [1, 1000], (next) =>
          location.assign(link(position, next)),
        ),
      seat &&
        h(
          "a",
          { href: address("editor", { draft: sheet.id, step: position + 1 }) },
          t("Back to the editor"),
        ),
      me.class_id && downloadButton(t("My report"), `${path}/papers.html`, problem, "report.html"),
      me.class_id && !me.only_assignment && h("a", { href: "#/lessons?all=1" }, t("All lessons")),
    );
    if (!step) return [heading];
    if (answerable)
      problem.guard(() => send(`${path}/position`, { method: "PUT", body: { step: position } }));
    const forms = of(position).map((question) => {
      const trial = seat ? `/drafts/${sheet.id}/preview/${question.id}?seat=${seat}` : "";
      return questionForm(question, answerable || seat ? sheet : null, trial);
    });
    const tellForms = (/** @type {State} */ state) => {
      for (const form of forms) form.follow(state);
    };
    const next = sheet.steps[position + 1];
    const jump = (/** @type {string} */ label, /** @type {string} */ to) =>
      button(label, () => page.querySelector(to)?.scrollIntoView());
    const asked = h(
      "div.stack",
      forms.map((form) => form.element),
      answerable && of(position).some((each) => each.kind !== "text") && h("p.hint", ATTEMPTS),
      next && h("a.card.onward", { href: link(position + 1) }, t("Next: {title}", next)),
    );
    const jumps = h("div.jumps", jump(t("Experiment"), ".stage"), jump(t("Question"), ".question"));
    const text = h("section.card", h("h2", `${position + 1}. ${step.title}`), rich(step.text));
    const work = [text, stage(sheet, position, tellForms), asked, forms.length > 0 && jumps];
    return [heading, step.view ? h("div.lesson", work) : h("div.lesson.plain", text, asked)];
  }

  /** @param {State} state */
  async function content({ assignment, step, all, draft, seat = 1 }) {
    if (draft) {
      const sample = await json(
        `/drafts/${encodeURIComponent(draft)}/preview?seat=${Number(seat)}`,
      );
      return worksheet(sample, sample.steps[step - 1] ? step - 1 : 0, Number(seat));
    }
    let id = assignment;
    if (!id) {
      /** @type {Schema["Assignment"][]} */
      const given = me.class_id ? await every(`/classes/${me.class_id}/assignments`) : [];
      const open = given.filter((each) => each.state === "open");
      if (all || open.length !== 1)
        return [assignmentList(given, (each) => address("lessons", { assignment: each.id }))];
      id = open[0].id;
    }
    await Promise.allSettled(unsaved);
    /** @type {Schema["Sheet"]} */
    const sheet = await json(`/assignments/${encodeURIComponent(id)}`);
    return worksheet(sheet, sheet.steps[step - 1] ? step - 1 : sheet.step);
  }

  /** @param {State} state */
  async function open(state) {
    const turn = ++opened;
    const shown = await problem.guard(async () => {
      const made = await content(state);
      if (turn !== opened) return;
      fill(page, made);
      scrollTo(0, 0);
    });
    if (turn !== opened) return;
    remember("lessons", shown ? state : {});
    if (!shown) fill(page);
  }

  return { element: h("div", problem.element, page), open };
}
