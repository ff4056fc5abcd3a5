/** The service's description of the settings, and its names for their values. */

import { number } from "./i18n.js";
import { setup } from "./setup.js";

export const { names: NAMES, short: SHORT, settings: SETTINGS, parts: PARTS } = setup;

/** @param {string[]} values @returns {[string, string][]} */
export const named = (...values) => values.map((value) => [value, NAMES[value]]);

/** @param {string} path @param {State} spec By dotted path. */
export const applies = (path, spec) =>
  Object.entries(SETTINGS[path]?.when ?? {}).every(([other, values]) =>
    [null, ...values].includes(spec[other] ?? SETTINGS[other].default ?? null),
  );

/** What a run's slider runs over, and where it starts. @param {Schema["RunSpec"]} spec */
export const kindOf = (spec) => setup.kinds[spec.model.kind];

/** "Epoch 7", or "k = 7". @param {Schema["RunSpec"]} spec @param {number} epoch */
export const epochText = (spec, epoch) =>
  `${kindOf(spec).epoch.replace(/^.$/, "$& =")} ${number(epoch, 9)}`;

/** Those that can be varied in this way. @param {"pair" | "series"} way @returns {[string, string][]} */
export const settingsWith = (way) =>
  Object.entries(SETTINGS).flatMap(([path, each]) =>
    each[way].length ? [[path, each.label]] : [],
  );

/** @param {string} path @param {any} value @returns {string} */
export function valueText(path, value) {
  const { choices = [], empty = "" } = SETTINGS[path] ?? {};
  if (typeof value === "number") return number(value, 6);
  if (typeof value === "boolean") return value ? "✓" : "✗";
  if (typeof value === "string") return choices.find(([each]) => each === value)?.[1] ?? value;
  const parts = Array.isArray(value)
    ? value.map((each) => valueText(path, each))
    : Object.entries(value ?? {}).map(([inner, each]) => settingText(inner, each));
  return listed(parts, path === "architecture.hidden" ? ", " : "; ") || empty || "–";
}

/** The first few of many. @param {string[]} texts */
export const listed = (texts, separator = "; ", most = 12) =>
  [...texts.slice(0, most), ...(texts.length > most ? ["…"] : [])].join(separator);

/** "Hidden units: 8" @param {string} path @param {any} value @param {Schema["DatasetInfo"][]} datasets */
export function settingText(path, value, datasets = []) {
  const title = path === "dataset" && datasets.find(({ id }) => id === value)?.title;
  return `${SETTINGS[path]?.label ?? path}: ${title || valueText(path, value)}`;
}
