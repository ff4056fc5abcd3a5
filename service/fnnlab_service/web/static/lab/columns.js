/** A table's columns before training: the kind, the gaps and the role of each. */

import { choice } from "../lib/controls.js";
import { h, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { listed } from "../lib/names.js";
import { setup } from "../lib/setup.js";

/** @typedef {Schema["ColumnInfo"]} Column */
/** @typedef {(column: Column, value: string) => void} Change */

const MOST_EXAMPLES = 4;

/** @param {string} fact @param {string} value */
const nameOf = (fact, value) => new Map(setup.columns[fact]).get(value);

/** @param {Column} column */
function about({ role, reason, mean, counts }) {
  if (role === "unused" && reason) return nameOf("reason", reason);
  if (mean !== null) return t("mean {mean}", { mean: number(mean) });
  return listed(Object.keys(counts ?? {}), ", ", MOST_EXAMPLES);
}

/** The columns with the roles that a spec gives them. @param {Column[]} columns @param {State} spec @returns {Column[]} */
export function withRoles(columns, { target, features }) {
  const used = new Set(features);
  return columns.map((column) => ({
    ...column,
    role: column.name === target ? "target" : used.has(column.name) ? "feature" : "unused",
  }));
}

/** @param {Column[]} columns @param {{kind?: Change, role?: Change | false}} changes Only what can be changed. */
export function columnTable(columns, changes = {}) {
  /** @param {Column} column @param {"kind" | "role"} what @param {string} label */
  function cell(column, what, label) {
    const change = changes[what];
    if (!change) return nameOf(what, column[what]);
    const isTarget = what === "role" && column.role === "target";
    const select = choice(setup.columns[what])(`${what} ${column.name}`, column[what], (value) =>
      change(column, value),
    );
    select.ariaLabel = `${label}: ${column.name}`;
    select.toggleAttribute("disabled", isTarget); // it changes when another column takes over
    return select;
  }
  const targetFirst = [...columns].sort((a, b) => +(b.role === "target") - +(a.role === "target"));
  const rows = targetFirst.map((column) => [
    h("span", { class: column.role }, column.name),
    cell(column, "role", t("Role")),
    cell(column, "kind", t("Kind")),
    column.missing ? number(column.missing, 9) : "–",
    h("span.hint", about(column)),
  ]);
  const heads = [t("Column"), t("Role"), t("Kind"), t("Gaps"), t("About")];
  const element = table(heads, rows, t("The columns"));
  element.classList.add("column-roles");
  return element;
}
