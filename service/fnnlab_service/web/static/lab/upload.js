/** Uploading a table: see how it is read, correct a guess, then keep it. */

import { json } from "../lib/api.js";
import { button, choice, dialog, field, notice, numeric } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { columnTable } from "./columns.js";
import { describeTable } from "./data.js";

/** @typedef {import("../lib/controls.js").Control} Control */

/** Options that name columns, and those after which the columns may have other names. */
const BY_COLUMN = ["target", "features", "leave_out", "categories", "numbers"];
const RENAMING = ["sheet", "header_row", "header_rows", "separator", "encoding"];

/** @param {string} path @param {File} file @param {Record<string, any>} options @returns {Promise<Schema["DatasetInfo"]>} */
export function sendTable(path, file, options = {}) {
  const body = new FormData();
  body.set("file", file);
  for (const [name, value] of Object.entries(options))
    for (const item of [value ?? []].flat()) body.append(name, item);
  return json(path, { body, once: true });
}

/** @param {[any, string][]} options */
const orGuess = (...options) => choice([[null, t("guess")], ...options]);
/** @param {string} name @returns {[string, string]} */
const asItIs = (name) => [name, name];

/** Cells as "-99; k.A.". A comma may be a decimal mark, unless a space follows. @type {Control} */
const cells = (name, value, change) => {
  const read = () => input.value.split(/;|, /).map((each) => each.trim());
  const input = h("input", {
    name,
    value: (value ?? []).join("; "),
    onchange: () => change(read().filter(Boolean)),
  });
  return input;
};

/** @param {string[]} sheets @returns {[string, string, Control][]} */
function readingOptions(sheets) {
  const row = numeric({ whole: true, empty: t("guess") });
  /** @type {[string, string, Control][]} */
  const every = [
    ["sheet", t("Sheet"), orGuess(...sheets.map(asItIs))],
    ["header_row", t("Header row (0: none)"), row],
    ["header_rows", t("Number of header rows"), row],
    ["decimal", t("Decimal mark"), orGuess(["comma", t("Comma")], ["point", t("Point")])],
    [
      "separator",
      t("Separator"),
      orGuess(
        ["comma", t("Comma")],
        ["semicolon", t("Semicolon")],
        ["tab", "Tab"],
        ["space", t("Space")],
        ["bar", "|"],
      ),
    ],
    [
      "encoding",
      t("Encoding"),
      orGuess(...["utf-8", "utf-16", "windows-1252", "mac-roman", "cp850"].map(asItIs)),
    ],
    ["missing_values", t("Missing, such as -1; 99"), cells],
    ["real_values", t("Not missing, such as NA"), cells],
  ];
  const unsuitable = sheets.length ? ["separator", "encoding"] : [];
  return every.filter(([name]) =>
    name === "sheet" ? sheets.length > 1 : !unsuitable.includes(name),
  );
}

/** @param {(dataset: Schema["DatasetInfo"]) => void} done */
export function uploadDialog(done) {
  const problem = notice();
  const [guesses, result] = [h("div", { class: "fields" }), h("div")];
  const status = h("p", { role: "status" });
  const input = h("input", { type: "file" });
  /** @type {Record<string, any>} */
  let options = {};
  let asked = 0;

  const keep = button(
    t("Use this table"),
    async () => {
      keep.disabled = true;
      const file = input.files?.[0];
      const kept =
        file &&
        (await problem.guard(async () => done(await sendTable("/datasets", file, options))));
      if (kept) box.close();
      keep.disabled = false;
    },
    { class: "primary", disabled: true },
  );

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
      move(name, { feature: "features", unused: "leave_out" }[role] ?? "", [
        "features",
        "leave_out",
      ]);
    };
    const targets = choice(columns.map(({ name }) => asItIs(name)));
    fill(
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
      h("div", {}, describeTable(dataset)),
    );
  }

  /** @param {string[]} sheets */
  function showGuesses(sheets) {
    // They stay as they are while they are the same, so that typing in one is not disturbed.
    if (guesses.dataset.sheets === sheets.join()) return;
    guesses.dataset.sheets = sheets.join();
    fill(
      guesses,
      readingOptions(sheets).map(([name, label, control]) =>
        field(label, control(name, options[name] ?? null, set(name))),
      ),
    );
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
      showGuesses(dataset.read?.sheets ?? []);
    }));
    fill(status);
  }

  input.addEventListener("change", () => {
    options = {};
    delete guesses.dataset.sheets;
    showGuesses([]);
    fill(result);
    preview();
  });
  const box = dialog(
    t("Upload a table"),
    field(t("CSV, text, Excel or OpenDocument file"), input),
    guesses,
    result,
    h("footer", {}, keep, status, problem.element),
  );
  box.classList.add("wide", "upload");
}
