/** MathML, written almost as on paper: formula`{∂ L} / {∂ z_${at}} = ${p} − ${y}`. */

import { h, mathml } from "./dom.js";
import { number } from "./i18n.js";

/** @type {Record<string, string>} */
const JOINS = { _: "msub", "^": "msup", "/": "mfrac" };

/** Braces group, and a list of values is their sum. @param {readonly string[]} texts @param {any[]} values @returns {Element} */
export function math(texts, ...values) {
  const words = (/** @type {string} */ text) => text.match(/[\p{L}\d]+|\S/gu) ?? [];
  const tokens = texts.flatMap((text, at) => [...words(text), ...values.slice(at, at + 1)]);

  /** @param {string} before @returns {Node} */
  function atom(before = "") {
    const token = tokens.shift();
    if (token === "{") return group();
    if (token instanceof Node) return token.cloneNode(true);
    if (Array.isArray(token)) return math(["", ...token.slice(1).map(() => "+"), ""], ...token);
    if (token < 0 && (/^[+−·]$/.test(before) || tokens[0] === "^")) return math`(${token})`;
    if (Number.isFinite(Number(token))) return mathml("mn", number(Number(token), 4));
    if (token === "ln") return mathml("mo", { lspace: "0", rspace: "0.17em" }, token);
    return /^\p{L}/u.test(token) ? mathml("mi", token) : mathml("mo", { stretchy: "false" }, token);
  }

  function group() {
    /** @type {Node[]} */
    const parts = [];
    while (tokens.length && tokens[0] !== "}") {
      const join = JOINS[tokens[0]] && JOINS[tokens.shift()];
      parts.push(join ? mathml(join, parts.pop(), atom()) : atom(parts.at(-1)?.textContent ?? ""));
    }
    tokens.shift();
    return mathml("mrow", parts);
  }
  return group();
}

/** A line of its own. @param {readonly string[]} texts @param {any[]} values */
export const formula = (texts, ...values) =>
  h("p", mathml("math", { displaystyle: "true" }, math(texts, ...values)));

/** @param {string} title @param {Child} lines */
export function working(title, lines, text = "") {
  const about = { tabindex: 0, role: "group", "aria-label": title };
  return h("div", h("h3", title), text && h("p", text), h("div.working.scrolls", about, lines));
}
