/** A question: where a pupil answers it, or as it stands for whoever may only read it. */

import { json, oneAtATime, Problem } from "../lib/api.js";
import { button, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** @typedef {Schema["QuestionState"]} Question */

/** Answers on their way to the server. @type {Set<Promise<unknown>>} */
export const unsaved = new Set();
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());

/** The page's only markup from outside. The server has sanitised it. @param {Schema["Rich"]} text */
export const rich = ({ html }) => Object.assign(h("div.rich"), { innerHTML: html });

/** @param {number} points @param {number} most */
export const pointsText = (points, most) => t("{points} of {most} points", { points, most });

/** @param {unknown} error @param {string} field */
export const isAbout = (error, field) => error instanceof Problem && error.field === field;

/** @param {string} label @param {unknown} text */
export const quoted = (label, text) => h("div", h("b", label), h("p.quoted", String(text ?? "–")));

/** @param {Question} question */
function outcome(question) {
  const { kind, points, marked, correct, comment, hint, solution, most_attempts, given } = question;
  const wrong = points ? t("Partly correct") : `✗ ${t("Not correct")}`;
  const verdict = marked ? t("Marked") : correct ? `✓ ${t("Correct")}` : wrong;
  const left = Math.max((most_attempts ?? 0) - question.attempts, 0);
  const notes = [
    points !== null && pointsText(points, question.most_points),
    question.checked_at_closing && t("Checked when the assignment closed."),
    most_attempts &&
      kind !== "text" &&
      (question.open || (!left && !correct && !marked)) &&
      t("Attempts left: {count}", { count: left }),
  ].filter(Boolean);
  return [
    kind === "goal" && question.checked !== null && h("p.hint", given),
    points !== null
      ? h("p", h("b", verdict), ` · ${notes.join(" · ")}`)
      : notes.map((note) => h("p.hint", note)),
    comment ? h("p.remark", comment) : null,
    hint && !marked && h("div.remark", rich(hint)),
    solution?.text ? h("div.solution", h("b", t("Solution")), rich(solution)) : null,
  ];
}

/** @param {Question} question @param {unknown} answer @param {(answer: unknown) => void} change */
function entry({ id, kind, options, multiple, rule }, answer, change) {
  if (kind === "goal") return null;
  if (kind === "choice") {
    const onchange = () => {
      const ticked = boxes.flatMap((box, at) => (box.checked ? [at] : []));
      change(multiple && ticked.length ? ticked : (ticked[0] ?? null));
    };
    const type = multiple ? "checkbox" : "radio";
    const boxes = options.map((_, at) =>
      h("input", { type, name: id, checked: [answer].flat().includes(at), onchange }),
    );
    return [
      rule !== "" && h("p.hint", rule),
      ...options.map((option, at) => h("label.check", boxes[at], rich(option))),
    ];
  }
  const about = { name: id, "aria-label": t("Your answer"), maxlength: 5000, autocomplete: "off" };
  const box = kind === "text" ? h("textarea", { ...about, rows: 5 }) : h("input", about);
  box.value = String(answer ?? "");
  box.addEventListener("input", () => change(box.value));
  return box;
}

/** @param {string[]} runs */
async function untilEnded(runs) {
  for (const id of runs)
    while (["queued", "running"].includes((await json(`/runs/${id}?wait=5`)).status));
}

/** @param {Question} question @param {Schema["Sheet"] | null} sheet If it can be answered. @param {string} trial Where a draft's answer is tried, and not saved. */
export function questionForm(question, sheet, trial = "") {
  const path = trial || `/assignments/${sheet?.id}/answers/${question.id}`;
  const isRun = question.kind === "goal" && !question.by_hand;
  let known = question; // as the server last had it
  let answer = !sheet || !question.open ? (question.checked ?? question.answer) : question.answer;
  /** Those on screen. @type {string[]} */
  let runs = [];
  const [said, clash] = [h("div", { role: "status" }), h("div", { role: "alert" })];
  const [saving, problem] = [h("span.hint"), notice()];

  /** Save the answer, or with POST have it checked. @param {string} method @returns {Promise<boolean>} */
  async function submit(method, hasWaited = false) {
    const body = { answer, runs, variant: sheet?.variant, version: trial ? null : known.version };
    try {
      known = await json(path, { method, body });
      fill(clash);
      return true;
    } catch (error) {
      if (isAbout(error, "runs") && runs.length && !hasWaited) {
        fill(saving, t("Waiting for your run…"));
        await untilEnded(runs).finally(() => fill(saving));
        return submit(method, runs === body.runs);
      }
      if (!isAbout(error, "version")) throw error;
      /** @type {Schema["Sheet"]} */
      const { questions } = await json(`/assignments/${sheet?.id}`);
      const newer = questions.find((each) => each.id === question.id) ?? known;
      if (question.kind === "text" && newer.answer !== known.answer) return offerBoth(newer);
      known = newer;
      return submit(method);
    }
  }

  /** @param {Question} newer */
  function offerBoth(newer) {
    const keep = (/** @type {unknown} */ text) => {
      known = newer;
      /** @type {HTMLTextAreaElement} */ (fields.querySelector("textarea")).value = String(text);
      change(text);
    };
    fill(
      clash,
      h(
        "div.remark.stack",
        t("This answer has been changed in another window. Yours above is not saved yet."),
        quoted(t("Saved there"), newer.answer),
        button(t("Keep the text above"), () => keep(answer)),
        button(t("Take the saved text"), () => keep(newer.answer ?? "")),
      ),
    );
    return false;
  }

  const save = oneAtATime(async () => {
    await problem.guard(async () => {
      if ((await submit("PUT")) && question.kind === "text") fill(saving, t("Saved"));
    });
  });
  /** @param {unknown} next */
  function change(next) {
    if (fields.disabled) return;
    answer = next;
    if (trial) return;
    fill(saving);
    const sent = save();
    unsaved.add(sent);
    sent.finally(() => unsaved.delete(sent));
  }

  /** What the step's view shows now. @param {State} state */
  function follow(state) {
    runs = state.runs ?? [];
    if (question.by_hand && state.layers) change(state.layers);
    if (isRun && runs.length && runs[0] !== answer) change(runs[0]);
  }

  function show() {
    fields.disabled = !sheet || !known.open;
    check.hidden = fields.disabled || known.kind === "text";
    fill(said, outcome(known));
  }

  const check = h("button.primary", t("Check"));
  const legend = h("legend", rich(question.prompt));
  const fields = h("fieldset", legend, entry(question, answer, change), check, saving);
  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    check.disabled = true;
    await Promise.allSettled(unsaved);
    if (await problem.guard(() => submit("POST"))) show();
    check.disabled = false;
  }
  show();
  const about = { "data-question": question.id, onsubmit };
  return { element: h("form.card.question", about, fields, clash, problem.element, said), follow };
}
