/** The explorer's calculations, written out with the API's numbers in them. */

import { h } from "../lib/dom.js";
import { formula, fraction, power, row, sum, symbol, term } from "../lib/formula.js";
import { t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";

/** @param {Schema["Step"][]} steps @returns {Record<string, number[]>} */
const byName = (steps) => Object.fromEntries(steps.map(({ name, values }) => [name, values]));

/** @param {string} title @param {Element[]} lines */
export const working = (title, lines) =>
  h(
    "div",
    h("h3", title),
    h(
      "div.working.scrolls",
      { tabindex: 0, role: "group", "aria-label": title },
      lines.map((line) => h("p", line)),
    ),
  );

/** @param {Schema["SoftmaxReply"]} reply @param {number} target */
export function workings(reply, target) {
  const {
    logits,
    powers,
    sum: [total],
    probabilities: p,
    target: y,
  } = byName(reply.steps);
  const {
    errors,
    "weighted error": [mean],
  } = byName(reply.mse.steps);
  const shifted = reply.steps[1].formula.includes("max");
  const e = (/** @type {number} */ z) =>
    power(symbol("e"), shifted ? row(z, "−", term(Math.max(...logits))) : z);
  const slope = (/** @type {number} */ at) =>
    fraction(row("∂", symbol("L")), row("∂", symbol("z", at + 1)));
  const half = fraction(1, 2);
  return [
    working("Softmax", [
      formula(symbol("S"), "=", ...sum(logits.map(e))),
      formula("=", ...sum(powers), "=", total),
      ...p.map((value, at) =>
        formula(
          symbol("p", at + 1),
          "=",
          fraction(e(logits[at]), symbol("S")),
          "=",
          fraction(powers[at], total),
          "=",
          value,
        ),
      ),
    ]),
    working(NAMES.cce, [
      formula(
        symbol("L"),
        "=",
        "−",
        "ln",
        symbol("p", target + 1),
        "=",
        "−",
        "ln",
        p[target],
        "=",
        reply.cce.loss,
      ),
      ...p.map((value, at) =>
        formula(
          slope(at),
          "=",
          symbol("p", at + 1),
          "−",
          symbol("y", at + 1),
          "=",
          value,
          "−",
          y[at],
          "=",
          reply.cce.gradient[at],
        ),
      ),
    ]),
    working(NAMES.mse, [
      formula(symbol("d", "i"), "=", symbol("p", "i"), "−", symbol("y", "i")),
      formula(
        symbol("L"),
        "=",
        half,
        "(",
        ...sum(errors.map((error) => power(term(error), 2))),
        ")",
        "=",
        reply.mse.loss,
      ),
      formula(symbol("m"), "=", "∑", symbol("p", "i"), symbol("d", "i"), "=", mean),
      ...p.map((value, at) =>
        formula(
          slope(at),
          "=",
          symbol("p", at + 1),
          "(",
          symbol("d", at + 1),
          "−",
          symbol("m"),
          ")",
          "=",
          value,
          "·",
          "(",
          errors[at],
          "−",
          term(mean),
          ")",
          "=",
          reply.mse.gradient[at],
        ),
      ),
    ]),
    shifted &&
      h(
        "p.hint",
        t(
          "The largest logit is subtracted first. That changes no probability, and keeps the numbers small.",
        ),
      ),
  ];
}
