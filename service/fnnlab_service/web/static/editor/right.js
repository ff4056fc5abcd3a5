/** What is right, for each kind of question. */

import { button, check, checkField, choice, field, primary, quiet } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { settingsOf, viewDialog } from "./experiment.js";
import { amount, liveBox, nameOf, preview, problemsAt, remover, textArea } from "./fields.js";
import { numbersDialog, readingText } from "./numbers.js";
import { numberList } from "./variables.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./draft.js").Path} Path */

/** @param {Draft} draft @param {Path} path Of the question. */
function formula(draft, path) {
  const [{ value, percent }, step] = [draft.get(path), Number(path[1])];
  const [place, variables] = [
    [...path, "value", "formula"],
    Object.keys(draft.lesson.variables ?? {}),
  ];
  const using = Object.entries(value.using ?? {});
  const add = (/** @type {Schema["Number"]} */ number) => {
    const name = [..."abcdfghijlxyz"].find(
      (each) => !(variables.includes(each) || value.using?.[each]),
    );
    if (!using.length && number.percent) draft.set([...path, "percent"], true);
    draft.set([...path, "value", "using", String(name)], number.reading);
    if (!value.formula) draft.set(place, name);
  };
  const about = {
    name: nameOf(place),
    placeholder: "2*n + 1",
    autocapitalize: "off",
    spellcheck: "false",
  };
  const letters = using.map(([name, reading]) =>
    h(
      "div.item",
      h("span", h("b", name), ` = ${readingText(draft, reading, step)}`),
      remover(draft, [...path, "value", "using", name], t("Remove")),
    ),
  );
  return [
    field(
      t("Formula"),
      liveBox("input", about, value.formula, (text) => draft.set(place, text)),
    ),
    problemsAt(place),
    h(
      "p.hint",
      t("With + − * / ^ and brackets, sqrt, ln, exp, abs, round(x; 2), min(a; b) and max(a; b)."),
      variables.length > 0 && ` ${t("Random numbers")}: ${variables.join(", ")}.`,
    ),
    ...letters,
    h(
      "div.buttons",
      button(t("Use a number from the results"), () => numbersDialog(draft, { step }, add)),
    ),
    checkField(
      t("The result is a share (0.93), which pupils give in percent (93%)"),
      check(nameOf([...path, "percent"]), percent, (on) => draft.set([...path, "percent"], on)),
    ),
  ];
}

/** @param {Draft} draft @param {Path} path */
export function rightNumber(draft, path) {
  const [{ id, value, percent }, step] = [draft.get(path), Number(path[1])];
  const place = [...path, "value"];
  const way = ["formula", "constant"].find((key) => key in (value ?? {})) ?? "read";
  /** @param {State | undefined} source */
  function take(source, isShare = false) {
    if (isShare !== Boolean(percent)) draft.set([...path, "tolerance"], undefined);
    draft.set([...path, "percent"], isShare || undefined);
    draft.set(place, source);
  }
  const ways = choice([
    ["read", t("a number in the pupil's own results")],
    ["constant", t("a fixed number")],
    ["formula", t("worked out by a formula")],
  ]);
  const blank = { read: undefined, constant: { constant: 0 }, formula: { formula: "" } };
  const point = () =>
    numbersDialog(draft, { step }, (number) => take(number.reading, number.percent));
  const fix = (/** @type {number[]} */ typed) =>
    draft.set([...place, "constant"], typed.length > 1 ? typed : typed[0]);
  const example = draft.check?.answers[id];
  return [
    field(
      t("The right answer is"),
      ways(nameOf(place), way, (next) => take(Object(blank)[next])),
    ),
    way === "read" &&
      (value
        ? h("div.item", h("b", readingText(draft, value, step)), quiet(t("Choose another"), point))
        : h("div.buttons", primary(t("Point at it in the results"), point))),
    way === "constant" &&
      field(t("Number"), numberList(nameOf([...place, "constant"]), [value.constant].flat(), fix)),
    ...(way === "formula" ? formula(draft, path) : []),
    way !== "constant" &&
      h(
        "p.hint.example",
        value && example && t("For seat 1 that is {answer}.", { answer: example }),
      ),
    problemsAt(place),
    h(
      "div.fields.spacious",
      amount(draft, [...path, "tolerance"], t("May be off by"), {
        empty: t("rounding only"),
        percent,
      }),
    ),
  ];
}

/** @param {Draft} draft @param {Path} path @param {boolean} multiple */
export function rightOptions(draft, path, multiple) {
  const place = [...path, "options"];
  /** @type {State[]} */
  const options = draft.get(place) ?? [];
  const rows = options.map(({ right }, at) => {
    const tick = check(nameOf([...place, at, "right"]), right, (on) => {
      draft.set([...path, "multiple"], multiple);
      draft.set([...place, at, "right"], on);
    });
    const label = t("Answer {number}", { number: at + 1 });
    return h(
      "div.option",
      checkField(t("right"), tick),
      textArea(draft, [...place, at, "text"], { "aria-label": label, placeholder: label }),
      remover(draft, [...place, at], t("Remove")),
      problemsAt([...place, at]),
      preview(draft, [...place, at, "text"]),
    );
  });
  const isGenerous = !multiple && options.filter(({ right }) => right).length > 1;
  return [
    ...rows,
    isGenerous && h("p.hint", t("Pupils choose one answer, and each of the right ones counts.")),
    h(
      "div.buttons",
      quiet(`+ ${t("Another answer")}`, () => draft.append(place, { text: "" })),
    ),
  ];
}

/** @param {Draft} draft @param {Path} path */
export function rightGoal(draft, path) {
  const [place, step] = [[...path, "goal"], Number(path[1])];
  const goal = draft.get(place);
  const experiment = draft.get(["experiments", goal?.experiment]);
  if (!experiment?.free?.length)
    return [
      h(
        "p.remark",
        t("A goal needs an experiment in which pupils may change something. Tick that above."),
      ),
      problemsAt(place),
    ];
  const example = [...place, "example"];
  const start = ["steps", step, "start", "layers"];
  const byHand = () =>
    viewDialog(
      draft,
      "hand",
      experiment,
      { layers: goal.example?.initial_weights ?? draft.get(start) },
      ({ layers }, first) => {
        // Written down, so that the check knows whether pupils start at the goal.
        if (!draft.get(start) && !goal.example?.initial_weights) draft.set(start, first.layers);
        const hidden = experiment.free.includes("architecture.hidden")
          ? [layers[0].bias.length]
          : undefined;
        draft.set(example, { initial_weights: layers, "architecture.hidden": hidden });
      },
    );
  const setting = settingsOf(draft, goal.experiment, example);
  const add = (/** @type {Schema["Number"]} */ { reading, value, percent }) => {
    const [read, reached] = [String(reading.read), Number(value)];
    const isScore = percent || read.endsWith("r2");
    const bound = isScore
      ? { at_least: Math.floor(20 * reached) / 20 }
      : {
          at_most: Number(
            (Number.isInteger(reached) ? reached : reached * 1.1).toPrecision(
              Number.isInteger(reached) ? 12 : 2,
            ),
          ),
        };
    draft.set([...place, "reach", read], bound);
  };
  const bounds = Object.keys(goal.reach ?? {}).map((read) => {
    const [at, { name = read, percent = false } = {}] = [
      [...place, "reach", read],
      draft.stored.measures[read],
    ];
    const ends = [
      ["at_least", t("At least")],
      ["at_most", t("At most")],
    ].map(([key, label]) => amount(draft, [...at, key], label, { empty: "–", percent }));
    return h(
      "div.bound",
      h("div.item", h("b", name), remover(draft, at, t("Remove"))),
      h("div.fields", ends),
      problemsAt(at),
    );
  });
  const point = () =>
    numbersDialog(draft, { step, experiment: goal.experiment, example: goal.example ?? {} }, add);
  return [
    h("h4", t("1. Your own solution")),
    h(
      "p.hint",
      t("Pupils do not see it. The check uses it to make sure that the goal can be reached."),
    ),
    experiment.free.includes("initial_weights")
      ? h("div.buttons", button(t("Set the weights"), byHand))
      : h("div.fields.spacious", experiment.free.flatMap(setting)),
    problemsAt(example),
    h("h4", t("2. What has to be reached")),
    ...bounds,
    h(
      "div.buttons",
      (bounds.length ? button : primary)(
        bounds.length ? t("Add a condition") : t("Point at it in the results"),
        point,
      ),
    ),
    problemsAt(place),
  ];
}
