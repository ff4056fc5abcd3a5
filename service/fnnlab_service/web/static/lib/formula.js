/** MathML, with less typing. In a list of parts, a number is a number and a string an operator. */

import { mathml } from "./dom.js";
import { number } from "./i18n.js";

/** @typedef {Element | string | number} Part */

/** @param {Part} part */
function element(part) {
  if (typeof part === "number") return mathml("mn", number(part, 4));
  return typeof part === "string" ? mathml("mo", { stretchy: "false" }, part) : part;
}

/** @param {Part[]} parts */
export const row = (...parts) => mathml("mrow", parts.map(element));

/** @param {Part[]} parts */
export const formula = (...parts) => mathml("math", { displaystyle: "true" }, row(...parts));

/** A variable, with an index if one is given. @param {string} name @param {string | number} [index] */
export function symbol(name, index) {
  const letter = mathml("mi", name);
  const below = mathml(typeof index === "number" ? "mn" : "mi", {}, index);
  return index === undefined ? letter : mathml("msub", letter, below);
}

/** @param {Part} above @param {Part} below */
export const fraction = (above, below) => mathml("mfrac", element(above), element(below));

/** @param {Part} base @param {Part} exponent */
export const power = (base, exponent) => mathml("msup", element(base), element(exponent));

/** A number that can follow an operator: in brackets if it is negative. @param {number} value */
export const term = (value) => (value < 0 ? row("(", value, ")") : row(value));

/** @param {Part[]} terms */
export const sum = (terms) => terms.flatMap((each, index) => (index ? ["+", each] : [each]));
