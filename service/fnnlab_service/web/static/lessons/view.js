/** A pupil's assignments, and one of them step by step. A teacher sees a sample, with solutions. */

import { handView } from "../hand/view.js";
import { json, send } from "../lib/api.js";
import { notice } from "../lib/controls.js";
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

const VIEWS = {
  lab: presetLab,
  hand: handView,
  softmax: softmaxView,
  steps: stepsView,
  topics: topicsView,
};

/** @param {Schema["Caller"]} me */
export function lessonsView(me) {
  const [page, problem] = [h("div", { class: "stack" }), notice()];
  /** Steps with the same experiment share it, and so its runs. @type {Map<string, HTMLElement>} */
  const stages = new Map();
  let opened = 0;

  /** @param {string} assignment @param {Schema["LessonStep"]} step @param {Schema["QuestionState"][]} questions @param {(layers: unknown) => void} offerLayers */
  function stage(assignment, { view, experiment, start }, questions, offerLayers) {
    if (!view) return null;
    const key = `work:${JSON.stringify([assignment, view, experiment, start])}`;
    if (view === "hand" || !stages.has(key)) {
      const made = VIEWS[view]((state) => {
        storage().setItem(key, JSON.stringify(state));
        if (view === "hand") offerLayers(state.layers);
      }, experiment);
      const layers = questions.find((each) => each.by_hand)?.answer;
      made.open({
        ...start,
        ...JSON.parse(storage().getItem(key) ?? "{}"),
        ...(layers ? { layers } : {}),
      });
      stages.set(key, h("div", { class: "stage" }, made.element));
    }
    return stages.get(key);
  }

  /** @param {Schema["Sheet"]} sheet @param {number} position */
  function worksheet(sheet, position) {
    const [path, step] = [`/assignments/${sheet.id}`, sheet.steps[position]];
    const answerable = me.role === "seat" && sheet.state === "open";
    const link = (/** @type {number} */ at) =>
      address("lessons", { assignment: sheet.id, step: at + 1 });
    const of = (/** @type {number} */ at) => sheet.questions.filter((each) => each.step === at);
    const isDone = (/** @type {number} */ at) =>
      of(at).length > 0 &&
      of(at).every((each) => (each.kind === "text" ? each.answer : each.correct));
    const heading = h(
      "header",
      { class: "card bar" },
      h(
        "div",
        {},
        h("h2", {}, sheet.title),
        h(
          "span",
          { class: "hint" },
          termsText(sheet),
          !answerable && ` · ${pointsText(sheet.points, sheet.most_points)}`,
        ),
      ),
      h(
        "nav",
        { "aria-label": t("Steps") },
        sheet.steps.map(({ title }, at) =>
          h(
            "a",
            { href: link(at), title, "aria-current": at === position && "step" },
            at + 1,
            isDone(at) && " ✓",
          ),
        ),
      ),
      me.class_id && downloadButton(t("My report"), `${path}/papers.html`, "report.html", problem),
      me.class_id && h("a", { href: "#/lessons?all=1" }, t("All lessons")),
    );
    if (!step) return [heading];
    if (answerable)
      problem.guard(() => send(`${path}/position`, { method: "PUT", body: { step: position } }));
    const forms = of(position).map((question) => questionForm(question, answerable ? sheet : null));
    const offerLayers = (/** @type {unknown} */ layers) => {
      for (const [at, question] of of(position).entries())
        if (question.by_hand) forms[at].change(layers);
    };
    const next = sheet.steps[position + 1];
    return [
      heading,
      h(
        "div",
        { class: step.view ? "lesson" : "lesson plain" },
        h(
          "section",
          { class: "card" },
          h("h2", {}, `${position + 1}. ${step.title}`),
          rich(step.text),
        ),
        stage(sheet.id, step, of(position), offerLayers),
        h(
          "div",
          { class: "stack" },
          forms.map((form) => form.element),
          next &&
            h(
              "a",
              { class: "card onward", href: link(position + 1) },
              t("Next: {title}", { title: next.title }),
            ),
        ),
      ),
    ];
  }

  /** @param {Record<string, any>} state */
  async function content({ assignment, step, all }) {
    let id = assignment;
    if (!id) {
      /** @type {Schema["Assignment"][]} */
      const every = me.class_id
        ? (await json(`/classes/${me.class_id}/assignments?limit=1000`)).items
        : [];
      const open = every.filter((each) => each.state === "open");
      if (all || open.length !== 1)
        return [assignmentList(every, (each) => address("lessons", { assignment: each.id }))];
      id = open[0].id;
    }
    await Promise.allSettled(unsaved);
    /** @type {Schema["Sheet"]} */
    const sheet = await json(`/assignments/${encodeURIComponent(id)}`);
    return worksheet(sheet, sheet.steps[step - 1] ? step - 1 : sheet.step);
  }

  /** @param {Record<string, any>} state */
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

  return { element: h("div", {}, problem.element, page), open };
}
