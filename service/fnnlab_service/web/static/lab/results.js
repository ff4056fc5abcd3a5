/** Runs side by side, driven by one epoch slider. */

import { legend } from "../draw/marks.js";
import { json } from "../lib/api.js";
import { button, notice } from "../lib/controls.js";
import { fill, h, listen, redraw, same } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import {
  applies,
  epochText,
  kindOf,
  NAMES,
  SETTINGS,
  SHORT,
  settingText,
  valueText,
} from "../lib/names.js";
import { address, flatten } from "../lib/route.js";
import { rivalsView } from "../models/rivals.js";
import { outcomeView } from "../topics/outcome.js";
import { runColumn } from "./column.js";
import { scoreCharts } from "./curves.js";
import { laidOut } from "./data.js";
import { detailTabs } from "./details.js";
import { Feed } from "./feed.js";
import { solution } from "./solution.js";

const PLAY_MS = 220;
const WHEN_SET = ["derived.degree", "training.l1", "training.l2", "split.train"];

/** The setting in which the runs differ, if any. @param {Schema["RunState"][]} runs */
export function varied(runs) {
  const specs = runs.map((run) => flatten(run.spec));
  const paths = Object.keys(specs[0]).filter((path) => !same(specs[0][path], specs.at(-1)?.[path]));
  // A kind brings its own settings, an optimiser its own rate, and a loss its own output.
  const leading = ["model.kind", "loss", "training.optimizer"];
  return leading.find((path) => paths.includes(path)) ?? paths[0];
}

/** A long and a short name for each run. @param {Schema["RunState"][]} runs */
export function runNames(runs, byKind = false) {
  const path = varied(runs) ?? (runs[0].spec.loss && !byKind ? "loss" : "model.kind");
  return runs.map(({ spec }) => {
    const value = flatten(spec)[path];
    if (path === "loss" || path === "model.kind")
      return [NAMES[value], SHORT[value] ?? NAMES[value]];
    return [settingText(path, value), valueText(path, value)];
  });
}

/** The main settings that the runs share. Comparing losses has defaults of its own. @param {Schema["RunState"][]} runs */
function madeWith(runs) {
  const [spec, last] = [runs[0], runs[runs.length - 1]].map((run) => flatten(run.spec));
  const main = Object.keys(SETTINGS).filter((path) => SETTINGS[path].is_main);
  const paths = [...main, ...WHEN_SET.filter((path) => !same(spec[path], SETTINGS[path].default))];
  const shared = paths.filter((path) => applies(path, spec) && same(spec[path], last[path]));
  return shared.map((path) => settingText(path, spec[path])).join(" · ");
}

/**
 * @param {Schema["RunState"][]} runs
 * @param {{wanted?: number, picked: (epoch: number) => void, withCaveat?: boolean, onEnd?: () => void}} options
 * @returns {{element: HTMLElement, close?: () => void}}
 * Until an epoch is `wanted`, the slider keeps to the newest. A lesson may ask about the caveat.
 */
export function resultsView(runs, { wanted, picked, withCaveat, onEnd }) {
  if (varied(runs) === "model.kind")
    return rivalsView(runs, (run, onEnd) => resultsView([run], { picked() {}, onEnd }));
  if (runs[0].spec.task === "autoencoder")
    return outcomeView(runs.length > 1 ? `/studies/${runs[0].study}` : `/runs/${runs[0].id}`);
  const isRival = Boolean(onEnd);
  const [titles, names] = [0, 1].map((kind) => runNames(runs, isRival).map((pair) => pair[kind]));
  const feeds = runs.map((run) => new Feed(run, arrived));
  const problem = notice();
  const columns = feeds.map((feed, at) => runColumn(feed, titles[at], at, openRow));
  const details = detailTabs(feeds, names, { epoch: () => epoch, pick, openRow });
  const [headline, readout] = [h("h2", { "aria-live": "polite" }), h("span.readout")];
  const [key, curves] = [h("div.footnotes"), h("div.curves")];

  const { data, spec } = runs[0];
  const subject = `${data.title} · ${settingText("target", spec.target)}`;
  const holdsOut = Boolean(data.rows.test || data.rows.validation);
  const [byline, caveat] = [h("p.byline"), h("p.byline.hint")];
  /** @type {Schema["Captions"] | undefined} */
  let captions;

  async function caption() {
    captions = await json(`${feeds[0].path}/captions${runs[1] ? `?beside=${runs[1].id}` : ""}`);
    const verdict = captions?.verdict;
    // Held-out rows come first, and the columns have their scores.
    fill(headline, (!holdsOut && verdict) || subject);
    fill(byline, holdsOut ? runs.length > 1 && verdict : verdict && subject);
    fill(caveat, withCaveat && captions?.caveat);
    show();
  }

  /** The epochs for which some run has a heatmap. @type {number[]} */
  let stops = [kindOf(spec).first];
  let epoch = stops[0];
  let ends = 0; // how many of the runs had ended at the last look
  let player = 0;
  let replayed = false;
  const solved = runs.every((run) => run.spec.training?.optimizer === "exact");
  /** @type {import("../draw/chart.js").Chart[]} */
  let charts = [];

  const slider = h("input", { type: "range", min: 0, max: 0, "aria-label": kindOf(spec).epoch });
  listen(slider, "oninput", () => pick(stops[slider.valueAsNumber]));
  const play = button(t("Play"), () => (player ? halt() : start()), { class: "play" });
  const jump = button(`★ ${t("First 100%")}`, () => pick(firstPerfect()), {
    disabled: true,
    hidden: isRival || !(data.classes.length && spec.loss),
  });
  /** Where every epoch is a step to be read, a finger needs more than the slider. */
  const [back, forward] = [-1, 1].map(
    (way) =>
      !spec.loss &&
      button(way < 0 ? "‹" : "›", () => pick(stops[stops.indexOf(epoch) + way] ?? epoch), {
        "aria-label": way < 0 ? t("Back") : t("Next"),
      }),
  );
  const cancel = () => feeds.map(({ path }) => json(`${path}/cancel`, { method: "POST" }));
  const stop = button(t("Stop"), () => problem.guard(() => Promise.all(cancel())));
  const firstPerfect = () =>
    Math.min(...feeds.map((feed) => feed.firstPerfect ?? Number.POSITIVE_INFINITY));

  function show() {
    slider.max = String(stops.length - 1);
    slider.value = String(stops.indexOf(epoch));
    slider.ariaValueText = epochText(spec, epoch);
    fill(readout, slider.ariaValueText);
    for (const [at, column] of columns.entries()) column.show(epoch, captions?.runs[at]);
    for (const chart of charts) chart.pointAt(epoch);
    details.update();
  }

  /** Of the epochs that have a heatmap. @param {number} to */
  const nearest = (to) =>
    stops.reduce((best, each) => (Math.abs(each - to) < Math.abs(best - to) ? each : best));

  /** @param {number} to */
  function pick(to, playing = false) {
    if (!playing) halt();
    wanted = epoch = nearest(to);
    picked(epoch);
    show();
  }

  function start() {
    pick(epoch === stops.at(-1) ? 0 : epoch);
    fill(play, t("Pause"));
    player = setInterval(() => {
      const next = stops[stops.indexOf(epoch) + 1] ?? epoch;
      pick(next, next !== stops.at(-1) && board.isConnected);
    }, PLAY_MS);
  }

  function halt() {
    clearInterval(player);
    player = 0;
    redraw(play, t("Play"));
  }

  function arrived() {
    const known = feeds.flatMap((feed) =>
      [...feed.heatmaps.keys()].filter((each) => each < feed.epochs),
    );
    stops = [...new Set([stops[0], ...known])].sort((a, b) => a - b);
    epoch = nearest(wanted ?? stops[stops.length - 1]);
    const ended = feeds.every((feed) => feed.complete);
    stop.hidden = ended;
    jump.disabled = !stops.includes(firstPerfect());
    const complete = feeds.filter((feed) => feed.complete).length;
    if (complete > ends) problem.guard(caption);
    ends = complete;
    if (!solved) {
      charts = feeds.some((feed) => feed.epochs) ? scoreCharts(feeds, names, pick) : [];
      fill(curves, ...charts.map((chart) => chart.element));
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
      onEnd?.();
      const moments = new Set(feeds.flatMap((feed) => [feed.firstPerfect ?? 0, feed.epochs - 1]));
      const replays = feeds.flatMap((feed) => [...moments].map((each) => feed.replay(each)));
      problem.guard(() => Promise.all(replays));
    }
  }

  /** @param {Feed} feed @param {number} row */
  function openRow(feed, row) {
    problem.guard(async () => {
      const query = `row=${row}&epoch=${feed.heatmapAt(epoch)?.epoch}`;
      /** @type {Schema["Predictions"]} */
      const { rows, classes } = await json(`${feed.path}/predictions?${query}`);
      const rounded = rows[0].logits.map((z) => Number(z.toFixed(3)));
      const logits = rounded.length === 1 ? [0, ...rounded] : rounded;
      const range = Math.max(5, Math.ceil(Math.max(...logits.map(Math.abs))));
      const target = classes.indexOf(String(rows[0].target));
      location.hash = address("softmax", { logits, target, range, classes, row });
    });
  }

  const board = h(
    "section.card.results",
    headline,
    byline,
    h("p.byline.hint", madeWith(runs)),
    caveat,
    !solved && h("div.transport", play, back, slider, forward, readout, jump, stop),
    problem.element,
    h(`div.board.of-${runs.length}`, ...columns.map((column) => column.element), key, curves),
    details.element,
  );
  fill(headline, subject);
  arrived();
  for (const feed of feeds) feed.follow(board);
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
  return [
    legend(data.classes, points, laidOut(spec, data.classes, points).span),
    points.note && h("p.hint", points.note),
    Boolean(data.classes.length && spec.loss) &&
      h("p.hint", t("Tap a point to see its logits in the softmax explorer.")),
  ];
}
