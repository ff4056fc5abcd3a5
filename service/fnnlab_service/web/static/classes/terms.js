/** Giving an assignment, and changing its times and attempts. */

import { every, json, send, session } from "../lib/api.js";
import { checkField, dialog, field, formDialog, inputField } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import { setup } from "../lib/setup.js";

/** In the reader's own time. @param {string} label @param {string} name @param {string | null} moment */
export function momentField(label, name, moment, type = "datetime-local") {
  const date = new Date(moment ?? 0);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return inputField(label, name, {
    type,
    value: moment && local.slice(0, type === "date" ? 10 : 16),
  });
}

/** @param {string} label @param {string} name @param {number | null} value */
export const countField = (label, name, value, min = 0) =>
  inputField(label, name, { type: "number", min, required: min === 0, value });

/** @param {string | undefined} typed */
const readMoment = (typed) => (typed ? new Date(typed) : null);

/** @param {Pick<Schema["Assignment"], "title" | "opens" | "due" | "attempts">} terms */
const termFields = ({ title, opens, due, attempts }) => [
  inputField(t("Title (optional)"), "title", { maxlength: 100, placeholder: title }),
  momentField(t("Opens (optional)"), "opens", opens),
  momentField(t("Due (optional)"), "due", due),
  countField(t("Attempts for each question (empty for no limit)"), "attempts", attempts, 1),
];

/** @param {Record<string, string>} values */
const readTerms = ({ title, opens, due, attempts }) => ({
  title: title || undefined,
  opens: readMoment(opens),
  due: readMoment(due),
  attempts: attempts ? Number(attempts) : null,
});

/** @param {string} label @param {string} name @param {string[][]} options */
const selectField = (label, name, options) =>
  field(
    label,
    h(
      "select",
      { name, required: name !== "scale" },
      options.map(([value, text]) => h("option", { value }, text)),
    ),
  );

/** It asks for whichever of the two is not given. @param {string | null} classPath @param {string} [lesson] */
export async function assignDialog(classPath, lesson) {
  /** @type {[Schema["LessonInfo"][], Schema["Classroom"][], Schema["GradeScales"]]} */
  const [lessons, classes, scales] = await Promise.all([
    lesson ? [] : every("/lessons"),
    classPath ? [] : every("/classes"),
    json("/grade-scales"),
  ]);
  const titles = lessons.map(({ id, title }) => [
    id,
    lessons.some((other) => other.title === title && other.id !== id) ? `${title} (${id})` : title,
  ]);
  if (!classPath && !classes.length)
    return dialog(
      t("Assign a lesson"),
      h("p", t("You have no class yet. Make one under “My classes”.")),
    );
  const fields = [
    session.caller?.role === "instructor" &&
      h(
        "p.hint",
        t(
          "For points in the gradebook, add an activity to your course instead, and choose the lesson there.",
        ),
      ),
    !lesson && selectField(t("Lesson"), "lesson", titles),
    !classPath &&
      selectField(
        t("School class"),
        "class",
        classes.map(({ id, name }) => [id, name]),
      ),
    ...termFields({ title: "", opens: null, due: null, attempts: setup.attempts }),
    selectField(t("Grade scale"), "scale", [
      ["", t("No grades")],
      ...scales.items.map(({ id, title }) => [id, title]),
    ]),
  ];
  formDialog(t("Assign a lesson"), fields, async (values) => {
    const body = {
      lesson: lesson ?? values.lesson,
      scale: values.scale || null,
      ...readTerms(values),
    };
    const made = await json(`${classPath ?? `/classes/${values.class}`}/assignments`, {
      body,
      once: true,
    });
    location.hash = address("classes", { assignment: made.id });
  });
}

/** @param {Schema["Assignment"]} assignment @param {() => unknown} changed */
export function termsDialog(assignment, changed) {
  formDialog(t("Times and attempts"), termFields(assignment), async (values) => {
    await json(`/assignments/${assignment.id}`, { method: "PATCH", body: readTerms(values) });
    changed();
  });
}

/** For one seat, or for all. @param {Schema["Assignment"]} assignment @param {Schema["BoardSeat"]} [seat] */
export function extensionDialog({ id, was_released }, seat) {
  const { due = null, extra_attempts = 0 } = seat?.extension ?? {};
  const fields = [
    momentField(t("Open until"), "due", due),
    countField(t("More attempts for each question"), "extra", extra_attempts),
    was_released &&
      checkField(
        t(
          "Whoever has read the solutions gets new numbers. Points stay. Questions with a new solution start afresh, without their wrong answers; the others stay closed.",
        ),
        h("input", { type: "checkbox", name: "fresh" }),
      ),
  ];
  formDialog(seat?.pseudonym ?? t("More time for all"), fields, (values) => {
    const body = {
      seats: seat && [seat.id],
      due: readMoment(values.due),
      extra_attempts: Number(values.extra),
      fresh_variant: "fresh" in values,
    };
    return send(`/assignments/${id}/extension`, { method: "PUT", body });
  });
}
