/** Giving an assignment, and changing its times and attempts. */

import { json, send } from "../lib/api.js";
import { checkField, field, formDialog } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";

/** As a datetime-local input wants it. @param {string | null} moment */
export function localTime(moment) {
  const date = new Date(moment ?? 0);
  return (
    moment &&
    new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
  );
}

/** @param {string} label @param {string} name @param {string | null} moment */
const momentField = (label, name, moment) =>
  field(label, h("input", { name, type: "datetime-local", value: localTime(moment) }));

/** @param {string | undefined} typed */
const readMoment = (typed) => (typed ? new Date(typed) : null);

/** @param {Pick<Schema["Assignment"], "title" | "opens" | "due" | "attempts">} terms */
const termFields = ({ title, opens, due, attempts }) => [
  field(t("Title (optional)"), h("input", { name: "title", maxlength: 100, placeholder: title })),
  momentField(t("Opens (optional)"), "opens", opens),
  momentField(t("Due (optional)"), "due", due),
  field(
    t("Attempts for each question (empty for no limit)"),
    h("input", { name: "attempts", type: "number", min: 1, value: attempts }),
  ),
];

/** @param {Record<string, string>} values */
const readTerms = ({ title, opens, due, attempts }) => ({
  title: title || undefined,
  opens: readMoment(opens),
  due: readMoment(due),
  attempts: attempts ? Number(attempts) : null,
});

/** @param {string} classPath */
export async function assignDialog(classPath) {
  /** @type {Schema["LessonInfo"][]} */
  const lessons = (await json("/lessons?limit=1000")).items;
  const choice = h(
    "select",
    { name: "lesson" },
    lessons.map(({ id, title, built_in }) =>
      h("option", { value: id }, built_in ? title : `${title} (${id})`),
    ),
  );
  const fields = [
    field(t("Lesson"), choice),
    ...termFields({ title: "", opens: null, due: null, attempts: 3 }),
  ];
  formDialog(t("Assign a lesson"), fields, async (values) => {
    const body = { lesson: values.lesson, ...readTerms(values) };
    const made = await json(`${classPath}/assignments`, { body, once: true });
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
    field(
      t("More attempts for each question"),
      h("input", { name: "extra", type: "number", min: 0, value: extra_attempts }),
    ),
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
