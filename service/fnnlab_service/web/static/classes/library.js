/** Lesson files: reading a guide, and downloading, uploading or deleting a file. */

import { downloadButton } from "../lessons/listing.js";
import { rich } from "../lessons/question.js";
import { every, json, Problem, send } from "../lib/api.js";
import { dialog, field, notice, quiet } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

export function libraryDialog() {
  const [list, problem] = [h("div"), notice()];

  /** @param {Schema["LessonInfo"]} lesson */
  function entry({ id, title, guide, built_in }) {
    const remove = () =>
      confirm(t("Delete this for good?")) &&
      change(() => send(`/lessons/${id}`, { method: "DELETE" }));
    return h(
      "details",
      h("summary", built_in ? title : `${title} (${id})`),
      rich(guide),
      downloadButton(`${id}.toml`, `/lessons/${id}.toml`, problem),
      !built_in && quiet(t("Delete"), remove),
    );
  }

  /** @param {() => unknown} action */
  const change = (action) =>
    problem.guard(async () => {
      await action();
      fill(list, (await every("/lessons")).map(entry));
    });

  async function upload() {
    const source = await file.files?.[0]?.text();
    file.value = ""; // so that the same file can be chosen again, once it is mended
    try {
      await json("/lessons", { body: { source } });
    } catch (error) {
      if (error instanceof Problem && error.field)
        error.message = `${error.field}: ${error.message}`;
      throw error;
    }
  }

  const file = h("input", { type: "file", onchange: () => change(upload) });
  const own = field(t("Upload your own lesson"), file);
  dialog(t("Lesson files"), list, own, problem.element).classList.add("wide");
  change(() => null);
}
