/** The live board. */

import { pointsText, rich } from "../lessons/question.js";
import { button } from "../lib/controls.js";
import { h, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";
import { whoIsIt } from "./gradebook.js";
import { markingDialog } from "./marking.js";

const STATES = {
  none: ["·", t("No answer")],
  draft: ["…", t("Not checked yet")],
  wrong: ["✗", t("Not correct")],
  right: ["✓", t("Correct")],
  "to mark": ["?", t("To be marked")],
  marked: ["m", t("Marked")],
};

/** @param {Schema["Board"]} board @param {Notice} problem */
export function boardPanels({ assignment, steps, questions, seats, mean, gradebook }, problem) {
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
  // 4a, 4b: the step, and the question's place in it.
  const labels = questions.map(({ step }, at) => {
    const place = at - questions.findIndex((each) => each.step === step);
    return `${step + 1}${String.fromCharCode(97 + place)}`;
  });
  const asked = questions.map(({ prompt }, at) => `${labels[at]}: ${rich(prompt).textContent}`);
  const columns = [
    h("span.unseen", t("Answers")),
    ...labels.map((label, at) => h("span.sign.label", { title: asked[at] }, label)),
  ];
  const linked = seats.some((seat) => seat.external_id);
  const rows = seats.map((seat) => [
    button(seat.pseudonym, () => problem.guard(() => markingDialog(assignment, seat)), {
      name: seat.id,
      class: "quiet",
    }),
    ...(linked ? [whoIsIt(seat, gradebook)] : []),
    seat.step === null ? "–" : seat.step + 1,
    seat.answers.map((state, at) => sign(state, asked[at])),
    seat.started ? number(seat.points) : t("not started"),
    [
      seat.left && t("has left"),
      seat.extension && t("own terms"),
      seat.stuck && t("stuck"),
      seat.latest_run === "diverged" && NAMES.diverged,
    ].map((trouble) => trouble && h("b.remark", trouble)),
  ]);
  const wrong = questions
    .flatMap((question) => question.wrong.map((each) => ({ ...each, question })))
    .sort((a, b) => b.count - a.count)
    .map(({ count, answer, question }) =>
      h(
        "li",
        h("b", `${count} ×`),
        h(
          "div",
          h("span.hint", `${question.step + 1}. ${steps[question.step]}`),
          h("div.hint", rich(question.prompt)),
          answer,
        ),
      ),
    );
  const started = seats.filter((seat) => seat.started).length;
  const keys = /** @type {(keyof STATES)[]} */ (Object.keys(STATES));
  return h(
    "div.overview",
    h(
      "section.card",
      h("h2", t("{started} of {count} have started", { started, count: seats.length })),
      h(
        "p.hint",
        mean !== null && `Ø ${pointsText(Number(mean.toFixed(1)), assignment.most_points)} · `,
        t("Tap a seat to mark its answers."),
      ),
      table(
        [t("Seat"), ...(linked ? [t("In the LMS")] : []), t("Step"), columns, t("Points"), ""],
        rows,
        t("Seats"),
      ),
      h(
        "ul.legend",
        keys.map((state) => h("li", sign(state), STATES[state][1])),
      ),
      h(
        "details",
        h("summary", t("Questions")),
        h(
          "ul.asked",
          questions.map(({ prompt }, at) => h("li", h("b", labels[at]), rich(prompt))),
        ),
      ),
    ),
    h("section.card", h("h2", t("Most common wrong answers")), h("ul.history", wrong.slice(0, 12))),
  );
}
