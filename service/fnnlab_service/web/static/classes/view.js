/** A teacher's classes. The address chooses the list, one class, an assignment or its projector. */

import { every, json } from "../lib/api.js";
import { formDialog, notice, primary } from "../lib/controls.js";
import { fill, h, list } from "../lib/dom.js";
import { t, time } from "../lib/i18n.js";
import { address, remember } from "../lib/route.js";
import { assignmentPage } from "./assignment.js";
import { classPage, offerSlips, seatCount } from "./class.js";
import { classFields, readClass } from "./lifetime.js";
import { projector } from "./projector.js";
import { usage } from "./usage.js";

/** @param {Schema["Caller"]} me */
async function classList(me) {
  /** @type {Schema["Classroom"][]} */
  const classes = await every("/classes");
  const ways = t(
    "Pupils come in with the class's code, or each with a slip that you print. Nobody's name is stored. If the code is enough, choose 0 slips.",
  );
  const fields = () =>
    classFields({ name: "", join_limit: 30, expires: null }, [h("p", ways), seatCount(30)]);
  const create = () =>
    formDialog(t("New class"), fields(), async (values) => {
      const body = { ...readClass(values), seats: Number(values.seats) };
      /** @type {Schema["Classroom"]} */
      const made = await json("/classes", { body, once: true });
      location.hash = address("classes", { class: made.id });
      offerSlips(me, made.name, made.seats);
    });
  const entries = classes.map((classroom) => {
    const { id, name, seat_count, created, expires, expires_soon } = classroom;
    const expiry = expires && t("Deleted on {time}", { time: time(expires) });
    return [
      h("a", { href: address("classes", { class: id }) }, name),
      expiry && h(expires_soon ? "span.remark" : "span.hint", expiry),
      h("span.hint", `${t("Seats")}: ${seat_count} · ${usage(classroom)} · ${time(created)}`),
    ];
  });
  const head = h(
    "div.bar",
    h("h2", t("My classes")),
    me.role !== "instructor" && primary(t("New class"), create),
  );
  return h("section.card", head, classes.length ? list("ul.history", entries) : firstSteps());
}

const firstSteps = () =>
  list("ol.first-steps", [
    [
      t("See what your pupils will see: press “Compare” in the lab."),
      " ",
      h("a", { href: "#/lab" }, t("To the lab")),
    ],
    t("Press “New class”. You get a code with which pupils join, without giving their names."),
    t("Assign a lesson to the class. It marks itself, and you watch on the board."),
  ]);

/** @param {Schema["Caller"]} me */
export function classesView(me) {
  const element = h("div");

  /** @param {State} state */
  async function open(state) {
    const [page, problem] = [h("div.stack"), notice()];
    fill(element, h("div", problem.element, page));
    remember("classes", state);
    const again = () => open(state);
    const assignment = `/assignments/${encodeURIComponent(state.assignment)}`;
    const shown = await problem.guard(async () => {
      if (state.projector) await projector(page, assignment);
      else if (state.assignment) await assignmentPage(page, me, assignment, again);
      else if (state.class)
        await classPage(page, me, `/classes/${encodeURIComponent(state.class)}`, again);
      else fill(page, await classList(me));
    });
    if (!shown) fill(page, h("a", { href: "#/classes" }, t("My classes")));
  }

  return { element, open };
}
