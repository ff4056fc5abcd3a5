/** A teacher's side of a collection. It shows no names unless asked to, so it can be projected. */

import { every, json } from "../lib/api.js";
import { button, notice, primary, quiet } from "../lib/controls.js";
import { fill, h, list, redraw } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import { datasetLinks, erase, tally } from "./collections.js";
import { thumbnail } from "./pad.js";

const NEWEST = 1000;

/** @param {HTMLElement} page @param {Schema["Collection"]} collection */
export function wallPage(page, collection) {
  const path = `/collections/${collection.id}`;
  const classPage = address("classes", { class: collection.class_id });
  const [head, notes, wall, problem] = [h("div.stack"), h("div"), h("div.sheet"), notice()];
  /** Each is made once, and so stays under a finger. @type {Map<string, HTMLElement>} */
  const tiles = new Map();
  /** @type {Map<string, {element: HTMLElement, head: HTMLElement, tiles: HTMLElement}>} */
  const lines = new Map();
  let [bySeat, drawn] = [false, ""];

  /** @param {() => unknown} action @param {string | false} question */
  const tap = (action, question = false) =>
    problem.tap(async () => {
      await action();
      await show(await json(path));
    }, question);

  /** @param {string | null} add_to */
  async function make(add_to) {
    /** @type {Schema["DatasetInfo"]} */
    const made = await json(`${path}/dataset`, { body: { add_to } });
    fill(notes, list("ul.notes", made.notes));
  }

  function buttons() {
    const { closed, drawings, can_add_to } = collection;
    const toggle = () => json(path, { method: "PATCH", body: { closed: !closed } });
    const remove = async () => (await erase(path)) && location.replace(classPage);
    const question = t("Delete this collection, its drawings and its datasets for good?");
    const disabled = !drawings;
    const regroup = () => (bySeat = !bySeat);
    return [
      primary(
        t("Make a dataset"),
        tap(() => make(null)),
        { name: "make", disabled },
      ),
      can_add_to.includes("mnist") &&
        button(
          t("Make one with MNIST"),
          tap(() => make("mnist")),
          { name: "add", disabled },
        ),
      button(closed ? t("Open again") : t("Close collection"), tap(toggle), { name: "close" }),
      button(bySeat ? t("Hide seats") : t("Show seats"), tap(regroup), { name: "seats" }),
      document.fullscreenEnabled && button(t("Full screen"), fullScreen, { name: "full" }),
      quiet(t("Delete"), problem.tap(remove, question), { name: "delete" }),
    ];
  }
  const fullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : card.requestFullscreen();

  /** @param {Schema["Drawing"]} drawing */
  function tile({ id, label, strokes }) {
    const onclick = tap(() => erase(`${path}/drawings/${id}`), t("Erase this drawing for good?"));
    const about = {
      type: "button",
      name: id,
      "aria-label": t("Erase: {label}", { label }),
      onclick,
    };
    const made = tiles.get(id) ?? h("button.tile", about, thumbnail(strokes), h("span", label));
    tiles.set(id, made);
    return made;
  }

  /** @param {string} name @param {Child} heading @param {Schema["Drawing"][]} drawings */
  function line(name, heading, drawings) {
    const [head, row] = [h("div.heading"), h("div.pictures")];
    const made = lines.get(name) ?? { element: h("div", head, row), head, tiles: row };
    lines.set(name, made);
    redraw(made.head, heading);
    redraw(made.tiles, drawings.map(tile));
    return made.element;
  }

  async function grouped() {
    /** @type {Schema["Drawing"][]} */
    const all = bySeat
      ? await every(`${path}/drawings`)
      : (await json(`${path}/drawings?limit=${NEWEST}`)).items;
    all.reverse(); // a new one comes last, so that none moves
    if (!bySeat)
      return collection.labels.map((label) => {
        const heading = [h("b", label), h("span.hint", collection.counts[label])];
        return line(
          `label ${label}`,
          heading,
          all.filter((each) => each.label === label),
        );
      });
    /** @type {Schema["Seat"][]} */
    const seats = await every(`/classes/${collection.class_id}/seats`);
    return seats.map(({ id, pseudonym }) => {
      const own = all.filter((each) => each.seat_id === id);
      const question = t("Erase all drawings of {name} for good?", { name: pseudonym });
      const remove = tap(() => erase(`${path}/drawings?seat_id=${id}`), question);
      const heading = [h("span", pseudonym), own.length > 0 && quiet(t("Erase all"), remove)];
      return line(`seat ${id}`, heading, own);
    });
  }

  /** @param {Schema["Collection"]} now */
  async function show(now) {
    collection = now;
    const title = h("h2", h("a", { href: classPage }, t("Class")), ` › ${now.name}`);
    const hint = t(
      "Pupils draw in their lesson, or under “More › Drawing”. Tap a drawing to erase it.",
    );
    redraw(
      head,
      h("div.bar", title, h("p", { role: "status" }, tally(now))),
      h("div.buttons", buttons()),
      h("p.bar", now.datasets.length ? datasetLinks(now) : h("span.hint", hint)),
    );
    const state = JSON.stringify([now.counts, now.added, bySeat]);
    if (state === drawn) return;
    drawn = state;
    const wanted = await grouped();
    wall.classList.toggle("by-seat", bySeat);
    if (wanted.some((each, at) => each !== wall.children[at])) fill(wall, wanted);
  }

  const card = h("section.card.stack.collected", head, problem.element, notes, wall);
  fill(page, card);
  return show;
}
