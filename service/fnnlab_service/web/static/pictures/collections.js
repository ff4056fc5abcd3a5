/** A class's collections: the list, and the way to one. A pupil draws, and a teacher watches. */

import { every, json, onScreen, Problem, pause, send, session } from "../lib/api.js";
import { button, formDialog, inputField, notice } from "../lib/controls.js";
import { fill, h, list, redraw } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address, remember } from "../lib/route.js";

/** @param {Schema["Collection"]} collection */
export function tally({ drawings, writers, closed }) {
  const counts = t("Drawings: {drawings} · Writers: {writers}", { drawings, writers });
  return closed ? `${counts} · ${t("Closed")}` : counts;
}

/** @param {Schema["Collection"]} collection */
export const datasetLinks = ({ datasets }) =>
  datasets.map(({ id, title }) =>
    h("a", { href: address("lab", { dataset: id }) }, t("Train on {title}", { title })),
  );

/** Deletes. If others' runs would go too, it first asks, in the service's words. @param {string} path */
export async function erase(path) {
  try {
    await send(path, { method: "DELETE" });
  } catch (error) {
    if (!(error instanceof Problem && error.field === "with_runs")) throw error;
    const forced = `${path}${path.includes("?") ? "&" : "?"}with_runs=true`;
    if (!confirm(error.message)) return false;
    await send(forced, { method: "DELETE" });
  }
  return true;
}

/** @param {Schema["Collection"][]} collections */
function entries(collections) {
  const name = (/** @type {Schema["Collection"]} */ { id, name }) =>
    h("a", { href: address("collections", { id }) }, name);
  return list(
    "ul.history",
    collections.map((each) => [name(each), h("span.hint", tally(each))]),
  );
}

/** For a class's page. @param {string} path The class's. */
export async function collectionsCard(path) {
  const fields = () => [
    inputField(t("Name"), "name", { required: true, maxlength: 80, value: t("Our digits") }),
    inputField(t("What to draw, with commas between"), "labels", {
      required: true,
      value: [..."0123456789"].join(", "),
    }),
  ];
  const create = () =>
    formDialog(t("New collection"), fields(), async ({ name, labels }) => {
      const between = /[,;]/.test(labels) ? /[,;]/ : /\s/;
      const named = labels.split(between).filter((/** @type {string} */ each) => each.trim());
      const made = await json(`${path}/collections`, { body: { name, labels: named }, once: true });
      location.hash = address("collections", { id: made.id });
    });
  const head = h(
    "div.bar",
    h("h2", t("Collections of drawings")),
    button(t("New collection"), create),
  );
  const collections = await every(`${path}/collections`);
  const purpose = t(
    "The class draws digits or other signs, and then trains on them. The lesson on handwriting needs one.",
  );
  return h("section.card", head, collections.length ? entries(collections) : h("p.hint", purpose));
}

/** In a lesson, it shows the newest collection that is open. @param {boolean} inLesson */
export function collectionsView(inLesson = false) {
  const element = h("div");
  let opened = 0;

  /** @param {State} state */
  async function open({ id }) {
    const [turn, page, problem] = [++opened, h("div.stack"), notice()];
    const { role, class_id } = session.caller ?? {};
    fill(element, problem.element, page);
    if (!inLesson) remember("collections", { id });
    /** @type {{id: string, show: (collection: Schema["Collection"]) => unknown} | undefined} */
    let shown;

    async function chosen() {
      /** @type {Schema["Collection"][]} */
      const all = class_id ? await every(`/classes/${class_id}/collections`) : [];
      const newest = all.find((each) => !each.closed) ?? all[0];
      if (newest && (inLesson || all.length === 1)) return newest;
      const none = class_id
        ? t("Your teacher has not started a collection of drawings yet.")
        : t("Start a collection of drawings on the page of your class. Pupils then draw here.");
      redraw(page, h("section.card", newest ? entries(all) : h("p", none)));
      shown = undefined;
    }

    async function look() {
      /** @type {Schema["Collection"] | undefined} */
      const found = id ? await json(`/collections/${encodeURIComponent(id)}`) : await chosen();
      if (found && found.id !== shown?.id) {
        const make =
          role === "seat"
            ? (await import("./drawing.js")).drawingPage
            : (await import("./wall.js")).wallPage;
        shown = { id: found.id, show: make(page, found, inLesson) };
      }
      if (found) await shown?.show(found);
    }

    while (await onScreen(page, () => turn !== opened)) {
      if (!(await problem.guard(look))) {
        if (!inLesson) remember("collections", {});
        return fill(page, h("a", { href: "#/" }, t("Back")));
      }
      await pause(1500);
    }
  }
  return { element, open: (/** @type {State} */ state) => void open(state) };
}
