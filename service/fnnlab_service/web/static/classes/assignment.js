/** One assignment, for its teacher: the rehearsal, the live board, and what can be downloaded. */

import { beginDraft, guideButton } from "../editor/library.js";
import { downloadButton, termsText } from "../lessons/listing.js";
import { rich } from "../lessons/question.js";
import { DIALECT, download, every, json, pause, send, watch } from "../lib/api.js";
import { button, dialog, notice, quiet } from "../lib/controls.js";
import { fill, h, redraw, table } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { address } from "../lib/route.js";
import { collectionsCard } from "../pictures/collections.js";
import { boardPanels } from "./board.js";
import { invitation, pauseButton } from "./class.js";
import { gradebookPanel } from "./gradebook.js";
import { confirmDeletion, reminders } from "./lifetime.js";
import { scaleDialog } from "./scale.js";
import { extensionDialog, termsDialog } from "./terms.js";

const RELEASING = t(
  "Pupils will see the solutions, and can no longer answer, even if you withhold them again. Seats that have been given more time go on without them.",
);
const ARCHIVING = t("It closes, and pupils will no longer see it. Its answers and grades stay.");

/** @param {string} title @param {Child[]} buttons */
const fold = (title, ...buttons) => h("details", h("summary", title), h("div.buttons", ...buttons));

/** @param {string} path */
function rehearsal(path) {
  const [report, problem] = [h("div", { role: "status" }), notice()];

  /** @param {Schema["Rehearsal"]} state */
  function show({ status, runs, ended, outdated, problems }) {
    if (outdated && status !== "running") {
      const warning = t("The rehearsal and the keys are from an earlier version of fnnlab.");
      const again = button(t("Rehearse again"), () => start(false));
      return fill(report, h("p.remark.bar", h("span", warning), again));
    }
    if (status === "running")
      return fill(report, h("p", t("Rehearsing: {ended} of {runs} runs", { ended, runs })));
    const good = status === "finished" && h("p", `✓ ${t("Every variant can be answered.")}`);
    if (!problems.length) return fill(report, good);
    const rows = problems.map((each) => [each.pseudonym, rich(each.prompt), each.cause]);
    const warning = t("These seats get new numbers, and lose those that they have typed.");
    fill(
      report,
      table([t("Seat"), t("Question"), "Problem"], rows, t("Rehearse")),
      problems.some((each) => each.can_redraw) &&
        button(t("Draw these variants again"), () => confirm(warning) && start(true)),
    );
  }

  /** @param {boolean} anew */
  const start = (anew) =>
    problem.guard(async () => {
      let state = await json(`${path}/rehearsal`, { body: { redraw: anew } });
      for (show(state); state.status === "running"; show(state))
        [state] = await Promise.all([json(`${path}/rehearsal?wait=1`), pause(200)]);
    });
  problem.guard(async () => {
    const state = await json(`${path}/rehearsal`);
    if (!report.hasChildNodes() && state.status !== "running") show(state);
  });
  return { start: () => start(false), report: [problem.element, report] };
}

/** @param {HTMLElement} page @param {Schema["Caller"]} me @param {string} path @param {() => unknown} reopen */
export async function assignmentPage(page, me, path, reopen) {
  /** @type {Schema["Sheet"]} */
  const sample = await json(path);
  const classPath = `/classes/${sample.class_id}`;
  /** @type {[Schema["Classroom"], Schema["LessonInfo"][], HTMLElement | false]} */
  const [classroom, lessons, collections] = await Promise.all([
    json(classPath),
    every("/lessons"),
    sample.steps.some((step) => step.view === "collection") && collectionsCard(classPath),
  ]);
  const [board, problem, rehearse] = [h("div.stack"), notice(), rehearsal(path)];
  const classAddress = address("classes", { class: classroom.id });

  /** Only switching it on asks first. @param {"released" | "archived"} key @param {string} warning */
  const toggle = (key, warning) =>
    problem.tap(
      () => json(path, { method: "PATCH", body: { [key]: !sample[key] } }).then(reopen),
      !sample[key] && warning,
    );
  const release = toggle("released", RELEASING);
  const archive = toggle("archived", ARCHIVING);
  const link = (/** @type {string} */ view, /** @type {string} */ label, more = {}) =>
    h("a", { href: address(view, { assignment: sample.id, ...more }) }, label);
  const keys = async () =>
    (await rehearse.start()) && download(`${path}/papers.html?kind=key`, "keys.html");
  const remove = async () => {
    if (!(await confirmDeletion(sample.title, [sample.id], []))) return;
    await send(path, { method: "DELETE" });
    location.hash = classAddress;
  };
  const files = [
    [t("Worksheets"), "papers.html?kind=worksheet", "worksheets.html"],
    [t("Pupils' reports"), "papers.html?kind=report", "reports.html"],
    [t("Class report"), "class-report.html"],
  ];
  const rehearseButton = button(t("Rehearse"), rehearse.start);
  const back = h("a", { href: classAddress }, classroom.name);
  const head = h(
    "header.card.stack",
    h(
      "div.bar",
      h("div", h("h2", back, ` › ${sample.title}`), h("span.hint", termsText(sample))),
      lessons.filter((each) => each.id === sample.lesson).map(guideButton),
      link("lessons", t("Lesson with solutions")),
      sample.has_projector && link("classes", t("Projector"), { projector: 1 }),
    ),
    h(
      "div.buttons",
      classroom.join_limit > 0 &&
        button(t("Join code"), () => dialog(t("Join code"), invitation(me, classroom))),
      rehearseButton,
      pauseButton(classroom, problem),
      button(sample.released ? t("Withhold solutions") : t("Release solutions"), release),
      downloadButton(`↓ ${t("Grades")}`, `${path}/grades.csv?${DIALECT}`, problem),
    ),
    h(
      "div.folds",
      fold(
        t("Change"),
        button(t("Times and attempts"), () => termsDialog(sample, reopen)),
        sample.was_released && button(t("More time for all"), () => extensionDialog(sample)),
        button(
          t("Grade scale"),
          problem.tap(() => scaleDialog(sample, reopen)),
        ),
        button(
          t("Correct the lesson"),
          problem.tap(() => beginDraft({ corrects: sample.id })),
        ),
        quiet(sample.archived ? t("Restore") : t("Archive"), archive),
        quiet(t("Delete"), problem.tap(remove)),
      ),
      fold(
        t("Print"),
        quiet(`↓ ${t("Answer keys")}`, problem.tap(keys)),
        files.map(([label, part, name]) =>
          downloadButton(`↓ ${label}`, `${path}/${part}`, problem, name),
        ),
      ),
    ),
    problem.element,
    rehearse.report,
    reminders(classroom, problem, reopen),
  );
  fill(page, head, collections, board);
  await watch(page, `${path}/board`, (reply) => {
    const isEmpty = !reply.seats.length;
    rehearseButton.disabled = isEmpty; // a variant is drawn for each seat, so there is none to try
    const waiting = h(
      "section.card",
      h("h2", t("Nobody has joined yet")),
      classroom.join_limit > 0 && invitation(me, classroom),
    );
    redraw(board, gradebookPanel(reply, problem), isEmpty ? waiting : boardPanels(reply, problem));
  });
}
