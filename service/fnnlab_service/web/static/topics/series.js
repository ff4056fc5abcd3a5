/** What a study varies, and the list of its values. */

import { choice, field, textBox } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { number, parseNumber, t } from "../lib/i18n.js";
import { SETTINGS, settingsWith } from "../lib/names.js";

/** "1; 2; 8x8", "1 2" or "1,10". Undefined if a comma could be meant either way. @param {string} text @param {string} [kind] */
function readSeries(text, kind) {
  let words = text
    .toLowerCase()
    .split(/,?\s+|;/)
    .filter(Boolean);
  // Only among other separators, and between decimals, is a comma a decimal mark.
  if (kind !== "number" || (words.length === 1 && !/;|^[^.]*\b0\d*,[^.]*$/.test(text)))
    words = words.flatMap((word) => word.split(",")).filter(Boolean);
  else if (words.length === 1 && !text.includes(";")) return undefined;
  if (words.some((word) => /^0\d|,\d*0$/.test(word))) return undefined;
  const layers = (/** @type {string} */ word) =>
    word === "0" ? [] : word.split(/[x×-]/).map(parseNumber);
  const values = words.map((word) =>
    kind === "choice" ? word : kind === "sizes" ? layers(word) : parseNumber(word),
  );
  return values.length && !values.flat().some(Number.isNaN) ? values : undefined;
}

/** @param {Record<string, any[]>} vary @param {(vary: Record<string, any[]>) => void} change */
export function seriesFields(vary, change) {
  const [[path, values] = []] = Object.entries(vary);
  const word = (/** @type {any} */ each) =>
    Array.isArray(each) ? each.join("x") || "0" : Number.isFinite(each) ? number(each, 9) : each;
  const shown = [values].flat().map(word);
  const choose = (/** @type {string} */ each) => change({ [each]: SETTINGS[each].series });
  const box = textBox(
    h("textarea", { name: "values", rows: 2, spellcheck: "false" }, shown.join("; ")),
    (text) => readSeries(text, SETTINGS[`${path}`]?.kind),
    (read) => change({ [`${path}`]: read }),
    t("Put a semicolon between the values."),
  );
  return [
    field(SETTINGS.vary.label, choice(settingsWith("series"))("vary", path, choose)),
    field(t("Values"), box),
  ];
}
