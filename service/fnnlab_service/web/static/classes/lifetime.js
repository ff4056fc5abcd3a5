/** A class over the years: its settings, its expiry, a new school year, and what deleting takes. */

import { downloadButton } from "../lessons/listing.js";
import { DIALECT, every, json } from "../lib/api.js";
import { button, checkField, formDialog, inputField, notice, quiet } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t, time } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import { countField, momentField } from "./terms.js";

/** @param {Pick<Schema["Classroom"], "name" | "join_limit" | "expires">} classroom @param {HTMLElement[]} slips */
export const classFields = ({ name, join_limit, expires }, slips = []) => [
  inputField("Name", "name", { required: true, maxlength: 100, value: name }),
  ...slips,
  countField(t("Pupils who may join by code"), "join_limit", join_limit),
  momentField(t("Delete it with all its work after (optional)"), "expires", expires, "date"),
];

/** @param {Record<string, string>} values */
export const readClass = ({ name, join_limit, expires }) => ({
  name,
  join_limit: Number(join_limit),
  expires: expires ? new Date(`${expires}T23:59:59`) : null,
});

/** @param {Schema["Classroom"]} classroom @param {() => unknown} changed */
export const settingsDialog = (classroom, changed) =>
  formDialog(t("Settings"), classFields(classroom), async (values) => {
    await json(`/classes/${classroom.id}`, { method: "PATCH", body: readClass(values) });
    changed();
  });

/** @param {Schema["Classroom"]} classroom @param {Notice} problem */
export const allGradesButton = ({ id }, problem) =>
  downloadButton(`↓ ${t("All grades")}`, `/classes/${id}/grades.csv?${DIALECT}`, problem);

/** @param {Schema["Classroom"]} classroom @param {() => unknown} changed */
export async function newYearDialog(classroom, changed) {
  const [path, { last_year }, problem] = [`/classes/${classroom.id}`, classroom, notice()];
  /** @type {Schema["Assignment"][]} */
  const given = await every(`${path}/assignments`);
  const boxes = given
    .filter((each) => !each.retired)
    .map(({ id, title, created }) => {
      const checked = !last_year.length || last_year.includes(id);
      return checkField(
        `${title} (${time(created)})`,
        h("input", { type: "checkbox", name: id, checked }),
      );
    });
  const advice = t(
    "These assignments are archived. Their answers and grades stay here, and pupils no longer see them. Each activity starts afresh, and in the LMS new grades replace the old.",
  );
  const content = [h("p", advice), ...boxes, allGradesButton(classroom, problem)];
  formDialog(t("New school year"), [...content, problem.element], async (values) => {
    await json(`${path}/new-year`, { body: { assignments: Object.keys(values) } });
    location.hash = address("classes", { class: classroom.id });
    changed();
  });
}

/** What a teacher should not miss. @param {Schema["Classroom"]} classroom @param {Notice} problem @param {() => unknown} changed */
export function reminders(classroom, problem, changed) {
  const { expires, expires_soon, last_year, by_lti } = classroom;
  const change = (/** @type {string} */ label) =>
    quiet(label, () => settingsDialog(classroom, changed));
  const line = (/** @type {unknown} */ isUrgent, text = "", /** @type {Child[]} */ ...actions) =>
    h(isUrgent ? "p.remark.bar" : "p.hint.bar", h("span", text), ...actions);
  const left = t("Most pupils have left this course. Those who are new start afresh.");
  const newYear = problem.tap(() => newYearDialog(classroom, changed));
  const kept = t("This class's work is kept until somebody deletes it.");
  const expiry =
    expires &&
    t("This class is deleted on {time}, with all its work and grades.", { time: time(expires) });
  const grades = expires_soon && allGradesButton(classroom, problem);
  return [
    last_year.length > 0 && line(true, left, button(t("New school year"), newYear)),
    expiry && line(expires_soon, expiry, grades, change(t("Change"))),
    !expiry && by_lti && line(false, kept, change(t("Set an expiry date"))),
  ];
}

/** Asks, and names what would go. @param {string} name @param {string[]} assignments @param {Schema["Seat"][]} seats Whose runs would go. @param {string} only A seat, if the others keep their grades. */
export async function confirmDeletion(name, assignments, seats, only = "") {
  /** @type {Schema["Grades"][]} */
  const lists = await Promise.all(assignments.map((id) => json(`/assignments/${id}/grades`)));
  const grades = lists
    .flatMap((list) => list.items)
    .filter((grade) => grade.points !== null && (!only || grade.seat_id === only)).length;
  const runs = seats.reduce((sum, seat) => sum + seat.runs, 0);
  const question = t(
    "Delete {name} for good? {grades} grade(s) with their answers and {runs} run(s) go with it.",
    { name, grades, runs },
  );
  return confirm(question);
}
