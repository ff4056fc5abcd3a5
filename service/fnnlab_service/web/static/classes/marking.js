/** Marking one seat's answers. A mark is for the answer that is shown beside it. */

import { isAbout, questionForm, quoted } from "../lessons/question.js";
import { json } from "../lib/api.js";
import { beforeClosing, dialog, field, notice, numeric, quiet } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { extensionDialog } from "./terms.js";

/** @param {Schema["QuestionState"]} question @param {string} assignment @param {string} seat */
function markForm(question, assignment, seat) {
  const [answer, before, problem] = [h("div"), h("div"), notice()];
  let [shown, points] = [question, question.points];
  const box = /** @type {HTMLInputElement} */ (
    numeric({ empty: "–" })(`points ${question.id}`, points, (value) => {
      points = value;
    })
  );
  const about = { name: `comment ${question.id}`, value: question.comment, maxlength: 2000 };
  const comment = h("input", about);

  /** @param {Schema["QuestionState"]} state */
  function show(state) {
    shown = state;
    const { kind, checked, answer: draft } = state;
    const isNewer = kind === "number" && checked !== null && draft !== checked;
    fill(answer, questionForm(state, null).element, isNewer && quoted(t("Not checked yet"), draft));
  }

  async function put() {
    const body = { points, comment: comment.value, version: shown.version };
    try {
      show(await json(`${assignment}/marks/${seat}/${question.id}`, { method: "PUT", body }));
      fill(before);
    } catch (error) {
      if (!isAbout(error, "version")) throw error;
      /** @type {Schema["Sheet"]} */
      const { questions } = await json(`${assignment}?seat_id=${seat}`);
      fill(before, quoted(t("What you read"), shown.given));
      show(questions.find((each) => each.id === question.id) ?? shown);
      throw error;
    }
  }

  async function save() {
    box.dispatchEvent(new Event("change")); // Escape closes a dialog without leaving the box
    const lacksPoints = points === null && comment.value;
    comment.setCustomValidity(lacksPoints ? t("A comment needs points to go with it.") : "");
    const isValid = box.reportValidity() && comment.reportValidity();
    comment.setCustomValidity("");
    return isValid && problem.guard(put);
  }

  let isTouched = false;
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    isTouched = !(await save());
  };
  const form = h(
    "form.mark",
    { oninput: () => (isTouched = true), onsubmit },
    field(t("Points, of {most}", { most: question.most_points }), box),
    field(t("Comment"), comment),
    h("button", t("Save mark")),
  );
  show(question);
  return {
    element: h("div", { "data-mark": question.id }, answer, form, problem.element, before),
    saveIfTouched: async () => !isTouched || save(),
  };
}

/** Free text that has been written comes first, since only the teacher can mark it. @param {Schema["Assignment"]} assignment @param {Schema["BoardSeat"]} seat */
export async function markingDialog(assignment, seat) {
  const path = `/assignments/${assignment.id}`;
  /** @type {Schema["Sheet"]} */
  const { questions } = await json(`${path}?seat_id=${seat.id}`);
  const isToRead = (/** @type {Schema["QuestionState"]} */ each) =>
    Number(each.kind === "text" && Boolean(each.given));
  questions.sort((a, b) => isToRead(b) - isToRead(a));
  const forms = questions.map((each) => markForm(each, path, seat.id));
  const box = dialog(
    seat.pseudonym,
    quiet(t("More time or attempts"), () => extensionDialog(assignment, seat)),
    forms.map((form) => form.element),
  );
  box.classList.add("wide");
  beforeClosing(box, async () => {
    const saved = await Promise.all(forms.map((form) => form.saveIfTouched()));
    const first = forms[saved.indexOf(false)];
    first?.element.scrollIntoView();
    return !first || confirm(t("A mark could not be saved. Close, and lose it?"));
  });
}
