/** A pupil's side of a collection: one prompt after the other, and their own drawings so far. */

import { every, json, send } from "../lib/api.js";
import { button, notice, primary } from "../lib/controls.js";
import { fill, h, redraw } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { datasetLinks, tally } from "./collections.js";
import { drawingPad, thumbnail } from "./pad.js";

/** @param {HTMLElement} page @param {Schema["Collection"]} collection @param {boolean} inLesson */
export function drawingPage(page, collection, inLesson) {
  const path = `/collections/${collection.id}`;
  const [head, prompt, labels] = [
    h("div.bar"),
    h("p.prompt", { role: "status" }),
    h("div.buttons"),
  ];
  const [own, links, problem] = [h("div.pictures"), h("div.bar"), notice()];
  /** What is to be drawn. It changes only by the pupil's doing, never under the pen. */
  let label = collection.prompt;
  let [isSending, listed] = [false, ""];
  const pad = drawingPad(() => paint());

  /** Sends a change, and goes on from what the service then says. @param {() => Promise<unknown>} change */
  async function act(change, moveOn = false) {
    isSending = true;
    paint();
    await problem.guard(async () => {
      await change();
      const now = await json(path);
      if (moveOn || !pad.strokes().length) label = now.prompt;
      await show(now, true);
    });
    isSending = false;
    paint();
  }
  const add = async () => {
    const strokes = pad.strokes();
    await send(`${path}/drawings`, { body: { label, strokes } });
    pad.show(pad.strokes().slice(strokes.length)); // a quick hand has begun the next
  };
  const next = primary(t("Done, next"), () => act(add, true));
  pad.tools.append(next);

  function paint() {
    const mayDraw = collection.prompt !== null;
    label ??= collection.prompt;
    pad.element.hidden = labels.hidden = !mayDraw;
    next.disabled = isSending || !pad.strokes().length;
    redraw(links, !inLesson && datasetLinks(collection));
    redraw(head, h("h2", collection.name), h("span.hint", tally(collection)));
    const isRoundDone = Object.values(collection.own ?? {}).every(Boolean);
    const ended = collection.closed
      ? t("This collection is closed.")
      : t("That is enough drawings.");
    redraw(
      prompt,
      mayDraw
        ? [isRoundDone ? t("All done. If you like, one more:") : t("Draw:"), h("b", label)]
        : ended,
    );
    const chip = (/** @type {string} */ name) => {
      const choose = () => {
        label = name;
        paint();
      };
      const about = { name: `label ${name}`, "aria-pressed": String(name === label) };
      return button(collection.own?.[name] ? `${name} ✓` : name, choose, about);
    };
    redraw(labels, collection.labels.map(chip));
  }

  /** @param {Schema["Drawing"]} drawing */
  function tile({ id, label, strokes }) {
    const remove = () => send(`${path}/drawings/${id}`, { method: "DELETE" });
    const onclick = () => confirm(t("Take this drawing back?")) && act(remove);
    return h("button.tile", { type: "button", name: id, onclick }, thumbnail(strokes), label);
  }

  /** @param {Schema["Collection"]} now */
  async function show(now, isOwnDoing = false) {
    if (isSending && !isOwnDoing) return;
    collection = now;
    paint();
    if (listed === JSON.stringify(now.own)) return;
    listed = JSON.stringify(now.own);
    redraw(own, (await every(`${path}/drawings`)).map(tile));
  }

  const privacy = t(
    "Your teacher sees which drawings are yours. Your class sees them without a name. Tap one of yours to take it back.",
  );
  const parts = [
    head,
    prompt,
    pad.element,
    problem.element,
    labels,
    links,
    h("p.hint", privacy),
    own,
  ];
  fill(page, h("section.card.stack.collecting", parts));
  return show;
}
