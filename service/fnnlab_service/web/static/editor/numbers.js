/** Pointing at a number in a step's results. */

import { button, dialog, field, notice, numeric } from "../lib/controls.js";
import { fill, h, table } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

/** @typedef {import("./draft.js").Draft} Draft */

/**
 * @param {Draft} draft @param {{step: number, experiment?: string, example?: State}} about
 * @param {(number: Schema["Number"]) => void} chosen
 */
export function numbersDialog(draft, about, chosen) {
  const [tables, problem] = [h("div.pointing", { "aria-live": "polite" }), notice()];

  /** @param {Schema["Number"] | null} number */
  function cell(number) {
    const pick = () => {
      box.close();
      if (!number) return;
      draft.stored.measures[String(number.reading.read)] = number;
      chosen(number);
    };
    return number && button(number.text, pick, { title: number.name });
  }

  /** @param {number | null} row */
  async function show(row) {
    fill(tables, h("p", t("Training…")));
    /** @type {Schema["Numbers"]} */
    let found;
    do found = await draft.post("numbers?wait=5", { ...about, row }).finally(() => fill(tables));
    while (found.status === "running" && box.open && tables.appendChild(h("p", t("Training…"))));
    const sections = found.tables
      .filter(({ rows }) => rows.length)
      .map(({ title, columns, rows }) => {
        const cells = rows.map(({ name, numbers }) => [name, ...numbers.map(cell)]);
        return h("section", h("h3", title), table(["", ...columns], cells, title));
      });
    const none = t(
      "This step has no results to point at. Give it a lab experiment, or use a fixed number or a formula.",
    );
    fill(tables, sections.length ? sections : h("p.remark", none));
  }

  const ofARow = numeric({ whole: true, empty: "–" })("row", null, (row) =>
    problem.guard(() => show(row)),
  );
  const hasRows = !about.example && draft.get(["steps", about.step, "view"]) === "lab";
  const box = dialog(
    t("Tap the number that you mean"),
    h(
      "p.hint",
      t("These are the results of seat 1. Each pupil's answer is held against their own."),
    ),
    problem.element,
    tables,
    hasRows && field(t("Or show the outputs for one row of the table, by its number"), ofARow),
  );
  box.classList.add("wide");
  problem.guard(() => show(null));
}

/** "accuracy (test), left run" @param {Draft} draft @param {State} reading @param {number} step */
export function readingText(draft, { read, experiment, run, row, constant }, step) {
  const isCompared = Object.keys(draft.get(["experiments", experiment, "vary"]) ?? {}).length > 0;
  const home = draft.lesson.steps.findIndex(
    (/** @type {State} */ each) => each.experiment === experiment,
  );
  const isElsewhere =
    experiment && home >= 0 && experiment !== draft.get(["steps", step, "experiment"]);
  const parts = [
    draft.stored.measures[read]?.name ?? read ?? constant,
    row && t("Row {row}", { row }),
    isCompared && (run ? t("Right run") : t("Left run")),
    isElsewhere && t("Step {number}", { number: home + 1 }),
  ];
  return parts.filter(Boolean).join(" · ");
}
