/** One class: its join code, its assignments and its seats. */

import { standing } from "../lab/column.js";
import { assignmentList } from "../lessons/listing.js";
import { every, json, save, send, watch } from "../lib/api.js";
import {
  beforeClosing,
  button,
  dialog,
  formDialog,
  notice,
  primary,
  quiet,
} from "../lib/controls.js";
import { fill, h, redraw, table } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import { collectionsCard, erase } from "../pictures/collections.js";
import {
  allGradesButton,
  confirmDeletion,
  newYearDialog,
  reminders,
  settingsDialog,
} from "./lifetime.js";
import { assignDialog, countField } from "./terms.js";
import { usageLine } from "./usage.js";

/** @param {Schema["Caller"]} me */
const roomUrl = (me) => me.room_url ?? location.origin + location.pathname;

/** What the pupils need to see on the wall. @param {Schema["Caller"]} me @param {Schema["Classroom"]} classroom */
export function invitation(me, { join_code }) {
  const url = roomUrl(me);
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
  const advice = t(
    "Only this computer can open the address below. For the room, start fnnlab with --host 0.0.0.0.",
  );
  return [
    isLocal && h("p.remark", advice),
    h("p", t("Pupils open {url} and type this code:", { url })),
    h("code.code", join_code),
  ];
}

/** Unused slips must not push those who came by code off the screen. @template {{joined: boolean}} S @param {S[]} seats */
export const joinedFirst = (seats) =>
  [...seats].sort((a, b) => Number(b.joined) - Number(a.joined));

export const seatCount = (value = 1) => countField(t("Seats with a slip"), "seats", value);

/** @param {Schema["Caller"]} me @param {string} className @param {Schema["Seat"][]} seats Fresh ones, with tokens. */
export function offerSlips(me, className, seats) {
  if (!seats.length) return;
  const problem = notice();
  let isSaved = false;
  const slips = seats.map(({ pseudonym, token }) => ({ pseudonym, token }));
  const body = { class_name: className, url: roomUrl(me), slips };
  const get = problem.tap(async () => {
    save("slips.html", await (await send("/slips", { body })).blob());
    isSaved = true;
  });
  const box = dialog(
    t("Join slips"),
    h("p", t("The codes on the slips can be had only now. Save the file, and print it.")),
    problem.element,
    primary(t("Save slips"), get),
  );
  const warning = t("The slips are not saved, and this is their only copy. Close anyway?");
  beforeClosing(box, () => isSaved || confirm(warning));
  addEventListener("beforeunload", (event) => box.open && !isSaved && event.preventDefault());
}

/** @param {Schema["Classroom"]} classroom @param {Notice} problem */
export function pauseButton(classroom, problem) {
  const label = () => (classroom.paused ? t("Resume training") : t("Pause training"));
  const toggle = async (/** @type {any} */ { target }) => {
    const options = { method: "PATCH", body: { paused: !classroom.paused } };
    await problem.guard(async () =>
      Object.assign(classroom, await json(`/classes/${classroom.id}`, options)),
    );
    redraw(target, label());
  };
  return h("button", { name: "pause", onclick: toggle }, label());
}

/** @param {HTMLElement} page @param {Schema["Caller"]} me @param {string} path @param {() => unknown} reopen */
export async function classPage(page, me, path, reopen) {
  const [head, seats, problem] = [h("header.card"), h("section.card"), notice()];
  /** @type {Schema["Assignment"][]} */
  const assignments = await every(`${path}/assignments`);
  const ids = assignments.map((each) => each.id);
  const oldCode = t("The old code will stop working.");
  const renew = (/** @type {string} */ code) => json(code, { method: "POST" });

  /** @param {Schema["Classroom"]} classroom */
  function show(classroom) {
    const { name, join_limit: most, joined_by_code: count } = classroom;
    const remove = problem.tap(async () => {
      if (!(await confirmDeletion(name, ids, classroom.seats))) return;
      await send(path, { method: "DELETE" });
      location.hash = "#/classes";
    });
    const add = () =>
      formDialog(t("Add seats"), seatCount(1), async (values) => {
        const body = { seats: Number(values.seats) };
        offerSlips(me, name, (await json(`${path}/seats`, { body, once: true })).seats);
      });
    const newYear = problem.tap(() => newYearDialog(classroom, reopen));
    const newCode = problem.tap(() => renew(`${path}/join-code`), oldCode);
    const joined = t(
      "It adds a seat for each of them: {count} of at most {most} so far. Slips go on working.",
      { count, most },
    );
    redraw(
      head,
      h(
        "div.bar",
        h("h2", h("a", { href: "#/classes" }, t("My classes")), ` › ${name}`),
        pauseButton(classroom, problem),
        button(t("Settings"), () => settingsDialog(classroom, reopen)),
        ids.length > 0 && allGradesButton(classroom, problem),
        classroom.by_lti && quiet(t("New school year"), newYear),
        most > 0 && quiet(t("New code"), newCode),
        me.role !== "instructor" && quiet(t("Delete"), remove, { name: "delete" }),
      ),
      most > 0 && [...invitation(me, classroom), h("p.hint", joined)],
      reminders(classroom, problem, reopen),
      usageLine(classroom, me, problem, reopen),
      problem.element,
    );
    const rows = joinedFirst(classroom.seats).map((seat) => {
      const slip = async () => offerSlips(me, name, [await renew(`/seats/${seat.id}/token`)]);
      const removeSeat = async () =>
        (await confirmDeletion(seat.pseudonym, ids, [seat], seat.id)) && erase(`/seats/${seat.id}`);
      const actions = [
        quiet(t("New slip"), problem.tap(slip, oldCode), { name: `slip ${seat.id}` }),
        quiet(t("Delete"), problem.tap(removeSeat), { name: `delete ${seat.id}` }),
      ];
      const presence = seat.left ? t("has left") : seat.joined ? "✓" : "–";
      const latest = seat.latest_run && standing(seat.latest_run);
      return [seat.pseudonym, presence, seat.runs, latest, actions];
    });
    redraw(
      seats,
      h("div.bar", h("h2", t("Seats")), button(t("Add seats"), add)),
      table([t("Seat"), t("Joined"), t("Runs"), t("Latest run"), ""], rows, t("Seats")),
    );
  }

  const assign = problem.tap(() => assignDialog(path));
  const link = (/** @type {{id: string}} */ { id }) => address("classes", { assignment: id });
  fill(
    page,
    head,
    assignmentList(assignments, link, primary(t("Assign a lesson"), assign)),
    await collectionsCard(path),
    seats,
  );
  await watch(page, path, show);
}
