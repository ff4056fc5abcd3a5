/** A control for each path in a topic's request. */

import { FIELDS } from "../lab/fields.js";
import { choice, field, numeric } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { number, parseNumber, t } from "../lib/i18n.js";
import { TRAINABLE } from "../lib/names.js";
import { kernelBuilder, matrixBox } from "./kernel.js";

const whole = numeric({ whole: true });
const KERNELS = /** @type {[string, string][]} */ ([
  ["linear", "Linear"],
  ["polynomial", t("Polynomial")],
  ["rbf", "RBF"],
]);

/** @type {Record<string, import("../lab/fields.js").Field>} */
const OWN = {
  seeds: { label: "Seeds", control: whole },
  folds: { label: t("Folds"), control: whole },
  samples: { label: t("Samples"), control: whole },
  components: { label: t("Components"), control: whole },
  gamma: { label: "γ", control: numeric() },
  degree: { label: t("Degree"), control: whole },
  kernel: { label: "Kernel", control: choice(KERNELS) },
  gram: { label: t("Gram matrix"), control: matrixBox },
};

/** What a study can vary, with values to start from. @type {Record<string, any[]>} */
const SERIES = {
  "derived.degree": [1, 2, 3, 5, 7, 9],
  "architecture.hidden": [[1], [2], [4], [8], [16], [64]],
  "training.l2": [0.0001, 0.001, 0.01, 0.1, 1],
  "training.l1": [0.0001, 0.001, 0.01, 0.1, 1],
  "training.learning_rate": [0.001, 0.01, 0.1, 1],
  "training.batch_size": [8, 32, 128],
  "split.train": [10, 20, 40, 80],
  "architecture.activation": TRAINABLE,
  loss: ["cce", "mse"],
};

/** "1; 2; 8x8" or "1 2 8x8" @param {string} path @param {string} text */
function readSeries(path, text) {
  const words = text
    .toLowerCase()
    .split(/,?\s+|;/)
    .filter(Boolean)
    .flatMap((word) => (/^(\d+,){2}|^[a-z]/.test(word) ? word.split(",") : [word]));
  const values = words.map((word) => {
    if (path === "architecture.hidden")
      return word
        .split(/[x×-]/)
        .map(Number)
        .filter((units) => units !== 0);
    return typeof SERIES[path]?.[0] === "string" ? word : parseNumber(word);
  });
  return values.length && !values.flat().some(Number.isNaN) ? values : undefined;
}

/** @param {Record<string, any[]>} vary @param {(vary: Record<string, any[]>) => void} change */
function varying(vary, change) {
  const [[path, values]] = Object.entries(vary);
  const options = choice(Object.keys(SERIES).map((each) => [each, FIELDS[each].label]));
  const shown = values.map((each) =>
    Array.isArray(each) ? each.join("x") || "0" : typeof each === "number" ? number(each, 9) : each,
  );
  const box = h("textarea", { name: "values", rows: 2, spellcheck: "false" }, shown.join("; "));
  box.addEventListener("change", () => {
    const read = readSeries(path, box.value);
    box.setCustomValidity(read ? "" : t("Put a semicolon between the values."));
    if (box.reportValidity() && read) change({ [path]: read });
  });
  return h(
    "div",
    { class: "wide stack" },
    field(
      t("What to vary"),
      options("vary", path, (each) => change({ [each]: SERIES[each] })),
    ),
    field(t("Values"), box),
  );
}

/**
 * @param {string} path @param {any} value @param {(value: any) => void} change
 * @param {Schema["DatasetInfo"][]} datasets @param {string} chosen The id of the dataset.
 */
export function setting(path, value, change, datasets, chosen) {
  const name = path.replace(/^base\./, "");
  if (name === "vary") return varying(value, change);
  if (name === "kernel" && typeof value === "object")
    return h("div", { class: "wide" }, kernelBuilder(name, value, change));
  if (name === "dataset")
    return field(
      t("Dataset"),
      choice(datasets.map(({ id, title }) => [id, title]))(name, value, change),
    );
  if (name === "target") {
    const columns = datasets.find(({ id }) => id === chosen)?.columns ?? [];
    const targets = choice(columns.map((column) => [column.name, column.name]));
    return field(
      t("Target"),
      targets(name, value ?? datasets.find(({ id }) => id === chosen)?.suggested.target, change),
    );
  }
  const { label, control } = OWN[name] ?? FIELDS[name];
  const made = field(label, control(name, value ?? null, change));
  made.classList.toggle("wide", name === "gram");
  return made;
}
