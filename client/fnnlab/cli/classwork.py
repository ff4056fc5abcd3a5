"""Assignments and answers in the terminal."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rich.table import Table

from fnnlab.bandits import Bandit, Game
from fnnlab.cli import listings, names, progress
from fnnlab.cli.output import table
from fnnlab.cli.spec_options import SpecOptions
from fnnlab.client import Client
from fnnlab.comparison import Study
from fnnlab.errors import Conflict, Invalid, NotFound
from fnnlab.findings import KernelCheck
from fnnlab.projection import Projection
from fnnlab.run import Run
from fnnlab.submitted import TIMEOUT
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.drafts import Correction
from fnnlab_shared.specs.kinds import handed_to, kind_of
from fnnlab_shared.specs.lessons import Assignment, LessonStep, QuestionState, Sheet
from fnnlab_shared.wording import word


def find(client: Client, which: str) -> Assignment:
    """By its id; or the newest of a class, which for a seat is `last`."""
    with suppress(NotFound):
        return client.assignments.get(which, unseen=True)
    own_class = client.me().class_id
    if own_class and which != "last":
        raise NotFound(_("There is no assignment {which!r}. `last` is the newest.", which=which))
    every = client.assignments.list(own_class or names.find_class(client, which).id)
    for newest in (each for each in every if not each.archived):
        return newest
    raise NotFound(_("This class has no assignment yet."))


def seat_id(client: Client, assignment: Assignment, which: str | None) -> str | None:
    return which and names.find_seat(client.classes.get(assignment.class_id), which).id


def start(
    client: Client, assignment: Assignment, number: int, spec: SpecOptions
) -> Run | Study | Projection | Bandit | Game | KernelCheck:
    steps = client.assignments.get(assignment.id, unseen=True).steps
    step = dict(enumerate(steps, 1)).get(number)
    if not (step and _can_be_run(step)):
        raise Invalid(_("There is no experiment in step {number}.", number=number))
    client.assignments.go_to(assignment.id, number - 1)
    if step.view == "game":
        return client.new_game(**step.start)
    if step.view == "bandits":
        return client.submit_bandit(**{k: v for k, v in step.start.items() if k != "free"})
    if not step.experiment:
        changes = {path: value for path, value in step.start.items() if path != "topic"}
        return client.submit_topic(step.start["topic"], changes)
    preset, vary = step.experiment.spec, step.experiment.vary
    request = spec.request(handed_to(kind_of(spec.request(preset)), preset))
    return client.submit_study(request, vary=vary, choose=False) if vary else client.submit(request)


def _can_be_run(step: LessonStep) -> bool:
    if step.view in ("game", "bandits"):
        return True
    return bool(step.experiment and step.view == "lab") or "topic" in step.start


def answer(
    client: Client, assignment: Assignment, question: str, text: str | None
) -> QuestionState:
    found = client.assignments.get(assignment.id, unseen=True)
    asked = question_of(found, question)
    client.assignments.go_to(assignment.id, asked.step)
    if text is None and asked.kind != "goal":
        raise Invalid(_("Give the answer after the question's name."))
    if asked.correct:
        raise Conflict(_("This has been answered rightly already, so nothing more is checked."))
    if asked.kind == "text":
        client.assignments.save_draft(assignment.id, question, text)
        return question_of(client.assignments.get(assignment.id), question)
    runs = found.steps[asked.step].runs
    for run in runs:
        progress.follow(client.run(run), TIMEOUT)
    given: Any = text
    if asked.options:
        given = _positions(text or "", asked)
    elif asked.by_hand:
        try:
            given = json.loads(text or "")
        except ValueError:
            raise Invalid(
                _('Give the layers as JSON: [{{"weights": [[…]], "bias": […]}}, …]')
            ) from None
    elif asked.kind == "goal":
        given = text or next(iter(runs), None)
    return client.assignments.answer(assignment.id, question, given)


def _positions(text: str, asked: QuestionState) -> int | list[int]:
    numbers, typed = [str(n) for n, _ in enumerate(asked.options, 1)], re.split(r"[,; ]+", text)
    if not set(typed) <= set(numbers) or (len(typed) > 1 and not asked.multiple):
        raise Invalid(_("Give the number of an option."), choices=numbers)
    return [int(each) - 1 for each in typed] if asked.multiple else int(text) - 1


def question_of(found: Sheet, name: str) -> QuestionState:
    for question in (each for each in found.questions if each.id == name):
        return question
    raise NotFound(_("There is no such question."), choices=[each.id for each in found.questions])


def contents(client: Client, every: Sequence[Assignment], seat: str | None = None) -> str:
    """What deleting them, or one seat's part in them, would take."""
    grades = (grade for each in every for grade in client.assignments.grades(each.id))
    count = sum(grade.points is not None and seat in (None, grade.seat_id) for grade in grades)
    return _("{count} grade(s) with their answers and marks", count=count)


def assignments(every: Sequence[Assignment]) -> Table:
    rows = (
        [
            a.id,
            a.title,
            _("archived") if a.archived else word(a.state) + _(", released") * a.released,
            listings.when(a.due),
            a.attempts or _("any"),
        ]
        for a in every
    )
    return table([_("Assignment"), _("Lesson"), _("State"), _("Due"), _("Attempts")], rows)


def correction(result: Correction) -> list[Table | str]:
    def change(before: object, after: object) -> str:
        return " → ".join(
            number(x, "g") if type(x) is float else str(x or "–") for x in (before, after)
        )

    rows = [
        [
            seat.pseudonym,
            "; ".join(m.question + _(" (cannot be judged again)") * m.kept for m in seat.marks),
            change(*seat.points),
            change(*seat.grade),
        ]
        for seat in result.seats
    ]
    marks = (
        table([_("Seat"), _("Questions"), _("Points"), _("Grade")], rows)
        if rows
        else _("No mark changes.")
    )
    return [_("Maximum points: {change}", change=change(*result.most_points)), marks]


def outcome(question: QuestionState) -> list[str]:
    if question.points is None:
        limit = question.kind != "text" and question.open and question.most_attempts
        return [_("Saved.")] * (question.answer is not None) + [
            _("{limit} attempt(s).", limit=limit)
        ] * bool(limit)
    verdict = _("Marked") if question.marked else _("Right") if question.correct else _("Not right")
    said = _(
        "{verdict}: {points:g} of {most_points:g} point(s).",
        verdict=verdict,
        points=question.points,
        most_points=question.most_points,
    )
    if question.most_attempts and not (question.correct or question.marked):
        said += _(
            " {count} attempt(s) left.",
            count=max(question.most_attempts - question.attempts, 0),
        )
    said += _(" Checked when the assignment closed.") * question.checked_at_closing
    return [said, *filter(None, (question.comment, question.hint.text if question.hint else ""))]


def sheet(found: Sheet) -> list[str]:
    lines = [
        _(
            "{title} ({state}): {points:g} of {most_points:g} points",
            title=found.title,
            state=word(found.state),
            points=found.points,
            most_points=found.most_points,
        )
    ]
    lines += [_("Grade: {grade}", grade=found.grade)] * bool(found.grade)
    if found.state == "open":
        lines.append(
            _("A saved answer that is not checked is checked once at closing, if it can be.")
        )
    lines += [_("Your class is paused, so runs wait.")] * found.paused
    for position, step in enumerate(found.steps):
        lines += ["", f"{position + 1}. {step.title}", *step.text.text.splitlines()]
        if _can_be_run(step) and found.class_id:
            lines.append(
                _(
                    "To start it: fnnlab assignment run {id} {position}",
                    id=found.id,
                    position=position + 1,
                )
            )
        for question in (each for each in found.questions if each.step == position):
            said = [f"[{question.id}] {question.prompt.text}"]
            said += [
                f"{number}) {option.text}" for number, option in enumerate(question.options, 1)
            ]
            said += [question.rule] * bool(question.rule)
            said += [
                _(
                    "Answer (version {version}): {given}",
                    version=question.version,
                    given=question.given,
                )
            ] * bool(question.given)
            said += outcome(question)
            said += (
                [_("Solution: {text}", text=question.solution.text)] if question.solution else []
            )
            lines += ["", *(f"    {line}" for text in said for line in text.splitlines())]
    return lines
