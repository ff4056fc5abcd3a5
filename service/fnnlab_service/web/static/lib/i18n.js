import { setup } from "./setup.js";
import { isVisit, reload } from "./storage.js";

export const language = document.documentElement.lang;

/** @param {string} message @param {State} values */
export function t(message, values = {}) {
  return (setup.messages[message] ?? message).replace(/\{(\w+)\}/g, (_, name) => {
    const value = values[name];
    return typeof value === "number" ? number(value, 9) : value;
  });
}

/** @type {Map<string, Intl.NumberFormat>} */
const formats = new Map();

/** @param {number} value @param {Intl.NumberFormatOptions} options */
function format(value, options) {
  const key = JSON.stringify(options);
  const found = formats.get(key) ?? new Intl.NumberFormat(language, options);
  formats.set(key, found);
  return found
    .format(value)
    .replace(/^-(?=0([.,]0*)?$)/, "")
    .replaceAll("-", "−");
}

/** To so many significant digits, without thousands marks. @param {number} value */
export function number(value, digits = 3) {
  const size = Math.abs(value);
  const notation = size !== 0 && (size < 1e-5 || size >= 1e16) ? "scientific" : "standard";
  const whole = size >= 1 && notation === "standard" ? Math.floor(Math.log10(size)) + 1 : 1;
  const maximumSignificantDigits = Math.max(digits, whole);
  return format(value, { maximumSignificantDigits, notation, useGrouping: false });
}

/** Only a share of exactly 1 is called 100%. @param {number} share */
export function percent(share) {
  const shown = share < 1 ? Math.min(share, 0.999) : share;
  return format(shown, { style: "percent", maximumFractionDigits: 1 });
}

const times = new Intl.DateTimeFormat(language, { dateStyle: "short", timeStyle: "short" });

/** @param {string} moment */
export const time = (moment) => times.format(new Date(moment));

/** "0,5", "0.5" and "−1e-3" are all numbers. Anything else is NaN. @param {string} text */
export function parseNumber(text) {
  const plain = text.trim().replace(",", ".").replaceAll("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : Number.NaN;
}

/** For counts, where "10.000", "10,000" and "10 000" can only mean ten thousand. @param {string} text */
export function parseWhole(text) {
  return parseNumber(/^\d{1,3}([., ]\d{3})+$/.test(text.trim()) ? text.replace(/\D/g, "") : text);
}

export function switchLanguage() {
  const other = language === "de" ? "en" : "de";
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, and classrooms often have none
  document.cookie = `language=${other}; max-age=31536000; samesite=lax`;
  reload(isVisit() ? `?language=${other}${location.hash}` : location.pathname + location.hash);
}
