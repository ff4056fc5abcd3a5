/** Whose marks a correction would change, and applying it. */

import { isAbout, rich } from "../lessons/question.js";
import { check, checkField, dialog, notice, primary } from "../lib/controls.js";
import { h, redraw, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { address, remember } from "../lib/route.js";

/** @param {(number | string | null)[]} pair Before and after. */
function change(pair) {
  const [before, after] = pair.map((each) =>
    typeof each === "number" ? number(each) : (each ?? "–"),
  );
  return before === after ? before : `${before} → ${after}`;
}

/** @param {Schema["ChangedMark"]} mark */
const markText = ({ prompt, answer, before, after, kept }) =>
  h(
    "div",
    h("div.hint", rich(prompt).textContent),
    `${answer || "–"}: `,
    h("b", change([before, after])),
    kept &&
      h(
        "p.remark",
        t(
          "Not every attempt can be judged again, as when its run is deleted. Look at this answer yourself.",
        ),
      ),
  );

/** @param {import("./draft.js").Draft} draft */
export function correctionDialog(draft) {
  const [body, problem] = [h("div.stack.changes"), notice()];
  let keep_points = false;

  /** @param {string} token */
  async function apply(token) {
    try {
      await draft.post("correction", { keep_points, apply: token });
    } catch (error) {
      if (isAbout(error, "apply")) await show();
      throw error;
    }
    box.close();
    remember("editor", {});
    location.hash = address("classes", { assignment: draft.stored.corrects });
  }

  async function show() {
    /** @type {Schema["Correction"]} */
    const { token, seats, most_points, updates_lesson } = await draft.post("correction", {
      keep_points,
    });
    const hasGrades = seats.some(({ grade }) => grade.some(Boolean));
    const rows = seats.map(({ pseudonym, marks, points, grade }) => [
      pseudonym,
      marks.map(markText),
      change(points),
      ...(hasGrades ? [change(grade)] : []),
    ]);
    const losers = seats.filter(({ points }) => points[1] < points[0]).length;
    const winners = seats.filter(({ points }) => points[1] > points[0]).length;
    const loses = seats.some(({ marks }) =>
      marks.some(({ before, after }) => Number(after) < Number(before)),
    );
    const keep = check("keep_points", keep_points, (on) => {
      keep_points = on;
      problem.guard(show);
    });
    const heads = [t("Seat"), t("Answers"), t("Points"), ...(hasGrades ? [t("Grade")] : [])];
    redraw(
      body,
      h(
        "p",
        h(
          "b",
          seats.length
            ? t("Seats with more points: {winners}. With fewer: {losers}.", { winners, losers })
            : t("No mark changes."),
        ),
      ),
      most_points[0] !== most_points[1] && h("p", `${t("Maximum points")}: ${change(most_points)}`),
      seats.length > 0 && table(heads, rows, t("Seats")),
      (loses || keep_points) && checkField(t("An answer that was right keeps its points"), keep),
      updates_lesson && h("p.hint", t("The lesson under “My lessons” is corrected too.")),
      primary(
        t("Apply the correction"),
        problem.tap(() => apply(token)),
      ),
    );
  }

  const box = dialog(t("What this would change"), problem.element, body);
  box.classList.add("wide");
  problem.guard(show);
}
