/** One class: its join code, its assignments and its seats. */

import { standing } from "../lab/column.js";
import { assignmentList } from "../lessons/listing.js";
import { json, save, send, watch } from "../lib/api.js";
import { beforeClosing, button, dialog, field, formDialog, notice } from "../lib/controls.js";
import { fill, h, table } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import {
  allGradesButton,
  confirmDeletion,
  newYearDialog,
  reminders,
  settingsDialog,
} from "./lifetime.js";
import { assignDialog } from "./terms.js";
import { usageLine } from "./usage.js";

/** @param {Schema["Caller"]} me */
const roomUrl = (me) => me.room_url ?? location.origin + location.pathname;

/** @param {number} value */
export const seatCount = (value) =>
  field(
    t("Seats with a slip"),
    h("input", { name: "seats", type: "number", min: 0, required: true, value }),
  );

/** @param {Schema["Caller"]} me @param {string} className @param {Schema["Seat"][]} seats Fresh ones, with tokens. */
export function offerSlips(me, className, seats) {
  if (!seats.length) return;
  const problem = notice();
  let isSaved = false;
  const body = {
    class_name: className,
    url: roomUrl(me),
    slips: seats.map(({ pseudonym, token }) => ({ pseudonym, token })),
  };
  const get = () =>
    problem.guard(async () => {
      save("slips.html", await (await send("/slips", { body })).blob());
      isSaved = true;
    });
  const box = dialog(
    t("Join slips"),
    h("p", t("The codes on the slips can be had only now. Save the file, and print it.")),
    problem.element,
    button(t("Save slips"), get, { class: "primary" }),
  );
  const warning = t("The slips are not saved, and this is their only copy. Close anyway?");
  beforeClosing(box, () => isSaved || confirm(warning));
  addEventListener("beforeunload", (event) => box.open && !isSaved && event.preventDefault());
}

/** @param {Schema["Classroom"]} classroom @param {Notice} problem */
export function pauseButton({ id, paused }, problem) {
  let now = paused;
  const label = () => (now ? t("Resume training") : t("Pause training"));
  const toggle = async () => {
    now = (await json(`/classes/${id}`, { method: "PATCH", body: { paused: !now } })).paused;
    fill(element, label());
  };
  const element = button(label(), () => problem.guard(toggle), { name: "pause" });
  return element;
}

/** @param {HTMLElement} page @param {Schema["Caller"]} me @param {string} path @param {() => unknown} reopen */
export async function classPage(page, me, path, reopen) {
  const [head, seats, problem] = [h("header.card"), h("section.card"), notice()];
  /** @type {Schema["Assignment"][]} */
  const assignments = (await json(`${path}/assignments?limit=1000`)).items;
  /** @param {string} label @param {string} name @param {string} question @param {() => Promise<unknown>} action */
  const confirmed = (label, name, question, action) =>
    button(label, () => confirm(question) && problem.guard(action), { name, class: "quiet" });

  /** @param {Schema["Classroom"]} classroom */
  function show(classroom) {
    const ids = assignments.map((each) => each.id);
    const removeSeat = async (/** @type {Schema["Seat"]} */ seat) =>
      (await confirmDeletion(seat.pseudonym, ids, [seat], seat.id)) &&
      send(`/seats/${seat.id}`, { method: "DELETE" });
    const remove = async () => {
      if (!(await confirmDeletion(classroom.name, ids, classroom.seats))) return;
      await send(path, { method: "DELETE" });
      location.hash = "#/classes";
    };
    const add = () =>
      formDialog(t("Add seats"), seatCount(1), async (values) => {
        const reply = await json(`${path}/seats`, {
          body: { seats: Number(values.seats) },
          once: true,
        });
        offerSlips(me, classroom.name, reply.seats);
      });
    fill(
      head,
      h(
        "div.bar",
        h("h2", h("a", { href: "#/classes" }, t("My classes")), ` › ${classroom.name}`),
        pauseButton(classroom, problem),
        button(t("Settings"), () => settingsDialog(classroom, reopen), { name: "settings" }),
        ids.length > 0 && allGradesButton(classroom, problem),
        classroom.by_lti &&
          button(
            t("New school year"),
            () => problem.guard(() => newYearDialog(classroom, reopen)),
            {
              class: "quiet",
            },
          ),
        classroom.join_limit > 0 &&
          confirmed(t("New code"), "code", t("The old code will stop working."), () =>
            json(`${path}/join-code`, { method: "POST" }),
          ),
        me.role !== "instructor" &&
          button(t("Delete"), () => problem.guard(remove), { name: "delete", class: "quiet" }),
      ),
      classroom.join_limit > 0 && [
        h("p", t("Pupils open {url} and type this code:", { url: roomUrl(me) })),
        h("code.code", classroom.join_code),
        h(
          "p.hint",
          t(
            "It adds a seat for each of them: {count} of at most {most} so far. Slips go on working.",
            {
              count: classroom.joined_by_code,
              most: classroom.join_limit,
            },
          ),
        ),
      ],
      reminders(classroom, problem, reopen),
      usageLine(classroom, me, problem, reopen),
      problem.element,
    );
    const rows = classroom.seats.map((seat) => [
      seat.pseudonym,
      seat.left ? t("has left") : seat.joined ? "✓" : "–",
      seat.runs,
      seat.latest_run && standing(seat.latest_run),
      [
        confirmed(
          t("New slip"),
          `slip ${seat.id}`,
          t("The old code will stop working."),
          async () =>
            offerSlips(me, classroom.name, [
              await json(`/seats/${seat.id}/token`, { method: "POST" }),
            ]),
        ),
        button(t("Delete"), () => problem.guard(() => removeSeat(seat)), {
          name: `delete ${seat.id}`,
          class: "quiet",
        }),
      ],
    ]);
    fill(
      seats,
      h("div.bar", h("h2", t("Seats")), button(t("Add seats"), add, { name: "add" })),
      table([t("Seat"), t("Joined"), t("Runs"), t("Latest run"), ""], rows, t("Seats")),
    );
  }

  const assign = button(t("Assign a lesson"), () => problem.guard(() => assignDialog(path)), {
    class: "primary",
  });
  fill(
    page,
    head,
    assignmentList(assignments, ({ id }) => address("classes", { assignment: id }), assign),
    seats,
  );
  await watch(page, path, show);
}
