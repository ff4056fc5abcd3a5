/** The explorer's calculations, written out with the API's numbers in them. */

import { h } from "../lib/dom.js";
import { formula, math, working } from "../lib/formula.js";
import { t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";

const SHIFT = t(
  "The largest logit is subtracted first. That changes no probability, and keeps the numbers small.",
);

/** @param {Schema["Step"][]} steps @returns {Record<string, number[]>} */
const byName = (steps) => Object.fromEntries(steps.map(({ name, values }) => [name, values]));

/** @param {Schema["SoftmaxReply"]} reply @param {number} target */
export function workings({ steps, cce, mse }, target) {
  const { logits, powers, sum, probabilities: p, target: y } = byName(steps);
  const { errors, "weighted error": mean } = byName(mse.steps);
  const shifted = steps[1].formula.includes("max");
  const e = logits.map((z) => (shifted ? math`e^{${z} − ${Math.max(...logits)}}` : math`e^${z}`));
  const lines = (/** @type {(k: number, at: number) => Element} */ line) =>
    p.map((_, at) => line(at + 1, at));
  return [
    working(NAMES.softmax, [
      formula`S = ${e}`,
      formula`= ${powers} = ${sum}`,
      lines((k, at) => formula`p_${k} = ${e[at]} / S = ${powers[at]} / ${sum} = ${p[at]}`),
    ]),
    working(NAMES.cce, [
      formula`L = −ln p_${target + 1} = −ln ${p[target]} = ${cce.loss}`,
      lines(
        (k, at) =>
          formula`{∂L} / {∂z_${k}} = p_${k} − y_${k} = ${p[at]} − ${y[at]} = ${cce.gradient[at]}`,
      ),
    ]),
    working(NAMES.mse, [
      formula`d_i = p_i − y_i`,
      formula`L = 1/2 (${errors.map((error) => math`${error}^2`)}) = ${mse.loss}`,
      formula`m = ∑ p_i d_i = ${mean}`,
      lines(
        (k, at) =>
          formula`{∂L} / {∂z_${k}} = p_${k} (d_${k} − m)
            = ${p[at]} · (${errors[at]} − ${mean[0]}) = ${mse.gradient[at]}`,
      ),
    ]),
    shifted && h("p.hint", SHIFT),
  ];
}
