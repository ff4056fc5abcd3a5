/** A teacher's lessons. The address chooses the list, or a draft and one of its steps. */

import { every, json } from "../lib/api.js";
import { notice } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { remember } from "../lib/route.js";
import { loadDatasets } from "./experiment.js";
import { libraryPage } from "./library.js";
import { editorPage } from "./page.js";

export function editorView() {
  const [page, problem] = [h("div.stack"), notice()];
  /** @type {ReturnType<typeof editorPage> | undefined} */
  let editor;
  let opened = 0;
  addEventListener(
    "beforeunload",
    (event) => editor?.draft.isSaved === false && event.preventDefault(),
  );
  // A tablet that is put away may never come back to this page.
  document.addEventListener("visibilitychange", () => editor?.draft.save());

  /** @param {State} state */
  async function content({ draft: id, step = 1, saved, check }) {
    await editor?.draft.save();
    if (!id) return libraryPage(saved, () => open({}));
    const [stored, topics] = await Promise.all([
      json(`/drafts/${encodeURIComponent(id)}`),
      every("/topics"),
      loadDatasets(),
    ]);
    const kept = editor?.draft;
    // Coming back from the preview loses neither what can be undone nor what is not saved.
    const isCurrent =
      kept?.stored.id === id && (kept?.stored.version === stored.version || kept?.trouble);
    if (!editor || !isCurrent) editor = editorPage(stored, topics);
    editor.go(Number.isInteger(step) ? Math.max(step - 1, -1) : 0);
    if (check) editor.draft.examine(true);
    return editor.element;
  }

  /** @param {State} state */
  async function open(state) {
    const turn = ++opened;
    fill(page);
    if (!state.draft) remember("editor", {});
    const shown = await problem.guard(async () => {
      const made = await content(state);
      if (turn === opened) fill(page, made);
    });
    if (shown || !state.draft) return;
    remember("editor", {});
    fill(page, await libraryPage(undefined, () => open({})));
  }

  return { element: h("div", problem.element, page), open };
}
