/** Judging a run: which classes it confuses, which columns it relies on, and how it takes a new row. */

import { bars } from "../draw/bars.js";
import { swatch } from "../draw/marks.js";
import { json } from "../lib/api.js";
import { button, choice, field, notice, numeric } from "../lib/controls.js";
import { fill, h, table } from "../lib/dom.js";
import { number, percent, t } from "../lib/i18n.js";
import { epochText, NAMES } from "../lib/names.js";
import { cellText } from "./data.js";

const MOST_BARS = 15;

/** @param {number | null | undefined} value */
const share = (value) => (value == null ? "–" : percent(value));

/** @param {Feed} feed @param {number} epoch @returns {Promise<Child>} */
export async function confusion(feed, epoch) {
  const { data, spec, summary } = feed.run;
  if (!data.classes.length)
    return Object.entries(feed.scores).map(([name, { r2, rmse, mae }]) => {
      const [fit, typical, mean] = [r2, rmse, mae].map((each) => number(each[epoch] ?? 0));
      return h("p", `${NAMES[name]}: R² ${fit}; RMSE ${typical}; MAE ${mean}`);
    });
  return (await feed.confusionAt(epoch)).map((part) => {
    const heads = data.classes.map((each, label) => h("span", swatch(label), each));
    const rows = part.confusion.map((counts, label) => [
      heads[label].cloneNode(true),
      ...counts.map((count, at) =>
        h("span", { class: at === label ? "right" : count ? "wrong" : "zero" }, count),
      ),
      share(part.recall[label]),
    ]);
    const precision = [t("Precision"), ...part.precision.map(share), ""];
    const facts = {
      part: NAMES[part.part],
      when: epochText(spec, epoch),
      share: percent(part.accuracy),
    };
    const baseline = summary?.[part.part]?.baseline_accuracy;
    const caption = [
      t("{part}, {when}: {share} right.", facts),
      baseline ? t("The nearest class mean gets {baseline}.", { baseline: percent(baseline) }) : "",
    ].join(" ");
    return h(
      "div",
      h("p", caption),
      table([t("true ↓ predicted →"), ...heads, t("Recall")], [...rows, precision], caption),
    );
  });
}

/** @param {Schema["Importance"]} importance @param {Schema["RunState"]} run */
export function importanceBars({ items, part }, { data }) {
  const title = data.classes.length
    ? t("Accuracy lost when a column is shuffled ({part})", { part: NAMES[part] })
    : t("R² lost when a column is shuffled ({part})", { part: NAMES[part] });
  const shown = items.slice(0, MOST_BARS).map(({ feature, drop }) => ({
    name: feature,
    value: Number(drop.toFixed(3)),
    look: "drop",
  }));
  const values = shown.map(({ value }) => value);
  const span = [Math.min(0, ...values), Math.max(0.01, ...values)];
  return h("div.importance", bars(title, shown, span));
}

/** A form for one new row, which starts as the run's first. @param {Feed} feed @param {() => number | undefined} epoch */
export async function newRowForm({ path, run: { spec } }, epoch) {
  /** @type {[Schema["DatasetInfo"], Schema["Predictions"]]} */
  const [{ columns }, { rows }] = await Promise.all([
    json(`/datasets/${encodeURIComponent(spec.dataset)}`),
    json(`${path}/predictions?limit=1`),
  ]);
  const row = rows[0].inputs;
  const [problem, answer] = [notice(), h("div", { role: "status" })];
  const fields = spec.features.map((name, at) => {
    const labels = Object.keys(columns.find((column) => column.name === name)?.counts ?? {});
    const control =
      typeof row[at] === "string"
        ? choice(labels.map((label) => [label, label]))
        : numeric({ signed: true, empty: t("unknown") });
    return field(
      name,
      control(`new ${name}`, row[at], (value) => {
        row[at] = value;
        fill(answer);
      }),
    );
  });
  async function ask() {
    /** @type {Schema["Predicted"]} */
    const reply = await json(`${path}/predict?epoch=${epoch()}`, { body: { inputs: [row] } });
    const sure = reply.classes.length ? ` (${percent(Math.max(...reply.outputs[0]))})` : "";
    fill(
      answer,
      h("p", h("b", `${spec.target}: ${cellText(reply.predicted[0])}${sure}`)),
      reply.advice.map((text) => h("p.remark", text)),
    );
  }
  const go = button(t("Predict"), problem.tap(ask));
  return {
    element: h("div", h("div.fields", fields), go, problem.element, answer),
    update: () => answer.hasChildNodes() && problem.guard(ask),
  };
}
