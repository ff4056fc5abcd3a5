/** Numbers that are drawn for each seat. */

import { button, dialog, field, inputField, numeric, textBox } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { number, parseNumber, t } from "../lib/i18n.js";

/** @typedef {import("./draft.js").Draft} Draft */

/** "2; 0,5" @param {string} name @param {number[]} values @param {(values: number[]) => void} change */
export function numberList(name, values, change) {
  const read = (/** @type {string} */ text) => {
    const parsed = text.split(/;|, /).map(parseNumber);
    return parsed.every(Number.isFinite) ? parsed : undefined;
  };
  const value = values
    .map((each) => (typeof each === "number" ? number(each, 9) : each))
    .join("; ");
  const advice = t("Enter a number, or several with a semicolon between them.");
  return textBox(h("input", { name, value, autocomplete: "off" }), read, change, advice);
}

/** @param {string} name @param {State} variable @param {() => void} changed */
export function variableFields(name, variable, changed) {
  /** @param {string} label @param {State} holder @param {string | number} key */
  const box = (label, holder, key) =>
    field(
      label,
      numeric({ signed: true })(`${name} ${key}`, holder[key] ?? 1, (value) => {
        holder[key] = value;
        changed();
      }),
    );
  const listed = (/** @type {string} */ label, /** @type {string} */ key) =>
    variable[key] &&
    field(
      label,
      numberList(`${name} ${key}`, variable[key], (values) => {
        variable[key] = values;
        changed();
      }),
    );
  const { between } = variable;
  const range = between && [
    box(t("From"), between, 0),
    box(t("To"), between, 1),
    box(t("In steps of"), variable, "step"),
  ];
  return h("div.fields", range, listed(t("One of"), "one_of"), listed(t("Never"), "without"));
}

/** Choose one that the lesson has, or make a new one. @param {Draft} draft @param {(name: string) => void} chosen */
export function variableDialog(draft, chosen) {
  const [names, variable] = [Object.keys(draft.lesson.variables ?? {}), { between: [2, 9] }];
  const taken =
    JSON.stringify(draft.lesson.steps)
      .match(/"\w+":\{/g)
      ?.join() ?? "";
  const value = [..."nmkpqrstuvw"].find(
    (each) => !names.includes(each) && !taken.includes(`"${each}"`),
  );
  const pick = (/** @type {string} */ name) => {
    box.close();
    chosen(name);
  };
  const onsubmit = (/** @type {any} */ event) => {
    event.preventDefault();
    const name = event.target.elements.variable.value;
    draft.set(["variables", name], variable);
    pick(name);
  };
  const pattern = `(?!(${[...names, "answer"].join("|")})$)[A-Za-z][A-Za-z0-9_]*`;
  const title = t("A letter or a word that is not in use yet");
  const box = dialog(
    t("Random number"),
    h(
      "p.hint",
      t(
        "Each pupil gets a number of their own in its place. A formula can use it to work out the right answer.",
      ),
    ),
    h(
      "div.buttons",
      names.map((name) => button(t("Insert {name}", { name }), () => pick(name))),
    ),
    h(
      "form.stack",
      { onsubmit },
      inputField(t("Name of a new one"), "variable", { value, pattern, title, required: true }),
      variableFields("new", variable, () => {}),
      h("button.primary", t("Add")),
    ),
  );
}
