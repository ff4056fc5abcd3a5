/** A run on pictures: a pad to try it on, and what shows why it reads as it does. */

import { bars } from "../draw/bars.js";
import { findingsCard, tiles } from "../draw/findings.js";
import { datasetChoice } from "../experiment/form.js";
import { picture } from "../lab/digits.js";
import { every, json, oneAtATime } from "../lib/api.js";
import { button, field, notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { drawingPad } from "./pad.js";

const [MISREAD, UNITS] = [12, 24];

/** One question goes to every run on the page, and to the next that is trained. @type {{drawings?: number[][][][], inputs?: unknown[][]}} */
let asked = {};
/** @type {Map<Element, () => void>} */
const panels = new Map();

/** @param {typeof asked} question */
function askAll(question) {
  asked = question;
  for (const answer of panels.values()) answer();
}

/** A fold that asks the service only while it is open. @param {string} title @param {() => Promise<void>} load @param {Child[]} content */
function lazyFold(title, load, ...content) {
  const problem = notice();
  const update = oneAtATime(async () => void (element.open && (await problem.guard(load))));
  /** @type {HTMLDetailsElement} */
  const element = h("details", { ontoggle: update }, h("summary", title), ...content);
  element.append(problem.element);
  return { element, update };
}

/** The buttons stay, and only their pictures change. @param {(path: string) => Promise<any>} get @param {Schema["RunState"]} run @param {number[]} shape */
function misreadFold(get, { data }, shape) {
  /** @type {Schema["Prediction"][]} */
  let rows = [];
  const part = ["test", "validation"].find((name) => data.rows[name]) ?? "train";
  const count = h("p.hint");
  const slots = Array.from({ length: MISREAD }, (_, at) =>
    button("", () => askAll({ inputs: [rows[at].inputs] }), { hidden: true }),
  );
  async function load() {
    const page = await get(`predictions?wrong=true&sort=-loss&limit=${MISREAD}&part=${part}&`);
    rows = page.rows;
    const figures = { count: page.total, rows: data.rows[part] };
    fill(count, t("Misread: {count} of {rows}. Tap one to see why.", figures));
    slots.forEach((slot, at) => {
      slot.hidden = !rows[at];
      const { inputs, target, predicted } = rows[at] ?? {};
      if (inputs) fill(slot, picture(inputs, shape, `${target} → ${predicted}`));
    });
  }
  return lazyFold(t("Misread pictures"), load, count, h("div.pictures", slots));
}

/** @param {(path: string) => Promise<any>} get @param {number} units */
function unitsFold(get, units) {
  let offset = 0;
  const shown = h("div");
  const turn = (/** @type {string} */ label, /** @type {number} */ by) =>
    button(label, () => {
      offset = Math.max(0, offset + by < units ? offset + by : offset);
      fold.update();
    });
  const [back, on] = [turn(t("Previous units"), -UNITS), turn(t("Next units"), UNITS)];
  async function load() {
    [back.disabled, on.disabled] = [offset === 0, offset + UNITS >= units];
    fill(shown, findingsCard(await get(`unit-pictures?offset=${offset}&limit=${UNITS}&`)));
  }
  const fold = lazyFold(
    t("Weights as pictures"),
    load,
    units > UNITS && h("div.buttons", back, on),
    shown,
  );
  return fold;
}

/** @param {Schema["RunSpec"]} spec */
export function variedFold(spec) {
  const shown = h("div");
  async function load() {
    if (!shown.hasChildNodes())
      fill(shown, findingsCard(await json("/networks/augmentation", { body: spec })));
  }
  return lazyFold(t("What augmentation does"), load, shown);
}

/** @param {(path: string) => Promise<any>} get @param {Schema["RunState"]} run */
function trialFold(get, { spec, data }) {
  const [menu, shown] = [h("div"), h("div")];
  let chosen = "";
  async function offer() {
    /** @type {Schema["DatasetInfo"][]} */
    const fitting = (await every("/datasets")).filter((d) => d.image?.[0] === data.image?.[0]);
    const own = fitting.filter(({ owner }) => owner);
    chosen ||= (own.find(({ id }) => id === spec.dataset) ?? own[0] ?? fitting[0]).id;
    const choose = (/** @type {string} */ id) => {
      chosen = id;
      fold.update();
    };
    fill(menu, field(t("Dataset"), datasetChoice(fitting)("trial", chosen, choose)));
  }
  async function load() {
    if (!menu.hasChildNodes()) await offer();
    const trial = await get(`trial?dataset=${chosen}&`).catch((error) => {
      fill(shown);
      throw error;
    });
    fill(shown, findingsCard(trial));
  }
  const fold = lazyFold(t("Try it on a dataset"), load, menu, shown);
  // A class's dataset may have been made since it was last open.
  fold.element.addEventListener("toggle", () => {
    if (fold.element.open) return;
    chosen = "";
    fill(menu);
  });
  return fold;
}

/** @param {Schema["RunState"]} run @param {number[]} shape @param {() => number | undefined} epoch */
export function readerPanel(run, shape, epoch) {
  const { classes } = run.data;
  const get = (/** @type {string} */ path, options = {}) =>
    json(`/runs/${run.id}/${path}epoch=${epoch()}`, options);
  const [answer, problem] = [h("div.answer", { role: "status" }), notice()];
  const pad = drawingPad((strokes) => askAll(strokes.length ? { drawings: [strokes] } : {}));

  /** @param {Schema["Predicted"]} reply */
  function told({ outputs: [outputs], findings }) {
    const shares = classes.map((name, at) => ({
      name,
      value: Number(outputs[at].toFixed(3)),
      look: "run-0",
    }));
    const likeliest = shares.sort((a, b) => b.value - a.value).slice(0, 3);
    const { headline = "", strips = [], notes = [] } = findings ?? {};
    return [bars(headline, likeliest, [0, 1]), h("div.why", strips.map(tiles)), h("p.hint", notes)];
  }
  const read = oneAtATime(async () => {
    const body = { ...asked, explain: true };
    const worked = await problem.guard(async () => {
      if (body.drawings || body.inputs) fill(answer, told(await get("predict?", { body })));
      else fill(answer, h("p.hint", t("Draw on the pad, and see what it is read as.")));
    });
    if (!worked) fill(answer);
  });
  function follow() {
    pad.show(asked.drawings?.[0] ?? []);
    read();
  }

  const firstLayer = run.spec.architecture?.hidden[0] ?? classes.length;
  const folds = [
    classes.length > 0 && misreadFold(get, run, shape),
    run.spec.architecture && unitsFold(get, firstLayer),
    run.spec.augment?.enabled && variedFold(run.spec),
    classes.length > 0 && trialFold(get, run),
  ].flatMap((fold) => fold || []);
  if (classes.length) folds[0].element.open = true;
  const trying = h("div.trying", pad.element, h("div", answer, problem.element));
  const element = h("div.reader", classes.length > 0 && trying, ...folds.map((f) => f.element));
  for (const old of panels.keys()) if (!old.isConnected) panels.delete(old);
  if (asked.inputs && !panels.size) asked = {}; // it may be of another size
  if (classes.length) panels.set(element, follow);
  return {
    element,
    update() {
      panels.get(element)?.();
      for (const fold of folds) fold.update();
    },
  };
}
