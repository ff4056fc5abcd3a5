/** One's own tables: sharing them with a class, along with a link, and deleting them. */

import { every, send, session } from "../lib/api.js";
import {
  button,
  check,
  checkField,
  dialog,
  field,
  formDialog,
  notice,
  quiet,
} from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";

/** @param {Schema["DatasetInfo"]} dataset @param {() => void} deleted */
export function deleteButton({ id, owner }, deleted) {
  const ask = () =>
    formDialog(
      t("Delete this table"),
      t("Every run on it is deleted too, and a lesson that uses it stops working."),
      () => send(`/datasets/${id}?with_runs=true`, { method: "DELETE" }).then(deleted),
    );
  return owner === session.caller?.id && quiet(t("Delete this table"), ask);
}

/** @param {Schema["DatasetInfo"]} dataset */
async function classBoxes(dataset) {
  /** @type {Schema["Classroom"][]} */
  const classes = await every("/classes");
  const problem = notice();
  const boxes = classes.map(({ id, name }) => {
    const toggle = (/** @type {boolean} */ on) => {
      const chosen = dataset.classes.filter((each) => each !== id).concat(on ? [id] : []);
      const options = { method: "PATCH", body: { classes: chosen } };
      dataset.classes = chosen;
      problem.guard(() => send(`/datasets/${dataset.id}`, options));
    };
    return checkField(name, check(id, dataset.classes.includes(id), toggle));
  });
  const legend = h("legend", t("Classes that may use this table"));
  return h("div", h("fieldset", legend, boxes), problem.element);
}

/** @param {string} view @param {import("./state.js").Experiment} experiment */
export async function shareDialog(view, { state, dataset }) {
  const { runs, show, epoch, was, ...settings } = state; // a result is private
  const link = new URL(address(view, settings), location.href);
  const box = h("input", { readonly: true, value: link.href, onfocus: () => box.select() });
  const isPrivate = dataset?.owner && !state.drawn;
  const hint = t("Others can open it only if the table is shared with their class.");
  const shown = dialog(
    t("Share"),
    field(t("This link holds the whole experiment, and does not sign anybody in."), box),
    isPrivate && h("p.hint", hint),
  );
  box.focus();
  if (isPrivate && dataset.owner === session.caller?.id && session.caller.role !== "seat")
    shown.append(await classBoxes(dataset));
}

/** For teachers. @param {import("./state.js").Experiment} experiment */
export const lessonButton = (experiment) =>
  session.caller?.role !== "seat" &&
  button(t("Make this a lesson"), async () =>
    (await import("../editor/making.js")).makingDialog(experiment),
  );
