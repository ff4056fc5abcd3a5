/** Runs side by side, driven by one epoch slider. */

import { legend } from "../draw/marks.js";
import { json } from "../lib/api.js";
import { button, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { number, percent, t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";
import { address, flatten } from "../lib/route.js";
import { outcomeView } from "../topics/outcome.js";
import { runColumn } from "./column.js";
import { scoreCharts } from "./curves.js";
import { cellText, laidOut } from "./data.js";
import { detailTabs } from "./details.js";
import { Feed } from "./feed.js";
import { FIELDS } from "./fields.js";
import { solution } from "./solution.js";

const PLAY_MS = 220;

/** The setting in which the runs differ, if any. @param {Schema["RunState"][]} runs */
export function varied(runs) {
  const specs = runs.map((run) => flatten(run.spec));
  const paths = Object.keys(FIELDS).filter(
    (each) => new Set(specs.map((spec) => JSON.stringify(spec[each]))).size > 1,
  );
  return paths.includes("training.optimizer") ? "training.optimizer" : paths[0]; // it brings its own rate
}

/** A long and a short name for each run. @param {Schema["RunState"][]} runs */
export function runNames(runs) {
  const path = varied(runs) ?? "loss";
  return runs.map(({ spec }) => {
    const value = flatten(spec)[path];
    if (path === "loss") return [NAMES[value], value.toUpperCase().replace("_", " ")];
    const shown = Array.isArray(value)
      ? value.join(", ") || t("none")
      : (NAMES[value] ?? (value === null ? t("all") : cellText(value)));
    return [`${FIELDS[path].label}: ${shown}`, shown];
  });
}

/** A comparison of losses may have other defaults than the settings show. @param {Schema["RunSpec"]} spec */
const usedSettings = ({ architecture, training }) =>
  t("{optimiser}, learning rate {rate}, hidden units: {units}.", {
    optimiser: NAMES[training.optimizer],
    rate: training.learning_rate,
    units: architecture.hidden.join(", ") || t("none"),
  });

/** @param {Feed[]} feeds @param {string[]} names */
function verdict(feeds, names) {
  const best = Math.max(...feeds.map(({ run }) => run.summary?.best_accuracy ?? 0));
  const sentences = feeds.map(({ run: { summary } }, at) => {
    if (summary?.best_accuracy == null) return "";
    const facts = {
      name: names[at],
      share: percent(summary.best_accuracy),
      epoch: summary.best_epoch ?? 0,
    };
    return summary.best_accuracy === best
      ? t("{name} reached {share} in epoch {epoch}.", facts)
      : t("{name} never got past {share}.", facts);
  });
  const said = sentences.join(" ").trim();
  return said && t("On the training rows: {verdict}", { verdict: said });
}

/**
 * @param {Schema["RunState"][]} runs
 * @param {{withCaveat?: boolean}} options A lesson goes without, as it may ask about that very thing.
 */
export function resultsView(runs, { withCaveat } = {}) {
  if (runs[0].spec.task === "autoencoder")
    return outcomeView(runs.length > 1 ? `/studies/${runs[0].study}` : `/runs/${runs[0].id}`);
  const [titles, names] = [0, 1].map((kind) => runNames(runs).map((pair) => pair[kind]));
  const feeds = runs.map((run) => new Feed(run, arrived));
  const problem = notice();
  const columns = feeds.map((feed, at) => runColumn(feed, titles[at], at, openRow));
  const details = detailTabs(feeds, names, { epoch: () => epoch, pick, openRow });
  const [headline, key, curves, readout] = [
    h("h2", { "aria-live": "polite" }),
    h("div", { class: "footnotes" }),
    h("div", { class: "curves" }),
    h("span", { class: "readout" }),
  ];

  const { data, spec, study } = runs[0];
  const subject = `${data.title} · ${t("Target")}: ${spec.target}`;
  const holdsOut = Boolean(data.rows.test || data.rows.validation);
  const [byline, caveat] = [h("p", { class: "byline" }), h("p", { class: "byline hint" })];
  if (withCaveat && study && varied(runs) === "loss")
    problem.guard(async () =>
      fill(caveat, usedSettings(spec), " ", (await json(`/studies/${study}`)).comparison?.caveat),
    );

  /** The epochs for which some run has a heatmap. @type {number[]} */
  let stops = [0];
  let epoch = 0;
  let live = true; // the slider keeps to the newest epoch until it is touched
  let player = 0;
  let replayed = false;
  const solved = runs.every((run) => run.spec.training.optimizer === "exact");
  /** @type {import("../draw/chart.js").Chart[]} */
  let charts = [];

  const slider = h("input", {
    type: "range",
    min: 0,
    max: 0,
    "aria-label": t("Epoch"),
    oninput: () => pick(stops[slider.valueAsNumber]),
  });
  const play = button(t("Play"), () => (player ? halt() : start()), { class: "play" });
  const jump = button(`★ ${t("First 100%")}`, () => pick(firstPerfect()), {
    disabled: true,
    hidden: !runs[0].data.classes.length,
  });
  const stop = button(t("Stop"), () =>
    problem.guard(() =>
      Promise.all(feeds.map(({ path }) => json(`${path}/cancel`, { method: "POST" }))),
    ),
  );
  const firstPerfect = () =>
    Math.min(...feeds.map((feed) => feed.firstPerfect ?? Number.POSITIVE_INFINITY));

  function show() {
    slider.max = String(stops.length - 1);
    slider.value = String(stops.indexOf(epoch));
    slider.ariaValueText = t("Epoch {epoch}", { epoch });
    fill(readout, slider.ariaValueText);
    for (const column of columns) column.show(epoch);
    for (const chart of charts) chart.pointAt(epoch);
    details.update();
  }

  /** Go to the nearest epoch that has a heatmap. @param {number} wanted */
  function pick(wanted) {
    halt();
    live = false;
    epoch = stops.reduce((best, each) =>
      Math.abs(each - wanted) < Math.abs(best - wanted) ? each : best,
    );
    show();
  }

  function start() {
    pick(epoch === stops.at(-1) ? 0 : epoch);
    fill(play, t("Pause"));
    player = setInterval(() => {
      epoch = stops[stops.indexOf(epoch) + 1] ?? epoch;
      if (epoch === stops.at(-1)) halt();
      show();
    }, PLAY_MS);
  }

  function halt() {
    clearInterval(player);
    player = 0;
    fill(play, t("Play"));
  }

  function arrived() {
    const known = feeds.flatMap((feed) =>
      [...feed.heatmaps.keys()].filter((each) => each < feed.epochs),
    );
    stops = [...new Set([0, ...known])].sort((a, b) => a - b);
    if (live) epoch = stops[stops.length - 1];
    const ended = feeds.every((feed) => feed.complete);
    stop.hidden = ended;
    jump.disabled = !stops.includes(firstPerfect());
    // Held-out rows come first, and the columns have their scores.
    const racing = ended && (feeds.length > 1 || !holdsOut) && verdict(feeds, names);
    fill(headline, (!holdsOut && racing) || subject);
    fill(byline, holdsOut ? racing : racing && subject);
    if (!solved) {
      charts = feeds.some((feed) => feed.epochs) ? scoreCharts(feeds, names, pick) : [];
      fill(
        curves,
        charts.map((chart) => chart.element),
      );
    } else if (ended && !replayed && feeds.every((feed) => feed.epochs > 1)) {
      const solutions = feeds.map((feed, at) =>
        solution(feed, feeds.length > 1 ? names[at] : "", at),
      );
      problem.guard(async () => fill(curves, await Promise.all(solutions)));
    }
    if (feeds[0].points && !key.hasChildNodes() && !runs[0].data.image)
      fill(key, footnotes(runs[0], feeds[0].points));
    show();
    if (ended && !replayed) {
      // Each run is also to be seen at the moment when another first got everything right, or ended.
      replayed = true;
      const moments = feeds.flatMap((feed) => [
        feed.firstPerfect ?? 0,
        Math.max(feed.epochs - 1, 0),
      ]);
      problem.guard(() =>
        Promise.all(
          feeds.flatMap((feed) => [...new Set(moments)].map((each) => feed.replay(each))),
        ),
      );
    }
  }

  /** @param {Feed} feed @param {number} row */
  function openRow(feed, row) {
    problem.guard(async () => {
      /** @type {Schema["Predictions"]} */
      const { rows, classes } = await json(
        `${feed.path}/predictions?row=${row}&epoch=${feed.heatmapAt(epoch)?.epoch}`,
      );
      const logits = [...(rows[0].logits.length === 1 ? [0] : []), ...rows[0].logits].map((z) =>
        Number(z.toFixed(3)),
      );
      const range = Math.max(5, Math.ceil(Math.max(...logits.map(Math.abs))));
      location.hash = address("softmax", {
        logits,
        target: classes.indexOf(String(rows[0].target)),
        range,
        classes,
        row,
      });
    });
  }

  const board = h(
    "section",
    { class: "card results" },
    headline,
    byline,
    caveat,
    !solved && h("div", { class: "transport" }, play, slider, readout, jump, stop),
    problem.element,
    h(
      "div",
      { class: `board of-${runs.length}` },
      columns.map((column) => column.element),
      key,
      curves,
    ),
    details.element,
  );
  arrived();
  for (const feed of feeds) feed.follow();
  return {
    element: board,
    close() {
      halt();
      for (const feed of feeds) feed.stopped = true;
    },
  };
}

/** @param {Schema["RunState"]} run @param {Schema["PointsReply"]} points */
function footnotes({ spec, data }, points) {
  const fixed = Object.entries(points.fixed).map(
    ([name, value]) => `${name} = ${typeof value === "number" ? number(value) : value}`,
  );
  return [
    legend(data.classes, points, laidOut(spec, data.classes, points).span),
    fixed.length > 0 &&
      h(
        "p",
        { class: "hint" },
        t("The map is a slice. The other features stay at typical values: {values}", {
          values: fixed.slice(0, 12).join("; ") + (fixed.length > 12 ? "; …" : ""),
        }),
      ),
    data.classes.length > 0 &&
      h("p", { class: "hint" }, t("Tap a point to see its logits in the softmax explorer.")),
  ];
}
