/** Metrics against epochs, for all the runs on show. */

import { Chart } from "../draw/chart.js";
import { extent } from "../draw/scales.js";
import { percent, t } from "../lib/i18n.js";
import { kindOf, NAMES } from "../lib/names.js";

/** @param {Feed[]} feeds */
const lastEpoch = (feeds) =>
  Math.max(
    ...feeds.map(
      ({ run, epochs, complete }) =>
        (!complete && run.spec.loss && run.spec.training?.epochs) || epochs - 1,
    ),
  );

/** The first epochs are guesses, and would squeeze the rest into a corner. @param {number[][]} series */
function towardsTheTop(series) {
  const low = Math.min(
    0.95,
    ...series.filter((y) => y.length > 1).map((y) => extent([1, ...y.slice(y.length / 100)])[0]),
  );
  const shown = Math.max(low, -1);
  return [shown - 0.05 * (1 - shown), 1 + 0.04 * (1 - shown)];
}

/** @param {Feed[]} feeds @param {string[]} names @param {(epoch: number) => void} onPick */
export function scoreCharts(feeds, names, onPick) {
  const { spec } = feeds[0].run;
  const { first } = kindOf(spec);
  const lines = (/** @type {string} */ score) =>
    feeds.flatMap((feed, at) =>
      Object.entries(feed.scores).map(([part, scores]) => ({
        name: [feeds.length > 1 && names[at], Object.keys(feed.scores).length > 1 && NAMES[part]]
          .filter(Boolean)
          .join(", "),
        y: scores[score] ?? [],
        look: `run-${at} ${part}`,
        star: part === "train" && spec.loss ? feed.firstPerfect : null,
      })),
    );
  const common = { first, last: lastEpoch(feeds), onPick };
  const loss = (/** @type {string} */ title, /** @type {string} */ score) =>
    new Chart(title, lines(score), { ...common, log: true });
  const classifies = feeds[0].run.data.classes.length > 0;
  const main = lines(classifies ? "accuracy" : "r2");
  const span = towardsTheTop(main.map(({ y }) => y.slice(first)));
  const accuracy = () => new Chart(t("Accuracy"), main, { ...common, span, format: percent });
  if (!spec.loss) return [accuracy()];
  return classifies
    ? [
        accuracy(),
        loss(t("Measured as cross entropy"), "cce"),
        loss(t("Measured as squared error"), "mse"),
      ]
    : [
        new Chart("R²", main, { ...common, span }),
        loss(t("Typical error (RMSE), in original units"), "rmse"),
      ];
}

/** @param {Feed[]} feeds @param {string[]} names @param {(epoch: number) => void} onPick */
export function gradientCharts(feeds, names, onPick) {
  const common = { last: lastEpoch(feeds), onPick };
  const lines = (/** @type {(feed: Feed) => number[] | undefined} */ series) =>
    feeds.map((feed, at) => ({ name: names[at], y: series(feed) ?? [], look: `run-${at}` }));
  const depth = Math.max(...feeds.map((feed) => feed.gradientNorms.length));
  const norms = Array.from({ length: depth }, (_, layer) => {
    const title = t("Length of the gradient, layer {layer}", { layer: layer + 1 });
    const series = lines((feed) => feed.gradientNorms[layer]);
    return new Chart(title, series, { ...common, log: true });
  });
  const shares = lines((feed) => feed.deadShare);
  const options = { ...common, span: [-0.02, 1.02], format: percent };
  return depth > 1 ? [...norms, new Chart(t("Dead units"), shares, options)] : norms;
}
