/** The editor around its parts: saving, the steps, the check, and finishing. */

import { json, send } from "../lib/api.js";
import { button, notice, primary, quiet } from "../lib/controls.js";
import { h, list, redraw } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";
import { address, remember } from "../lib/route.js";
import { correctionDialog } from "./correction.js";
import { Draft } from "./draft.js";
import { line, showProblems } from "./fields.js";
import { questionLabel } from "./question.js";
import { aboutPart, stepPart } from "./step.js";

const ABOUT = -1;

/** @param {Schema["Draft"]} stored @param {Schema["Topic"][]} topics */
export function editorPage(stored, topics) {
  const [page, problem] = [h("div.stack.editor"), notice()];
  const draft = new Draft(stored, draw);
  const isUsable = Array.isArray(draft.lesson.steps) && draft.lesson.steps.length > 0;
  if (!isUsable) draft.lesson.steps = [{ title: "" }];
  /** A step, from 0. */
  let part = 0;
  let isBusy = false;

  /** @param {number} next */
  function go(next) {
    part = next;
    remember("editor", { draft: stored.id, step: part + 1 });
    draw();
  }

  /** @param {string} field @returns {number} */
  function partOf(field) {
    const [section, key] = field.split(".");
    if (section === "steps") return Number(key ?? part);
    if (section === "title") return part;
    return draft.lesson.steps.findIndex(
      (/** @type {State} */ step) => section === "experiments" && step.experiment === key,
    );
  }

  /** @param {Schema["LessonProblem"]} found */
  function problemLink({ field, detail, line: number }) {
    const [at, question] = [partOf(field), /^steps\.\d+\.questions\.(\d+)/.exec(field)?.[1]];
    const step = at === ABOUT ? t("General") : t("Step {number}", { number: at + 1 });
    const place = question
      ? t("Question {label}", { label: questionLabel(at, Number(question)) })
      : field.startsWith("title")
        ? t("Title of the lesson")
        : step;
    const jump = () => {
      go(at);
      const shown = [...page.querySelectorAll("[data-field]:not(:empty)")]
        .reverse()
        .find((each) => `${field}.`.startsWith(`${each.getAttribute("data-field")}.`));
      shown?.closest("details")?.setAttribute("open", "");
      shown?.scrollIntoView({ block: "center" });
    };
    return [
      quiet(place, jump),
      h("span", detail, number ? ` (${t("line {number} of the file", { number })})` : ""),
    ];
  }

  function verdict() {
    const { check, touched, problems } = draft;
    if (touched || !check) return null;
    if (check.status === "running")
      return h(
        "p",
        t("Rehearsing: {ended} of {runs} runs", { ended: check.ended, runs: check.runs }),
      );
    if (problems.length) return list("ul.faults", problems.map(problemLink));
    const fine = t(
      "Rehearsed: every question can be answered. Questions: {questions}, points: {points}.",
      { questions: check.questions, points: check.points },
    );
    return h(
      "p",
      check.ended === check.runs ? `✓ ${fine}` : t("Check again to rehearse your changes."),
    );
  }

  /** @param {() => unknown} action */
  const busy = (action) => async () => {
    if (isBusy) return;
    isBusy = true;
    await problem.guard(action).finally(() => (isBusy = false));
    draw();
  };

  /** Whether nothing stands in the way. @param {boolean} strictly */
  async function isSound(strictly) {
    await draft.examine(true);
    const { problems } = draft;
    if (problems.length) scrollTo(0, 0);
    if (problems.some(({ blocks }) => blocks)) return false;
    const doubts = problems.map(({ detail }) => `• ${detail}`).join("\n");
    return !(strictly && doubts) || confirm(`${doubts}\n\n${t("Go on all the same?")}`);
  }

  async function finish() {
    if (!(await isSound(true))) return;
    if (stored.corrects) return correctionDialog(draft);
    location.hash = address("editor", { saved: (await draft.post("lesson")).id });
  }

  async function preview() {
    if (await isSound(false))
      location.hash = address("lessons", { draft: stored.id, step: Math.max(part, 0) + 1 });
  }

  async function discard() {
    clearTimeout(draft.timer);
    await send(draft.path, { method: "DELETE" });
    draft.stored.lesson = draft.lesson;
    remember("editor", {});
    location.hash = address(stored.corrects ? "classes" : "editor", {
      assignment: stored.corrects ?? undefined,
    });
  }

  function trouble() {
    /** @param {boolean} mine */
    const settle = (mine) =>
      problem.tap(async () => {
        draft.stored = await json(draft.path);
        if (!mine) draft.lesson = structuredClone(draft.stored.lesson);
        draft.trouble = null;
        draft.changed();
      });
    const ways = [
      button(t("Keep what is here"), settle(true)),
      button(t("Take the other"), settle(false)),
    ];
    return (
      draft.trouble &&
      h(
        "div.remark.bar",
        { role: "alert" },
        h("span", draft.trouble.message),
        draft.trouble.field === "version" && ways,
      )
    );
  }

  function draw() {
    /** @type {State[]} */
    const steps = draft.lesson.steps ?? [];
    part = Math.min(part, steps.length - 1);
    const faulty = draft.problems
      .filter(({ field }) => field !== "title")
      .map(({ field }) => partOf(field));
    const tab = (/** @type {string} */ label, /** @type {number} */ at) =>
      button(label + (faulty.includes(at) ? " ⚠" : ""), () => go(at), {
        name: `part ${at}`,
        "aria-pressed": String(at === part),
      });
    const addStep = () => {
      draft.append(["steps"], { title: "" });
      go(steps.length);
      document.getElementsByName(`steps.${part}.title`)[0]?.focus();
    };
    const canUndo = draft.history.length > 1 || JSON.stringify(draft.lesson) !== draft.history[0];
    const actions = h(
      "div.bar.actions",
      h(
        "span.hint",
        { role: "status" },
        draft.isSaved ? t("Draft saved") : !draft.trouble && t("Not saved yet"),
      ),
      quiet(t("Undo"), () => draft.undo(), { disabled: !canUndo }),
      button(t("Preview"), busy(preview)),
      button(
        t("Check"),
        busy(() => isSound(false)),
      ),
      primary(stored.corrects ? t("See what would change") : t("Finish"), busy(finish)),
    );
    const head = h(
      "header.card.stack",
      h(
        "div.bar",
        h("a", { href: "#/editor" }, `‹ ${t("My lessons")}`),
        quiet(t("Discard this draft"), problem.tap(discard, t("Delete this for good?"))),
      ),
      stored.corrects &&
        h(
          "p.remark",
          t("You are correcting an assignment. Pupils see nothing of it until you apply it."),
        ),
      draft.language !== language &&
        h(
          "p.remark",
          t("You are editing the texts in the other language. Switch back under “General”."),
        ),
      line(draft, ["title"], t("Title of the lesson")),
      h("div.verdict", { role: "status" }, verdict()),
      h(
        "div.tabs",
        tab(t("General"), ABOUT),
        steps.map((step, at) =>
          tab(`${at + 1}. ${draft.say(step.title).replace(/^(.{22}).{3,}/, "$1…")}`, at),
        ),
        quiet(`+ ${t("Step")}`, addStep, { name: "add step" }),
      ),
    );
    const parts = part === ABOUT ? aboutPart(draft) : stepPart(draft, part, topics, go);
    redraw(
      page,
      head,
      ...parts,
      h("footer.card", trouble(), h("div.refusal", problem.element), actions),
    );
    showProblems(page, draft.problems);
  }

  draft.examine(false);
  return { element: page, draft, go };
}
