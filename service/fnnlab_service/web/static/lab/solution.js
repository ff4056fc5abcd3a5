/** An exact solution has no curves. Its errors and its weights stand in their place. */

import { bars } from "../draw/bars.js";
import { json } from "../lib/api.js";
import { h, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";

const MOST_BARS = 21;

/** @param {Feed} feed @param {string} name @param {number} at */
export async function solution({ path, scores }, name, at) {
  /** @type {Schema["WeightsReply"]} */
  const { inputs, layers, equation } = await json(`${path}/weights`);
  const [weights] = layers[0].weights;
  const reach = Math.max(...weights.map(Math.abs)) || 1;
  const rows = Object.entries(scores).map(([part, { rmse, r2 }]) => [
    NAMES[part],
    number(rmse[1], 4),
    number(r2[1]),
  ]);
  const shown = weights
    .slice(0, MOST_BARS)
    .map((value, input) => ({ name: inputs[input], value, look: `run-${at}` }));
  const title = t("Weights of the scaled inputs. Not 0: {count}", {
    count: weights.filter(Boolean).length,
  });
  return h(
    "div.stack.solved",
    table([name, "RMSE", "R²"], rows, "RMSE"),
    equation && h("p", h("b", equation)),
    bars(title, shown, [-reach, reach]),
  );
}
