/** One run's column: how it stands, and its maps at the epoch of the slider. */

import { paintDecision, paintProbability, paintValues } from "../draw/paint.js";
import { edges } from "../draw/plane.js";
import { extent } from "../draw/scales.js";
import { figure, fill, h, redraw } from "../lib/dom.js";
import { number, percent, t } from "../lib/i18n.js";
import { epochText, NAMES, PARTS } from "../lib/names.js";
import { explained } from "../models/explained.js";
import { laidOut, planeOf } from "./data.js";
import { digitPanel } from "./digits.js";

/** @param {Schema["RunState"]} run */
export function standing({ status, paused, place }) {
  if (paused) return t("Your class is paused");
  return place ? t("Waiting, place {place}", { place }) : NAMES[status];
}

/** @param {{accuracy?: number | null, r2?: number | null}} scores */
const scoreText = ({ accuracy, r2 }) =>
  accuracy == null ? `R² ${number(r2 ?? 0)}` : t("{share} right", { share: percent(accuracy) });

/** The score that says most about new rows, with the name of its part. @param {Schema["Summary"]} summary */
export function judgedScore(summary) {
  const part = PARTS.find((name) => summary[name]) ?? "train";
  return `${NAMES[part]}: ${scoreText(summary[part] ?? {})}`;
}

/**
 * @param {Feed} feed @param {Heatmap} first @param {Schema["PointsReply"]} raw @param {(row: number) => void} openRow
 * @returns {{figures: HTMLElement[], show: (heatmap: Heatmap) => void}}
 */
function maps(feed, first, raw, openRow) {
  const { spec, data } = feed.run;
  const { names, points, span } = laidOut(spec, data.classes, raw);
  const isCurve = first.height === 1 && !data.classes.length;
  const spans = [
    edges(first.x, first.width),
    isCurve ? extent(points.y, 0.15) : edges(first.y, first.height),
  ];
  if (!spec.architecture) {
    const plane = planeOf(t("Decision"), names, spans, raw);
    const { key, elements, show } = explained(feed, plane);
    plane.showPoints(points);
    plane.canvas.classList.add("crisp");
    return {
      figures: [figure(t("Decision"), plane.element, key), ...elements],
      show(heatmap) {
        paintDecision(plane.canvas, heatmap);
        show(heatmap.epoch);
      },
    };
  }
  const titles = data.classes.length
    ? [t("Probability: strong colour is sure"), t("Decision")]
    : [t("Fit")];
  const planes = titles.map((title) => planeOf(title, names, spans, raw));
  for (const plane of planes) {
    plane.showPoints(points, span);
    if (data.classes.length) plane.onPoint((index) => openRow(raw.row[index]));
  }
  planes[1]?.canvas.classList.add("crisp");
  const x = Array.from(
    { length: first.width },
    (_, at) => first.x[0] + (at * (first.x[1] - first.x[0])) / (first.width - 1),
  );
  return {
    figures: planes.map((plane, at) => figure(titles[at], plane.element)),
    show(heatmap) {
      if (isCurve) planes[0].showCurve(x, heatmap.values ?? []);
      else if (span) paintValues(planes[0].canvas, heatmap, span);
      else {
        paintProbability(planes[0].canvas, heatmap);
        paintDecision(planes[1].canvas, heatmap);
      }
    },
  };
}

/** @param {Feed} feed @param {string} title @param {number} position @param {(feed: Feed, row: number) => void} openRow */
export function runColumn(feed, title, position, openRow) {
  const [status, beside] = [h("p.standing"), h("p.yardsticks.hint")];
  const [words, pictures] = [h("div", { role: "status" }), h("div.maps")];
  const parts = [h("h3", title), status, beside, words, pictures];
  const element = h(`article.column.run-${position}`, parts);
  /** @type {Heatmap | undefined} */
  let shown;
  /** @type {((heatmap: Heatmap) => void) | undefined} */
  let draw;

  /** @param {Heatmap} first @param {Schema["PointsReply"]} points */
  function build(first, points) {
    const shape = feed.run.data.image;
    if (shape) {
      const panel = digitPanel(feed.run, shape, () => shown?.epoch);
      const words = feed.run.spec.architecture ? undefined : explained(feed);
      fill(pictures, panel.element, words?.key, words?.elements);
      return (/** @type {Heatmap} */ { epoch }) => {
        panel.update();
        words?.show(epoch);
      };
    }
    const { figures, show } = maps(feed, first, points, (row) => openRow(feed, row));
    fill(pictures, figures);
    return show;
  }

  /** @param {number} epoch @param {Schema["RunCaptions"] | undefined} captions */
  function show(epoch, captions) {
    const { run, points } = feed;
    const heatmap = feed.heatmapAt(Math.min(epoch, feed.epochs - 1));
    if (heatmap && points && heatmap !== shown) {
      shown = heatmap;
      draw ??= build(heatmap, points);
      draw(heatmap);
      element.dataset.epoch = String(heatmap.epoch);
    }
    const at = shown?.epoch ?? 0;
    const score = (/** @type {string} */ part) =>
      scoreText({ accuracy: feed.scores[part].accuracy?.[at], r2: feed.scores[part].r2?.[at] });
    const scores = PARTS.map((part) => feed.scores[part] && `${NAMES[part]}: ${score(part)}`);
    const figures = shown ? [epochText(run.spec, at), ...scores] : [];
    fill(beside, captions?.yardsticks);
    const state = run.status === "finished" ? [] : [standing(run)];
    fill(status, [...state, ...figures].filter(Boolean).join(" · "));
    const remarks = [feed.trouble, ...(captions?.remarks ?? [])].filter(Boolean);
    redraw(words, ...remarks.map((text) => h("p.remark", text)));
  }
  return { element, show };
}
