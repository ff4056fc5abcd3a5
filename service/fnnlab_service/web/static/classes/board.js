/** The live board. */

import { pointsText, rich } from "../lessons/question.js";
import { quiet } from "../lib/controls.js";
import { h, list, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";
import { joinedFirst } from "./class.js";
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
  /** @param {keyof STATES} state */
  function sign(state, title = "") {
    const [symbol, meaning] = STATES[state];
    const about = { role: "img", title, "aria-label": `${title} ${meaning}` };
    return h(`span.sign.is-${state.replace(" ", "-")}`, about, symbol);
  }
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
  const rows = joinedFirst(seats).map((seat) => [
    quiet(seat.pseudonym, () => problem.guard(() => markingDialog(assignment, seat)), {
      name: seat.id,
    }),
    ...(linked ? [whoIsIt(seat, gradebook)] : []),
    seat.step === null ? "–" : seat.step + 1,
    seat.answers.map((state, at) => sign(state, asked[at])),
    seat.started ? number(seat.points) : t("not started"),
    ...(assignment.scale ? [seat.grade ?? (seat.started ? "?" : "")] : []),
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
    .slice(0, 12)
    .map(({ count, answer, question: { step, prompt } }) => [
      h("b", `${count} ×`),
      h("div", h("span.hint", `${step + 1}. ${steps[step]}`), h("div.hint", rich(prompt)), answer),
    ]);
  const started = seats.filter((seat) => seat.started).length;
  const states = /** @type {(keyof STATES)[]} */ (Object.keys(STATES));
  const key = states.map((state) => [sign(state), STATES[state][1]]);
  const prompts = questions.map(({ prompt }, at) => [h("b", labels[at]), rich(prompt)]);
  const who = [t("Seat"), ...(linked ? [t("In the LMS")] : [])];
  const average = mean !== null && pointsText(Number(mean.toFixed(1)), assignment.most_points);
  return h(
    "div.overview",
    h(
      "section.card",
      h("h2", t("{started} of {count} have started", { started, count: seats.length })),
      h("p.hint", average && `Ø ${average} · `, t("Tap a seat to mark its answers.")),
      table(
        [...who, t("Step"), columns, t("Points"), ...(assignment.scale ? [t("Grade")] : []), ""],
        rows,
        t("Seats"),
      ),
      list("ul.legend", key),
      h("details", h("summary", t("Questions")), list("ul.asked", prompts)),
    ),
    wrong.length > 0 &&
      h("section.card", h("h2", t("Most common wrong answers")), list("ul.history", wrong)),
  );
}
