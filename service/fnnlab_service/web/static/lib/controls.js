/** Form controls. Each takes a name, its value, and what to call when the user changes it. */

import { fill, h, listen, same } from "./dom.js";
import { number, parseNumber, parseWhole, t } from "./i18n.js";

/** @typedef {(name: string, value: any, change: (value: any) => void) => HTMLElement} Control */

/** @param {string} label @param {Child} control */
export const field = (label, control) => h("label.field", h("span", label), control);

/** @param {string} label @param {() => unknown} onclick @param {State} attributes */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** A button of little weight, or the one that matters most. @type {(typeof button)[]} */
export const [quiet, primary] = ["quiet", "primary"].map(
  (look) => (label, onclick, more) => button(label, onclick, { class: look, ...more }),
);

/** @param {Child[]} content */
export const settingsCard = (...content) =>
  h("section.card.settings", { "aria-label": t("Settings") }, ...content);

/** @param {[any, string][]} options Values and their labels. @returns {Control} */
export const choice = (options) => (name, value, change) => {
  const known = options.some(([each]) => same(each, value));
  const all = known ? options : [...options, [value, String(value ?? "–")]];
  return h(
    "select",
    { name, onchange: (/** @type {any} */ { target }) => change(all[target.selectedIndex][0]) },
    all.map(([each, label]) => h("option", { selected: same(each, value) }, label)),
  );
};

/**
 * Makes a box refuse, with `advice`, what `read` cannot make sense of and so gives as undefined.
 * @param {HTMLElement} box @param {(text: string) => any} read @param {(value: any) => void} change
 */
export const textBox = (box, read, change, advice = "") =>
  listen(box, "onchange", ({ target }) => {
    const value = read(target.value);
    target.setCustomValidity(value === undefined ? advice : "");
    if (!target.reportValidity()) return;
    target.defaultValue = target.value; // the typing is over
    change(value);
  });

/** @param {string} name @param {string} value @param {State} more */
const input = (name, value, more = {}) => h("input", { name, value, autocomplete: "off", ...more });

/** @param {number} example */
const needsNumber = (example) => t("Enter a number, such as {example}.", { example });

/**
 * @param {{whole?: boolean, signed?: boolean, empty?: string}} kind `empty` is what no value means.
 * @returns {Control}
 */
export const numeric =
  ({ whole, signed, empty } = {}) =>
  (name, value, change) => {
    const read = (/** @type {string} */ text) => {
      const parsed = (whole ? parseWhole : parseNumber)(text);
      return empty && !text.trim() ? null : Number.isFinite(parsed) ? parsed : undefined;
    };
    const inputmode = signed ? "text" : whole ? "numeric" : "decimal"; // a phone's number pad has no minus
    const shown = typeof value === "number" ? number(value, 9) : "";
    const box = input(name, shown, { inputmode, placeholder: empty || null });
    return textBox(box, read, change, needsNumber(whole ? 12 : 0.5));
  };

/** Layer sizes as "8, 8". @type {Control} */
const sizes = (name, value, change) => {
  const read = (/** @type {string} */ text) => {
    const units = (text.match(/^-|[^\s,;x×-]+/g) ?? []).map(Number).filter((each) => each !== 0);
    return units.every(Number.isInteger) ? units : undefined;
  };
  const box = input(name, [value ?? []].flat().join(", "), { placeholder: t("none") });
  return textBox(box, read, change, needsNumber(12));
};

/** A number or a list as in JSON, and any other text as it is. @type {Control} */
const anything = (name, value, change) => {
  const read = (/** @type {string} */ text) => {
    try {
      return JSON.parse(text || "null");
    } catch {
      return Number.isNaN(parseNumber(text)) ? text : parseNumber(text);
    }
  };
  const shown = typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
  return textBox(input(name, shown), read, change);
};

/** @type {Control} */
export const check = (name, value, change) =>
  listen(h("input", { type: "checkbox", name, checked: Boolean(value) }), "onchange", (event) =>
    change(event.target.checked),
  );

/** The control for a setting as the service describes it. @param {Partial<import("./setup.js").Setting>} setting @returns {Control} */
export function controlOf({ kind = "", choices = [], signed, empty }) {
  const digits = numeric({ whole: kind === "integer", signed, empty });
  const byKind = { choice: choice(choices), boolean: check, sizes };
  return Object(byKind)[kind] ?? (["integer", "number"].includes(kind) ? digits : anything);
}

/** @param {string} label @param {Child} box */
export const checkField = (label, box) => h("label.check", box, label);

/**
 * − value +
 * @param {string} name @param {string} label @param {number} value @param {number[]} limits @param {(value: number) => void} change
 */
export function stepper(name, label, value, [least, most], change) {
  /** @param {string} sign @param {number} to @param {string} spoken */
  function step(sign, to, spoken) {
    const disabled = to < least || to > most;
    return button(sign, () => change(to), { name: name + sign, disabled, "aria-label": spoken });
  }
  const [fewer, more] = [step("−", value - 1, t("Fewer")), step("+", value + 1, t("More"))];
  const row = h("div.stepper", fewer, h("output", value), more);
  return h("div.field", { role: "group", "aria-label": label }, h("span", label), row);
}

/** A place for the API's refusals. */
export function notice() {
  const element = h("p.problem", { role: "alert" });

  /** Run an action, and show what it throws. @param {() => unknown} action */
  async function guard(action) {
    try {
      await action();
      fill(element);
      return true;
    } catch (error) {
      if (!(error instanceof Error && "status" in error)) throw error;
      fill(element, error.message);
      return false;
    }
  }

  /** A button's listener, which first asks the question if there is one. @param {() => unknown} action @param {string | false} question */
  const tap =
    (action, question = false) =>
    () =>
      (!question || confirm(question)) && guard(action);
  return { element, guard, tap };
}

/** @param {string} title @param {Child[]} content */
export function dialog(title, ...content) {
  const close = () => box.dispatchEvent(new Event("cancel", { cancelable: true })) && box.close();
  const head = h("header", h("h2", title), button(t("Close"), close));
  /** @type {HTMLDialogElement} */
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, head, ...content);
  document.body.append(box);
  box.showModal();
  return box;
}

/** Close and Escape ask `mayClose` first. @param {HTMLDialogElement} element @param {() => boolean | Promise<boolean>} mayClose */
export function beforeClosing(element, mayClose) {
  element.addEventListener("cancel", async (event) => {
    event.preventDefault();
    if (await mayClose()) element.close();
  });
}

/** @typedef {ReturnType<typeof notice>} Notice */

/** For a dialog that is sent as a whole. @param {string} label @param {string} name @param {State} attributes */
export const inputField = (label, name, attributes) =>
  field(label, h("input", { name, ...attributes }));

/**
 * A dialog that closes once `submit` has taken its fields, and shows a refusal otherwise.
 * @param {string} title @param {Child} fields @param {(values: State) => Promise<unknown>} submit
 */
export function formDialog(title, fields, submit) {
  const [problem, confirm] = [notice(), h("button.primary", "OK")];
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    confirm.disabled = true;
    if (await problem.guard(() => submit(Object.fromEntries(new FormData(form))))) box.close();
    confirm.disabled = false;
  };
  const form = h("form.stack", { onsubmit }, fields, problem.element, confirm);
  const box = dialog(title, form);
}
