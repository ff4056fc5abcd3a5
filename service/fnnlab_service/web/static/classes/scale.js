/** An assignment's grade scale. */

import { every, json } from "../lib/api.js";
import { button, formDialog, numeric, quiet, textBox } from "../lib/controls.js";
import { h, redraw, same, table } from "../lib/dom.js";
import { number, t } from "../lib/i18n.js";

/** @param {Schema["Assignment"]} assignment @param {() => unknown} changed */
export async function scaleDialog({ id, class_id, scale: given, most_points }, changed) {
  /** @type {[Schema["GradeScales"], Schema["Assignment"][]]} */
  const [{ items }, others] = await Promise.all([
    json("/grade-scales"),
    every(`/classes/${class_id}/assignments`),
  ]);
  const offers = [...items, ...others.filter((each) => each.id !== id)].filter(
    ({ scale }, at, all) => scale && all.findIndex((each) => same(each.scale, scale)) === at,
  );
  let scale = structuredClone(given ?? []);
  const place = h("div.scale");

  /** @param {Schema["Threshold"][]} next */
  function draw(next = scale) {
    scale = next;
    const rows = scale.map((step, at) => {
      const set = (/** @type {State} */ change) =>
        draw(Object.assign([...scale], { [at]: { ...step, ...change } }));
      const name = h("input", {
        name: `grade ${at}`,
        value: step.grade,
        required: true,
        maxlength: 20,
        "aria-label": t("Grade"),
      });
      const least = numeric()(`percent ${at}`, step.percent, (percent) => set({ percent }));
      least.setAttribute("aria-label", t("From (%)"));
      return [
        textBox(
          name,
          (text) => text.trim(),
          (grade) => set({ grade }),
        ),
        least,
        number((step.percent * most_points) / 100, 4),
        quiet("✕", () => draw(scale.filter((each) => each !== step)), {
          "aria-label": t("Remove"),
        }),
      ];
    });
    const add = () => draw([...scale, { grade: "", percent: 0 }]);
    redraw(
      place,
      rows.length
        ? table(
            [t("Grade"), t("From (%)"), t("Points, of {most}", { most: most_points }), ""],
            rows,
            t("Grade scale"),
          )
        : h("p", t("There are only points, and no grades.")),
      rows.length > 0 && quiet(`+ ${t("Grade")}`, add),
    );
  }

  draw();
  const ready = offers.map((each) =>
    button(each.title, () => draw(structuredClone(each.scale ?? []))),
  );
  const fields = [
    h(
      "div.buttons",
      ready,
      button(t("No grades"), () => draw([])),
    ),
    place,
  ];
  formDialog(t("Grade scale"), fields, async () => {
    const sorted = [...scale].sort((a, b) => b.percent - a.percent);
    await json(`/assignments/${id}`, {
      method: "PATCH",
      body: { scale: scale.length ? sorted : null },
    });
    changed();
  });
}
