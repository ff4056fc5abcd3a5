/** The live board, and marking a seat's answers from it. */

import { pointsText, questionForm, rich } from "../lessons/question.js";
import { json } from "../lib/api.js";
import { button, dialog, field, notice, numeric } from "../lib/controls.js";
import { fill, h, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";
import { whoIsIt } from "./gradebook.js";

const STATES = {
  none: ["·", t("No answer")],
  draft: ["…", t("Not checked yet")],
  wrong: ["✗", t("Not correct")],
  right: ["✓", t("Correct")],
  "to mark": ["?", t("To be marked")],
  marked: ["m", t("Marked")],
};

/** @param {Schema["QuestionState"]} question @param {string} path */
function markForm(question, path) {
  const [answer, problem] = [h("div"), notice()];
  const show = (/** @type {Schema["QuestionState"]} */ state) =>
    fill(answer, questionForm(state, null).element);
  let points = question.points;
  const box = numeric({ empty: "–" })(`points ${question.id}`, points, (value) => {
    points = value;
  });
  const comment = h("input", {
    name: `comment ${question.id}`,
    value: question.comment,
    maxlength: 2000,
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const body = { points, comment: comment.value };
    comment.setCustomValidity(
      points === null && comment.value ? t("A comment needs points to go with it.") : "",
    );
    if (comment.reportValidity())
      problem.guard(async () =>
        show(await json(`${path}/${question.id}`, { method: "PUT", body })),
      );
    comment.setCustomValidity("");
  };
  show(question);
  return h(
    "div",
    { "data-mark": question.id },
    answer,
    h(
      "form",
      { class: "mark", onsubmit },
      field(t("Points, of {most}", { most: question.most_points }), box),
      field(t("Comment"), comment),
      h("button", {}, t("Save mark")),
    ),
    problem.element,
  );
}

/** Free text comes first, since only the teacher can mark it. @param {string} assignment @param {Schema["BoardSeat"]} seat */
async function markingDialog(assignment, { id, pseudonym }) {
  /** @type {Schema["Sheet"]} */
  const { questions } = await json(`/assignments/${assignment}?seat_id=${id}`);
  questions.sort((a, b) => Number(b.kind === "text") - Number(a.kind === "text"));
  const forms = questions.map((each) => markForm(each, `/assignments/${assignment}/marks/${id}`));
  dialog(pseudonym, forms).classList.add("wide");
}

/** @param {Schema["Board"]} board @param {import("../lib/controls.js").Notice} problem */
export function boardPanels({ assignment, steps, questions, seats, gradebook }, problem) {
  const sign = (/** @type {keyof STATES} */ state, about = "") =>
    h(
      "span",
      {
        class: `sign is-${state.replace(" ", "-")}`,
        role: "img",
        title: about,
        "aria-label": `${about} ${STATES[state][1]}`,
      },
      STATES[state][0],
    );
  const asked = questions.map(({ step, prompt }) => `${step + 1}: ${rich(prompt).textContent}`);
  const linked = seats.some((seat) => seat.external_id);
  const rows = seats.map((seat) => [
    button(seat.pseudonym, () => problem.guard(() => markingDialog(assignment.id, seat)), {
      name: seat.id,
      class: "quiet",
    }),
    ...(linked ? [whoIsIt(seat, gradebook)] : []),
    seat.joined ? (seat.step === null ? "–" : seat.step + 1) : t("not started"),
    seat.answers.map((state, at) => sign(state, asked[at])),
    number(seat.points),
    [seat.stuck && t("stuck"), seat.latest_run === "diverged" && NAMES.diverged].map(
      (trouble) => trouble && h("b", { class: "remark" }, trouble),
    ),
  ]);
  const wrong = questions
    .flatMap((question) => question.wrong.map((each) => ({ ...each, question })))
    .sort((a, b) => b.count - a.count)
    .map(({ count, answer, question }) =>
      h(
        "li",
        {},
        h("b", {}, `${count} ×`),
        h(
          "div",
          {},
          h("span", { class: "hint" }, `${question.step + 1}. ${steps[question.step]}`),
          h("div", { class: "hint" }, rich(question.prompt)),
          answer,
        ),
      ),
    );
  const joined = seats.filter((seat) => seat.joined);
  const mean = joined.reduce((sum, seat) => sum + seat.points, 0) / (joined.length || 1);
  const keys = /** @type {(keyof STATES)[]} */ (Object.keys(STATES));
  return h(
    "div",
    { class: "overview" },
    h(
      "section",
      { class: "card" },
      h(
        "h2",
        {},
        t("{joined} of {count} have joined", { joined: joined.length, count: seats.length }),
      ),
      h(
        "p",
        { class: "hint" },
        `Ø ${pointsText(Number(mean.toFixed(1)), assignment.most_points)} · ${t("Tap a seat to mark its answers.")}`,
      ),
      table(
        [t("Seat"), ...(linked ? [t("In the LMS")] : []), t("Step"), t("Answers"), t("Points"), ""],
        rows,
        t("Seats"),
      ),
      h(
        "ul",
        { class: "legend" },
        keys.map((state) => h("li", {}, sign(state), STATES[state][1])),
      ),
    ),
    h(
      "section",
      { class: "card" },
      h("h2", {}, t("Most common wrong answers")),
      h("ul", { class: "history" }, wrong.slice(0, 12)),
    ),
  );
}
