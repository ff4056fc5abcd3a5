/** The tabs under the maps. Each asks the API for nothing until it is opened. */

import { drawNetwork } from "../draw/network.js";
import { bytes, DIALECT, download, json, oneAtATime } from "../lib/api.js";
import { button, notice, quiet } from "../lib/controls.js";
import { fill, h, redraw, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";
import { NAMES } from "../lib/names.js";
import { unpack } from "../lib/tensors.js";
import { gradientCharts } from "./curves.js";
import { cellText } from "./data.js";
import { confusion, importanceBars, newRowForm } from "./judging.js";

const ROWS_ON_A_PAGE = 15;
const MOST_TYPED = 40; // features of a new row

/** @param {Feed} feed @param {number} epoch @param {(action: () => Promise<unknown>) => unknown} guard */
function downloads({ path, run }, epoch, guard) {
  const files = [
    [t("Metrics (CSV)"), `metrics.csv?${DIALECT}`],
    [t("Predictions (CSV)"), `predictions.csv?${DIALECT}&epoch=${epoch}`],
    [t("Heatmap (PNG)"), `heatmaps/${epoch}.png`],
  ];
  if (run.spec.architecture)
    files.push(
      [t("Model (JSON)"), `model.json?epoch=${epoch}`],
      [t("Model (ONNX)"), `model.onnx?epoch=${epoch}`],
    );
  const name = (/** @type {string} */ tail) => `${run.id}-${tail.split("?")[0].replace("/", "-")}`;
  return h(
    "div.buttons",
    files.map(([label, tail]) =>
      button(label, () => guard(() => download(`${path}/${tail}`, name(tail)))),
    ),
  );
}

/**
 * @param {Feed[]} feeds @param {string[]} names
 * @param {{epoch: () => number, pick: (epoch: number) => void, openRow: (feed: Feed, row: number) => void}} host
 */
export function detailTabs(feeds, names, host) {
  const [bar, panel, problem] = [h("div.tabs"), h("div.panels"), notice()];
  /** @type {Map<string, Promise<any>>} */
  const fetched = new Map();
  /** @param {string} path @param {(path: string) => Promise<any>} how */
  function cached(path, how = json) {
    if (!fetched.has(path)) fetched.set(path, how(path));
    return fetched.get(path)?.catch((error) => {
      fetched.delete(path);
      throw error;
    });
  }
  /** @type {(number[] | null)[]} */
  const units = feeds.map(() => null);
  const rowPage = { sort: "-loss", offset: 0 };

  /** @param {Feed} feed @param {number} epoch @param {number} at */
  async function network({ path, run }, epoch, at) {
    const [weights, maps] = await Promise.all([
      cached(`${path}/weights?epoch=${epoch}`),
      cached(`${path}/units.bin?epoch=${epoch}`, (each) => bytes(each).then(unpack)),
    ]);
    const { classes } = run.data;
    const outputs = classes.length
      ? classes.slice(run.spec.architecture?.output === "sigmoid" ? 1 : 0)
      : [run.spec.target];
    return drawNetwork(weights, maps, outputs, units[at], (chosen) => {
      units[at] = chosen;
      update();
    });
  }

  /** @param {Feed} feed @param {number} epoch @param {number} at */
  async function rows(feed, epoch, at) {
    /** @type {Schema["Predictions"]} */
    const page = await cached(
      `${feed.path}/predictions?epoch=${epoch}&limit=${ROWS_ON_A_PAGE}&sort=${rowPage.sort}&offset=${rowPage.offset}`,
    );
    const features = feed.run.spec.features.length <= 4 ? feed.run.spec.features : [];
    const shares = page.classes.length <= 4 ? page.classes : [];
    const cells = page.rows.map((row) => [
      page.classes.length && spec.architecture
        ? quiet(String(row.row), () => host.openRow(feed, row.row))
        : row.row,
      NAMES[row.part],
      number(row.loss),
      ...[row.target, row.predicted].map(cellText),
      ...row.outputs.slice(0, shares.length).map((value) => number(value)),
      ...row.inputs.slice(0, features.length).map(cellText),
    ]);
    /** @param {string} label @param {Partial<typeof rowPage>} to @param {boolean} disabled */
    const go = (label, to, disabled) =>
      button(label, () => Object.assign(rowPage, to) && update(), { disabled });
    const { sort, offset } = rowPage;
    const heads = [t("Row"), t("Part"), t("Loss"), t("True"), t("Predicted")];
    heads.push(...shares.map((name) => `p(${name})`), ...features);
    return [
      table(heads, cells, `${t("Rows")}: ${names[at]}`),
      h(
        "div.buttons",
        go(t("Worst first"), { sort: "-loss", offset: 0 }, sort === "-loss"),
        go(t("By row"), { sort: "row", offset: 0 }, sort === "row"),
        go(t("Back"), { offset: offset - ROWS_ON_A_PAGE }, offset === 0),
        go(t("Next"), { offset: offset + ROWS_ON_A_PAGE }, offset + ROWS_ON_A_PAGE >= page.total),
      ),
    ];
  }

  /**
   * A place for each run, which stays as long as its tab is open.
   * @param {(feed: Feed, epoch: number, at: number) => Child | Promise<Child>} draw
   */
  function forEachRun(draw) {
    const places = feeds.map(() => h("div"));
    const boxes = places.map((place, at) =>
      h("div", { class: `run-${at}` }, feeds.length > 1 && h("h3", names[at]), place),
    );
    const one = async (/** @type {Feed} */ feed, /** @type {number} */ at) => {
      const epoch = feed.heatmapAt(Math.min(host.epoch(), feed.epochs - 1))?.epoch;
      if (epoch !== undefined) redraw(places[at], await draw(feed, epoch, at));
    };
    return () => Promise.all(feeds.map(one)).then(() => boxes);
  }
  const networks = forEachRun(network);
  const networkHint = h(
    "p.hint.all",
    t(
      "Each square is what one hidden unit gives over the plane; an empty one is silent everywhere. The lines are the strongest weights: solid orange if positive, dashed blue if negative. Tap a unit to see only its own.",
    ),
  );

  const { spec } = feeds[0].run;
  /** @type {Record<string, () => Promise<HTMLElement[]>>} */
  const tabs = {
    [feeds[0].run.data.classes.length ? t("Confusion matrix") : t("Errors")]: forEachRun(confusion),
    ...(spec.features.length > 2 && {
      [t("What matters")]: forEachRun(async ({ path, run }, epoch) =>
        importanceBars(await cached(`${path}/importance?epoch=${epoch}`), run),
      ),
    }),
    ...(spec.features.length <= MOST_TYPED && {
      [t("A new row")]: forEachRun(async (feed) => {
        const epoch = () => feed.heatmapAt(host.epoch())?.epoch;
        const form = await cached(feed.path, () => newRowForm(feed, epoch));
        await form.update();
        return form.element;
      }),
    }),
    ...(spec.architecture && {
      [t("Network")]: async () => [networkHint, ...(await networks())],
      [t("Gradients")]: async () =>
        gradientCharts(feeds, names, host.pick).map((chart) => chart.pointAt(host.epoch()).element),
    }),
    [t("Rows")]: forEachRun(rows),
    [t("Downloads")]: forEachRun((feed, epoch) => downloads(feed, epoch, problem.guard)),
  };
  let open = Object.keys(tabs)[0];
  const update = oneAtATime(async () => {
    const choose = (/** @type {string} */ title) => () => {
      open = title;
      update();
    };
    redraw(
      bar,
      Object.keys(tabs).map((title) =>
        button(title, choose(title), { name: title, "aria-pressed": String(title === open) }),
      ),
    );
    panel.classList.toggle("roomy", open === t("Network") || open === t("Rows"));
    await problem.guard(async () => {
      const parts = await tabs[open]();
      if (parts[0] !== panel.firstChild) fill(panel, parts);
    });
  });
  return {
    element: h("section.details", { "aria-label": t("Details") }, bar, problem.element, panel),
    update,
  };
}
