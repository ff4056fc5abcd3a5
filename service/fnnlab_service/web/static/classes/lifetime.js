/** A class over the years: its settings, its expiry, a new school year, and what deleting takes. */

import { downloadButton } from "../lessons/listing.js";
import { DIALECT, json } from "../lib/api.js";
import { button, checkField, field, formDialog, notice } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t, time } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import { localTime } from "./terms.js";

/** @param {Pick<Schema["Classroom"], "name" | "join_limit" | "expires">} classroom */
export const classFields = ({ name, join_limit, expires }) => [
  field("Name", h("input", { name: "name", required: true, maxlength: 100, value: name })),
  field(
    t("Pupils who may join by code"),
    h("input", { name: "join_limit", type: "number", min: 0, required: true, value: join_limit }),
  ),
  field(
    t("Delete it with all its work after (optional)"),
    h("input", { name: "expires", type: "date", value: localTime(expires)?.slice(0, 10) }),
  ),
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
  downloadButton(
    `↓ ${t("All grades")}`,
    `/classes/${id}/grades.csv?${DIALECT}`,
    "grades.csv",
    problem,
  );

/** @param {Schema["Classroom"]} classroom @param {() => unknown} changed */
export async function newYearDialog(classroom, changed) {
  const [path, { last_year }, problem] = [`/classes/${classroom.id}`, classroom, notice()];
  /** @type {Schema["Assignment"][]} */
  const every = (await json(`${path}/assignments?limit=1000`)).items;
  const boxes = every
    .filter((each) => !each.retired)
    .map(({ id, title, created }) =>
      checkField(
        `${title} (${time(created)})`,
        h("input", {
          type: "checkbox",
          name: id,
          checked: !last_year.length || last_year.includes(id),
        }),
      ),
    );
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
    button(label, () => settingsDialog(classroom, changed), { class: "quiet" });
  const expiry =
    expires &&
    t("This class is deleted on {time}, with all its work and grades.", { time: time(expires) });
  return [
    last_year.length > 0 &&
      h(
        "p.remark.bar",
        h("span", t("Most pupils have left this course. Those who are new start afresh.")),
        button(t("New school year"), () => problem.guard(() => newYearDialog(classroom, changed))),
      ),
    expiry
      ? h(
          "p",
          { class: expires_soon ? "remark bar" : "hint bar" },
          h("span", expiry),
          expires_soon && allGradesButton(classroom, problem),
          change(t("Change")),
        )
      : by_lti &&
        h(
          "p.hint.bar",
          h("span", t("This class's work is kept until somebody deletes it.")),
          change(t("Set an expiry date")),
        ),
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
  return confirm(
    t(
      "Delete {name} for good? {grades} grade(s) with their answers and {runs} run(s) go with it.",
      {
        name,
        grades,
        runs,
      },
    ),
  );
}
