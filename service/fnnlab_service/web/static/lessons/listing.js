/** What pupils and teachers both see of assignments. */

import { download } from "../lib/api.js";
import { quiet } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t, time } from "../lib/i18n.js";

/** @param {Schema["Assignment"]} assignment */
export function termsText({ state, opens, due, released, archived }) {
  if (archived) return t("Archived");
  if (state === "upcoming") return t("Opens {time}", { time: time(opens ?? "") });
  if (state === "closed") return released ? t("Solutions are released") : t("Closed");
  return due ? t("Due {time}", { time: time(due) }) : t("Open for answers");
}

/** @param {Schema["Assignment"][]} assignments @param {(assignment: Schema["Assignment"]) => string} href @param {HTMLElement[]} actions */
export function assignmentList(assignments, href, ...actions) {
  const entries = assignments.map((each) =>
    h("li", h("a", { href: href(each) }, each.title), h("span.hint", termsText(each))),
  );
  return h(
    "section.card",
    h("div.bar", h("h2", t("Lessons")), actions),
    entries.length ? h("ul.history", entries) : h("p", t("No lesson has been assigned yet.")),
  );
}

/** @param {string} label @param {string} path @param {Notice} problem @param {string} [name] */
export const downloadButton = (label, path, problem, name) =>
  quiet(label, () => problem.guard(() => download(path, name)));
