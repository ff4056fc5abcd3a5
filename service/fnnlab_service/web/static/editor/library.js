/** A teacher's drafts and lessons, and those that are built in. */

import { assignDialog } from "../classes/terms.js";
import { rich } from "../lessons/question.js";
import { download, every, json, send } from "../lib/api.js";
import { button, dialog, notice, primary, quiet } from "../lib/controls.js";
import { h, list } from "../lib/dom.js";
import { t, time } from "../lib/i18n.js";
import { address } from "../lib/route.js";

/** @param {State} body */
export async function beginDraft(body) {
  location.hash = address("editor", { draft: (await json("/drafts", { body, once: true })).id });
}

/** @param {Schema["LessonInfo"]} lesson */
export const guideButton = ({ title, guide }) =>
  guide.text !== "" &&
  quiet(t("Teacher's guide"), () => dialog(title, rich(guide)).classList.add("wide"));

/** A sound file becomes a lesson at once. Any other opens in the editor, with its problems. @param {File[]} files */
async function openFiles(files) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  /** @type {Schema["Draft"]} */
  const { id, notes } = await json("/draft-files", { body, once: true });
  if (notes.length) dialog(t("How the tables were read"), list("ul.notes", notes));
  /** @type {Schema["DraftCheck"]} */
  const { problems, well_formed } = await json(`/drafts/${id}/check`, {
    body: { rehearse: false },
  });
  if (!well_formed) {
    await send(`/drafts/${id}`, { method: "DELETE" });
    const lines = problems.map(
      ({ line, field, detail }) =>
        `${t("line {number} of the file", { number: line ?? 1 })}, ${field}: ${detail}`,
    );
    return dialog(t("This file has to be mended first"), list("ul.notes", lines));
  }
  const saved = !problems.length && (await json(`/drafts/${id}/lesson`, { body: {} })).id;
  location.hash = address("editor", saved ? { saved } : { draft: id, check: 1 });
}

/** @param {string | undefined} saved The lesson that has just been finished. @param {() => unknown} reopen */
export async function libraryPage(saved, reopen) {
  /** @type {[Schema["DraftInfo"][], Schema["LessonInfo"][]]} */
  const [drafts, lessons] = await Promise.all([every("/drafts"), every("/lessons")]);
  const problem = notice();

  /** @param {Schema["LessonInfo"]} lesson */
  function entry(lesson) {
    const { id, title, built_in, steps, questions, points } = lesson;
    const remove = () => send(`/lessons/${id}`, { method: "DELETE" }).then(reopen);
    const size = t("Steps: {steps} · Questions: {questions} · Points: {points}", {
      steps,
      questions,
      points,
    });
    const isTwin = lessons.some((other) => other.title === title && other.id !== id);
    return [
      h(
        "div",
        h("b", isTwin ? `${title} (${id})` : title),
        h("span.hint", size),
        id === saved && h("span", `✓ ${t("Saved, and ready to be assigned.")}`),
      ),
      h(
        "span.buttons",
        (id === saved ? primary : button)(
          t("Assign"),
          problem.tap(() => assignDialog(null, id)),
        ),
        !built_in &&
          button(
            t("Edit"),
            problem.tap(() => beginDraft({ edits: id })),
          ),
        (built_in ? button : quiet)(
          t("Edit a copy"),
          problem.tap(() => beginDraft({ copy_of: id })),
        ),
        !built_in &&
          quiet(
            `↓ ${t("Pass on")}`,
            problem.tap(() => download(`/lessons/${id}.fnnlab`)),
          ),
        guideButton(lesson),
        !built_in && quiet(t("Delete"), problem.tap(remove, t("Delete this for good?"))),
      ),
    ];
  }

  const unfinished = drafts.map(({ id, title, changed, corrects }) => [
    h("a", { href: address("editor", { draft: id }) }, title),
    h("span.hint", `${corrects ? t("Correction") : t("Draft")} · ${time(changed)}`),
  ]);
  function chooseFiles() {
    const chooser = h("input", { type: "file", multiple: true });
    chooser.onchange = () => problem.guard(() => openFiles([...(chooser.files ?? [])]));
    chooser.click();
  }
  const own = lessons
    .filter((each) => !each.built_in)
    .sort(
      (a, b) => Number(b.id === saved) - Number(a.id === saved) || a.title.localeCompare(b.title),
    );
  const blank = () => beginDraft({ lesson: { title: "", steps: [{ title: "" }] } });
  const advice = t(
    "To begin with a table of your own: upload it in the lab, try it, and press “Make this a lesson”.",
  );
  return [
    h(
      "section.card.shelf",
      h(
        "div.bar",
        h("h2", t("My lessons")),
        button(t("Open a file"), chooseFiles),
        primary(t("New lesson"), problem.tap(blank)),
      ),
      problem.element,
      h("p", advice, " ", h("a", { href: "#/lab" }, t("To the lab"))),
      list("ul.history", [...own.map(entry), ...unfinished]),
      own.length > 0 &&
        h(
          "p.hint",
          t(
            "“Pass on” saves one file that opens on any fnnlab server. It holds the solutions, the pictures and every row of the tables.",
          ),
        ),
    ),
    h(
      "section.card.shelf",
      h("h2", t("Built-in lessons")),
      list("ul.history", lessons.filter((each) => each.built_in).map(entry)),
    ),
  ];
}
