/** Making a dataset by tapping points. A point is [x, y, class], with x and y from 0 to 100. */

import { swatch } from "../draw/marks.js";
import { Plane } from "../draw/plane.js";
import { fold } from "../experiment/form.js";
import { button, dialog, field, notice, numeric, primary } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { sendTable } from "./upload.js";

const CLASSES = ["A", "B", "C", "D"];

/** @param {number[][]} points */
export function uploadSketch(points) {
  const lines = [
    "x1,x2,class",
    ...points.map(([x, y, label]) => `${Number(x)},${Number(y)},${CLASSES[label]}`),
  ];
  return sendTable("/datasets?reuse=true", new File([lines.join("\n")], t("Drawn points")), {
    header_row: 1,
    separator: "comma",
  });
}

/** @param {number[][]} earlier @param {(dataset: Schema["DatasetInfo"], points: number[][]) => void} done */
export function sketchDialog(earlier, done) {
  const points = [...earlier];
  const typed = [50, 50];
  let label = 0;
  const problem = notice();
  const count = h("p.hint", { role: "status" });
  const [across, up] = ["x1", "x2"].map((name) => ({ name, span: [0, 100] }));
  const plane = new Plane(t("Tap to add a point"), across, up);
  const use = primary(t("Use these points"), async () => {
    if (await problem.guard(async () => done(await uploadSketch(points), points))) box.close();
  });

  /** @param {() => unknown} change */
  function edit(change) {
    change();
    const [x, y, target] = [0, 1, 2].map((part) => points.map((point) => point[part]));
    plane.showPoints({ x, y, target, held_out: [] });
    use.disabled = new Set(target).size < 2;
    fill(count, t("{count} point(s). You need at least two classes.", { count: points.length }));
  }
  const add = (/** @type {number[]} */ place) =>
    edit(() => points.push([...place.map(Math.round), label]));
  plane.svg.addEventListener("click", (event) => add(plane.at(event)));
  plane.element.classList.add("tappable");

  const classes = CLASSES.map((name, at) => {
    const about = { type: "radio", name: "class", checked: at === 0, onchange: () => (label = at) };
    return h("label.check", h("input", about), swatch(at), name);
  });
  const coordinates = ["x1", "x2"].map((name, at) => {
    const set = (/** @type {number} */ value) => typed.splice(at, 1, value);
    return field(name, numeric()(name, typed[at], set));
  });
  const addTyped = button(t("Add"), () => add(typed));
  const box = dialog(
    t("Draw points"),
    h("fieldset", h("legend", t("Class")), classes),
    plane.element,
    count,
    fold(t("Type a point"), coordinates, addTyped),
    problem.element,
    h(
      "div.buttons",
      button(t("Undo"), () => edit(() => points.pop())),
      button(t("Clear"), () => edit(() => points.splice(0))),
      use,
    ),
  );
  edit(() => {});
}
