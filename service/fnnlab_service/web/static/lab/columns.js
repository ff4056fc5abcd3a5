/** A table's columns before training: the kind, the gaps and the role of each. */

import { choice } from "../lib/controls.js";
import { h, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";

/** @typedef {Schema["ColumnInfo"]} Column */
/** @typedef {(column: Column, value: string) => void} Change */

const MOST_EXAMPLES = 4;

/** @type {Record<string, string>} */
const KINDS = { number: t("Number"), category: t("Category") };
/** @type {Record<string, string>} */
const ROLES = { target: t("Target"), feature: t("Feature"), unused: t("Left out") };
/** @type {Record<string, string>} */
const REASONS = {
  identifier: t("seems to identify rows"),
  date: t("seems to be a date"),
  constant: t("never varies"),
  gaps: t("is too often missing"),
  copy: t("is the target in other words"),
  too_many: t("has too many categories"),
};

/** @param {Column} column */
function about({ role, reason, mean, counts }) {
  if (role === "unused" && reason) return REASONS[reason];
  if (mean !== null) return t("mean {mean}", { mean: number(mean) });
  const values = Object.keys(counts ?? {});
  return values.slice(0, MOST_EXAMPLES).join(", ") + (values.length > MOST_EXAMPLES ? ", …" : "");
}

/** The columns with the roles that a spec gives them. @param {Column[]} columns @param {Schema["RunSpec"]} spec @returns {Column[]} */
export function withRoles(columns, { target, features }) {
  const used = new Set(features);
  return columns.map((column) => ({
    ...column,
    role: column.name === target ? "target" : used.has(column.name) ? "feature" : "unused",
  }));
}

/** @param {Column[]} columns @param {{kind?: Change, role?: Change}} changes Only what can be changed. */
export function columnTable(columns, changes = {}) {
  /** @param {Column} column @param {"kind" | "role"} what @param {Record<string, string>} names @param {string} label */
  function cell(column, what, names, label) {
    const change = changes[what];
    if (!change) return names[column[what]];
    const isTarget = what === "role" && column.role === "target";
    const select = choice(Object.entries(names))(`${what} ${column.name}`, column[what], (value) =>
      change(column, value),
    );
    select.ariaLabel = `${label}: ${column.name}`;
    select.toggleAttribute("disabled", isTarget); // it changes when another column takes over
    return select;
  }
  const targetFirst = [...columns].sort((a, b) => +(b.role === "target") - +(a.role === "target"));
  const rows = targetFirst.map((column) => [
    h("span", { class: column.role }, column.name),
    cell(column, "role", ROLES, t("Role")),
    cell(column, "kind", KINDS, t("Kind")),
    column.missing ? number(column.missing, 9) : "–",
    h("span", { class: "hint" }, about(column)),
  ]);
  const heads = [t("Column"), t("Role"), t("Kind"), t("Gaps"), t("About")];
  const element = table(heads, rows, t("The columns"));
  element.classList.add("column-roles");
  return element;
}
