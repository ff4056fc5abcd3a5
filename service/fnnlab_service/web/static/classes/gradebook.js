/** How an assignment's grades stand with the LMS that links to it. */

import { send } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** Who a seat is stays in the LMS. @param {Schema["BoardSeat"]} seat @param {Schema["Gradebook"] | null} gradebook */
export function whoIsIt({ external_id }, gradebook) {
  if (!external_id || !gradebook?.profile_url) return external_id;
  const href = gradebook.profile_url + encodeURIComponent(external_id);
  return h("a", { href, target: "_blank", rel: "noreferrer" }, t("Profile"));
}

/** @param {Schema["Board"]} board @param {Notice} problem */
export function gradebookPanel({ assignment, seats, gradebook }, problem) {
  if (!gradebook) return null;
  const { takes_grades, counts, problems, roster, notice } = gradebook;
  const tally = [
    t("{count} delivered", { count: counts.delivered }),
    counts.waiting && t("{count} on the way", { count: counts.waiting }),
    counts.retrying && t("{count} retrying", { count: counts.retrying }),
    counts.failed && t("{count} given up", { count: counts.failed }),
  ];
  /** @type {Map<string, string[]>} */
  const causes = new Map();
  for (const { id, pseudonym } of seats)
    if (problems[id]) causes.set(problems[id], [...(causes.get(problems[id]) ?? []), pseudonym]);
  if (roster?.cause) causes.set(`${roster.cause} `, [t("List of members")]);
  const again = problem.tap(() =>
    send(`/assignments/${assignment.id}/redeliver`, { method: "POST" }),
  );
  const headline = takes_grades
    ? `${t("Gradebook")}: ${tally.filter(Boolean).join(", ")}`
    : t("This link takes no grades. Allow them in the activity's settings, and open it again.");
  return h(
    "section.card.gradebook",
    h(
      "div.bar",
      h("h2", headline),
      button(causes.size ? t("Try again now") : t("Send again"), again),
    ),
    notice && h("p.remark", notice),
    [...causes].map(([cause, who]) => h("p.remark", h("b", who.join(", ")), `: ${cause}`)),
  );
}
