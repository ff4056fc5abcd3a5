/** Uploading a table: see how it is read, correct a guess, then keep it. */

import { json } from "../lib/api.js";
import { choice, dialog, field, notice, numeric, primary, textBox } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { setup } from "../lib/setup.js";
import { columnTable } from "./columns.js";
import { describeTable } from "./data.js";
import { samples } from "./digits.js";

/** Options that name columns, and those after which the columns may have other names. */
const BY_COLUMN = ["target", "features", "leave_out", "categories", "numbers"];
const RENAMING = ["sheet", "header_row", "header_rows", "separator", "encoding"];

/** @param {string} path @param {File} file @param {State} options @returns {Promise<Schema["DatasetInfo"]>} */
export function sendTable(path, file, options = {}) {
  const body = new FormData();
  body.set("file", file);
  for (const [name, value] of Object.entries(options))
    for (const item of [value ?? []].flat()) body.append(name, item);
  return json(path, { body, once: true });
}

/** @param {string} name @returns {[string, string]} */
const asItIs = (name) => [name, name];

/** Cells as "-99; k.A.". A comma may be a decimal mark, unless a space follows. @type {Control} */
const cells = (name, value, change) =>
  textBox(
    h("input", { name, value: (value ?? []).join("; ") }),
    (text) => text.split(/;|, /).flatMap((each) => each.trim() || []),
    change,
  );

/** @param {(dataset: Schema["DatasetInfo"]) => void} done */
export function uploadDialog(done) {
  const problem = notice();
  const [guesses, result] = [h("div.fields"), h("div")];
  const reading = h("details", { hidden: true }, h("summary", t("How the file is read")), guesses);
  const status = h("p", { role: "status" });
  const input = h("input", { type: "file" });
  /** @type {State} */
  let options = {};
  let asked = 0;

  async function use() {
    const file = /** @type {File} */ (input.files?.[0]);
    keep.disabled = true;
    await problem.guard(async () => {
      done(await sendTable("/datasets?reuse=true", file, options));
      box.close();
    });
    keep.disabled = false;
  }
  const keep = primary(t("Use this table"), use, { disabled: true });

  /** @param {string} name @returns {(value: any) => void} */
  const set = (name) => (value) => {
    if (RENAMING.includes(name)) for (const each of BY_COLUMN) delete options[each];
    options[name] = value;
    preview();
  };

  /** Put a column on one list of the options, and take it off the others. @param {string} name @param {string} list @param {string[]} lists */
  function move(name, list, lists) {
    for (const each of lists) {
      const others = (options[each] ?? []).filter((/** @type {string} */ other) => other !== name);
      options[each] = each === list ? [...others, name] : others;
    }
    preview();
  }

  /** @param {Schema["DatasetInfo"]} dataset */
  function show(dataset) {
    const { columns, suggested } = dataset;
    /** @param {string} name @param {string} role */
    const cast = (name, role) => {
      options.target = role === "target" ? name : suggested.target;
      const lists = { feature: "features", unused: "leave_out" };
      move(name, Object(lists)[role], Object.values(lists));
    };
    if (dataset.image) return redraw(result, samples(dataset), h("div", describeTable(dataset)));
    const targets = choice(columns.map(({ name }) => asItIs(name)));
    redraw(
      result,
      field(
        t("Target: the column to predict"),
        targets("target", suggested.target, (name) => cast(name, "target")),
      ),
      columnTable(columns, {
        role: ({ name }, role) => cast(name, role),
        kind: ({ name }, kind) =>
          move(name, kind === "number" ? "numbers" : "categories", ["numbers", "categories"]),
      }),
      h("div", describeTable(dataset)),
    );
  }

  /** @param {string[]} sheets */
  function showGuesses(sheets, arePictures = false) {
    const unsuitable = sheets.length ? ["separator", "encoding"] : [];
    const fields = setup.reading.map(({ name, label, kind, choices }) => {
      const known = name === "sheet" ? sheets.map(asItIs) : choices;
      const typed = kind === "array" ? cells : numeric({ whole: true, empty: t("guess") });
      const control = known.length ? choice([[null, t("guess")], ...known]) : typed;
      const applies = name === "sheet" ? sheets.length > 1 : !unsuitable.includes(name);
      return (
        applies &&
        arePictures === (name === "pictures") &&
        field(label, control(name, options[name] ?? null, set(name)))
      );
    });
    redraw(guesses, fields);
    reading.hidden = false;
    reading.open ||= sheets.length > 1 || arePictures;
  }

  async function preview() {
    const [file, turn] = [input.files?.[0], ++asked];
    if (!file) return;
    keep.disabled = true;
    fill(status, t("Reading…"));
    const reply = sendTable("/dataset-preview", file, options);
    await Promise.allSettled([reply]);
    if (turn !== asked) return;
    keep.disabled = !(await problem.guard(async () => {
      const dataset = await reply;
      show(dataset);
      showGuesses(dataset.read?.sheets ?? [], Boolean(dataset.image));
    }));
    reading.open ||= keep.disabled; // a refusal may ask for one of these
    fill(status);
  }

  input.addEventListener("change", () => {
    options = {};
    showGuesses([]);
    fill(result);
    preview();
  });
  const box = dialog(
    t("Upload a table"),
    field(t("CSV, text, Excel or OpenDocument file"), input),
    h("p.hint", t("Or pictures: a zip archive with a folder for each label.")),
    reading,
    result,
    h("footer", keep, status, problem.element),
  );
  box.classList.add("wide", "upload");
}
