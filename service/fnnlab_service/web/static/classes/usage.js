/** What a class takes of the server, and freeing it. */

import { send } from "../lib/api.js";
import { quiet } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { language, t } from "../lib/i18n.js";

const MEGABYTES = new Intl.NumberFormat(language, { maximumFractionDigits: 1 });

/** @param {Schema["Classroom"]} classroom */
export const usage = ({ runs, stored_bytes }) =>
  t("Runs: {runs} · {size} MB", { runs, size: MEGABYTES.format(stored_bytes / 1e6) });

/** @param {Schema["Classroom"]} classroom @param {Schema["Caller"]} me @param {Notice} problem @param {() => unknown} changed */
export function usageLine(classroom, me, problem, changed) {
  const { id, name, runs } = classroom;
  const question = t(
    "Delete the {runs} run(s) of {name} for good, with its studies and projections? Uploads, answers, marks and grades stay, but an answer that has yet to be checked needs its run again.",
    { runs, name },
  );
  const free = () => send(`/classes/${id}/runs`, { method: "DELETE" }).then(changed);
  const action = quiet(t("Delete all runs"), problem.tap(free, question));
  const stored = h("span", usage(classroom));
  return runs > 0 && h("p.hint.bar", stored, me.role !== "instructor" && action);
}
