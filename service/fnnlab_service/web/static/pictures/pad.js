/** A pad to draw on with finger, pen or mouse. It gives strokes; the service makes pixels of them. */

import { button } from "../lib/controls.js";
import { drawing, h, pointIn, svg } from "../lib/dom.js";
import { t } from "../lib/i18n.js";

const SIDE = 300;
const LEAST_STEP = 2; // closer points add nothing to the shape

/** @typedef {number[][][]} Strokes */

/** A point is drawn as a line to itself. @param {Strokes} strokes */
const outline = (strokes) => strokes.map((line) => `M${line[0]}L${line.join(" ")}`).join("");

/** A stored drawing, whose longer side goes from 0 to 255. @param {Strokes} strokes */
export function thumbnail(strokes) {
  const shift = [0, 1].map((axis) => (SIDE - Math.max(...strokes.flat().map((p) => p[axis]))) / 2);
  const path = svg("path", { d: outline(strokes), transform: `translate(${shift})` });
  return drawing("svg.ink", [SIDE, SIDE], "", path);
}

/** @param {(strokes: Strokes) => void} changed Called when the pen is lifted, and on undo. */
export function drawingPad(changed) {
  const path = svg("path");
  const surface = drawing("svg.ink.pad", [SIDE, SIDE], t("Draw here"), path);
  /** Every state so far, so that clearing can be undone too. @type {Strokes[]} */
  let history = [[]];
  /** The stroke that is being drawn. @type {{id: number, points: number[][]} | null} */
  let open = null;
  let penSeen = -Infinity;
  const strokes = () => history[history.length - 1];

  function paint() {
    path.setAttribute("d", outline(open ? [...strokes(), open.points] : strokes()));
    undo.disabled = history.length < 2;
    clear.disabled = !strokes().length;
  }

  /** @param {Strokes[]} next */
  function settle(next) {
    [history, open] = [next, null];
    paint();
    changed(strokes());
  }

  /** @param {PointerEvent} event */
  function extend(event) {
    if (event.pointerType === "pen") penSeen = event.timeStamp;
    if (open?.id !== event.pointerId) return;
    for (const each of [...(event.getCoalescedEvents?.() ?? []), event]) {
      const { x, y } = pointIn(surface, each);
      const point = [x, y].map((value) => Math.round(Math.max(0, Math.min(value, SIDE))));
      const [lastX, lastY] = open.points.at(-1) ?? [Infinity, Infinity];
      if (Math.hypot(point[0] - lastX, point[1] - lastY) >= LEAST_STEP) open.points.push(point);
    }
    paint();
  }

  surface.addEventListener("pointerdown", (event) => {
    // A hand that rests on the screen beside a pen does not draw, even if it came down first.
    const isPalm = event.pointerType === "touch" && event.timeStamp - penSeen < 2000;
    if (event.button || isPalm || (open && event.pointerType !== "pen")) return;
    event.preventDefault();
    surface.setPointerCapture(event.pointerId);
    open = { id: event.pointerId, points: [] };
    extend(event);
  });
  surface.addEventListener("pointermove", extend);
  surface.addEventListener("pointerup", (event) => {
    extend(event);
    if (open?.id === event.pointerId) settle([...history, [...strokes(), open.points]]);
  });
  for (const name of /** @type {const} */ (["pointercancel", "lostpointercapture"]))
    surface.addEventListener(name, (event) => open?.id === event.pointerId && settle(history));
  // Or Safari would bring up its magnifier, and Scribble would swallow quick strokes.
  for (const name of ["touchstart", "touchmove", "contextmenu"])
    surface.addEventListener(name, (event) => event.preventDefault(), { passive: false });

  const undo = button(t("Undo"), () => settle(history.slice(0, -1)));
  const clear = button(t("Clear"), () => settle([...history, []]));
  const tools = h("div.buttons", undo, clear);
  paint();
  return {
    element: h("div.drawing", surface, tools),
    tools,
    strokes,
    /** Shows these, without calling `changed`. @param {Strokes} given */
    show(given) {
      if (given !== strokes()) history = given.length ? [[], given] : [[]];
      paint();
    },
  };
}
