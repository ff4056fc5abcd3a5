/** Controls that stand for one place in a draft. Each has room for that place's problem. */

import { rich } from "../lessons/question.js";
import { json } from "../lib/api.js";
import { button, field, notice, numeric, quiet } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { language, number, t } from "../lib/i18n.js";
import { variableDialog } from "./variables.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Path} Path */

/** @param {Path} path */
export const nameOf = (path) => path.join(".");

/** Where the problems of this place are shown, and of any within it that has no room of its own. @param {Path} path */
export const problemsAt = (path) => h("p.problem.wide", { "data-field": nameOf(path) });

/** @param {string} label @param {string} sign @param {() => unknown} action */
export const icon = (label, sign, action, disabled = false) =>
  button(sign, action, { class: "quiet icon", title: label, "aria-label": label, disabled });

/** @param {Draft} draft @param {Path} path @param {string} label */
export const remover = (draft, path, label) => icon(label, "✕", () => draft.set(path, undefined));

/** A box whose every keystroke goes into the draft. @param {"input" | "textarea"} tag @param {State} attributes @param {string} value @param {(text: string) => void} change */
export function liveBox(tag, attributes, value, change) {
  const oninput = (/** @type {any} */ { target }) => {
    target.defaultValue = target.value;
    change(target.value);
  };
  return Object.assign(h(tag, { autocomplete: "off", ...attributes, oninput }), {
    defaultValue: value,
  });
}

/** A plain text becomes one for each language once the other language is edited. @param {Draft} draft @param {Path} path @param {string} text */
function write(draft, path, text) {
  const old = draft.get(path);
  const isPlain = !(old instanceof Object) && (!old || draft.language === language);
  const others = old instanceof Object ? old : { [language]: old };
  draft.set(path, isPlain ? text : { ...others, [draft.language]: text });
}

/** @param {Draft} draft @param {Path} path @param {State} attributes */
export const textArea = (draft, path, attributes = {}) =>
  liveBox(
    "textarea",
    { name: nameOf(path), rows: 1, lang: draft.language, ...attributes },
    draft.say(draft.get(path)),
    (text) => write(draft, path, text),
  );

/** @param {Draft} draft @param {Path} path @param {string} label */
export function line(draft, path, label, placeholder = "") {
  const about = { name: nameOf(path), placeholder, maxlength: 200 };
  const box = liveBox("input", about, draft.say(draft.get(path)), (text) =>
    write(draft, path, text),
  );
  return h("div", field(label, box), problemsAt(path));
}

/**
 * @param {Draft} draft @param {Path} path @param {string} label
 * @param {{empty?: string, percent?: boolean, usual?: number}} kind A share is typed in percent.
 */
export function amount(draft, path, label, { empty, percent, usual } = {}) {
  const [factor, value] = [percent ? 100 : 1, draft.get(path) ?? usual];
  const box = numeric({ signed: true, empty })(
    nameOf(path),
    value == null ? null : value * factor,
    (typed) =>
      draft.set(path, typed === null ? undefined : Number((typed / factor).toPrecision(12))),
  );
  return field(percent ? `${label} (%)` : label, box);
}

/** By text, as the service has drawn it. @type {Map<string, Schema["Rich"]>} */
const drawn = new Map();
/** By field, so that the last one stays while the next is on its way. @type {Map<string, {text: string, shown?: Schema["Rich"], timer?: number}>} */
const previews = new Map();

/** How a text will look, if that is not how it was typed. @param {Draft} draft @param {Path} path */
export function preview(draft, path) {
  const [typed, key] = [draft.say(draft.get(path)), `${draft.path} ${nameOf(path)}`];
  if (!/[$*|#`]|!\[|\{\{|^- /m.test(typed)) return null;
  const text = typed.replace(/\{\{(\w+)\}\}/g, (whole, name) =>
    draft.lesson.variables?.[name] ? number(draft.sample(whole), 6) : whole,
  );
  const known = previews.get(key) ?? { text: "" };
  previews.set(key, known);
  known.shown = drawn.get(text) ?? known.shown;
  if (known.text !== text && !drawn.has(text)) {
    clearTimeout(known.timer);
    known.timer = setTimeout(
      async () => {
        await json("/rich-text", { body: { text } }).then(
          (reply) => drawn.set(text, reply),
          () => {},
        );
        draft.draw();
      },
      known.shown ? 400 : 0,
    );
  }
  known.text = text;
  return known.shown && h("div.shown.wide", rich(known.shown));
}

/** A text with formulas, pictures and each pupil's own numbers. @param {Draft} draft @param {Path} path @param {string} label */
export function prose(draft, path, label, rows = 2) {
  /** Around what is selected. @param {string} before */
  function insert(before, example = "", after = "") {
    const box = /** @type {HTMLTextAreaElement} */ (document.getElementsByName(nameOf(path))[0]);
    const { selectionStart: start, selectionEnd: end, value } = box;
    const inner = (after && value.slice(start, end)) || example;
    write(draft, path, value.slice(0, start) + before + inner + after + value.slice(end));
    box.focus();
    box.setSelectionRange(start + before.length, start + before.length + inner.length);
  }

  /** @param {File | undefined} file */
  async function addPicture(file) {
    if (!file) return;
    const [body, problem] = [new FormData(), notice()];
    body.set("file", file);
    const about = file.name.replace(/\.\w+$|[[\]]/g, "");
    const upload = async () =>
      insert(`\n\n![${about}](${(await json("/pictures", { body })).name})\n\n`);
    if (!(await problem.guard(upload))) alert(problem.element.textContent);
  }

  function choosePicture() {
    const chooser = h("input", { type: "file", accept: "image/*" });
    chooser.onchange = () => addPicture(chooser.files?.[0]);
    chooser.click();
  }

  const onpaste = (/** @type {ClipboardEvent} */ { clipboardData: data }) =>
    !data?.getData("text/plain") && addPicture(data?.files[0]);
  const own = (/** @type {string} */ name) => insert(`{{${name}}}`);
  const tools = h(
    "div.tools",
    quiet(t("Bold"), () => insert("**", t("important"), "**")),
    quiet(t("Formula"), () => insert("$", "\\frac{a}{b} + x_1^2", "$")),
    quiet(t("Picture"), choosePicture),
    quiet(t("Random number"), () => variableDialog(draft, own)),
  );
  const box = field(label, textArea(draft, path, { rows, onpaste }));
  return h("div.prose", box, tools, problemsAt(path), preview(draft, path));
}

/** @param {HTMLElement} page @param {Schema["LessonProblem"][]} problems */
export function showProblems(page, problems) {
  const places = /** @type {HTMLElement[]} */ ([...page.querySelectorAll("[data-field]")]);
  places.sort((a, b) => String(b.dataset.field).length - String(a.dataset.field).length);
  for (const place of places) fill(place);
  for (const { field: path, detail } of problems)
    places.find(({ dataset }) => `${path}.`.startsWith(`${dataset.field}.`))?.append(`${detail} `);
}
