/** What a class takes of the server, and freeing it. */

import { send } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";

const MEGABYTES = new Intl.NumberFormat(language, { maximumFractionDigits: 1 });

/** @param {Schema["Classroom"]} classroom */
export const usage = ({ runs, stored_bytes }) =>
  t("{runs} run(s), {size} MB", { runs, size: MEGABYTES.format(stored_bytes / 1e6) });

/** @param {Schema["Classroom"]} classroom @param {Schema["Caller"]} me @param {Notice} problem @param {() => unknown} changed */
export function usageLine(classroom, me, problem, changed) {
  const { id, name, runs } = classroom;
  const question = t(
    "Delete the {runs} run(s) of {name} for good, with its studies and projections? Uploads, answers, marks and grades stay, but an answer that has yet to be checked needs its run again.",
    { runs, name },
  );
  const free = async () => {
    await send(`/classes/${id}/runs`, { method: "DELETE" });
    changed();
  };
  return h(
    "p.hint.bar",
    h("span", t("Stored: {usage}", { usage: usage(classroom) })),
    runs > 0 &&
      me.role !== "instructor" &&
      button(t("Delete all runs"), () => confirm(question) && problem.guard(free), {
        name: "free",
        class: "quiet",
      }),
  );
}
