"""The whole class at a glance: for the teacher, and without names for the projector."""

from collections import Counter
from contextlib import suppress
from typing import Any

from fnnlab_service.classroom import marking
from fnnlab_service.classroom.classwork import Classwork, SeatWork
from fnnlab_service.classroom.grades import gradebook
from fnnlab_service.classroom.lesson_file import Question
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.variants import with_values
from fnnlab_shared import wording
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import Board, BoardQuestion, BoardSeat, Gallery, WrongAnswer
from fnnlab_shared.specs.people import Seat
from fnnlab_shared.specs.study import leader
from fnnlab_shared.store.assignments import StoredAssignment

MOST_WRONG_ANSWERS = 3


def board(classwork: Classwork, assignment: StoredAssignment) -> Board:
    seats, lesson = (
        classwork.store.classes.seats_of(assignment.class_id),
        classwork.lesson(assignment.id),
    )
    works = classwork.work(assignment, [seat.id for seat in seats])
    rows = [_seat(seat, work) for seat, work in zip(seats, works, strict=True)]
    questions, blanks = [], dict.fromkeys(lesson.variables, "…")
    for column, (step, question) in enumerate(lesson.questions.values()):
        states = [row.answers[column] for row in rows]
        wrong = Counter(
            _wrong_answer(work, question)
            for work, state in zip(works, states, strict=True)
            if state == "wrong"
        )
        common = [WrongAnswer(answer=a, count=n) for a, n in wrong.most_common(MOST_WRONG_ANSWERS)]
        questions.append(
            BoardQuestion(
                id=question.id,
                step=step,
                prompt=rich(with_values(question.prompt, blanks)),
                right=states.count("right"),
                wrong=common,
            )
        )
    return Board(
        assignment=classwork.describe(assignment),
        steps=[with_values(step.title, blanks) for step in lesson.steps],
        questions=questions,
        seats=rows,
        gradebook=gradebook(classwork.store, assignment),
    )


def _seat(seat: Seat, work: SeatWork) -> BoardSeat:
    states, stuck, step = [], False, work.answers.step
    for position, question in work.lesson.questions.values():
        states.append(_state(work, question))
        if states[-1] == "wrong" and position == step:
            stuck |= work.attempts(question) >= min(2, work.most_attempts(question) or 2)
    return BoardSeat(
        id=seat.id,
        pseudonym=seat.pseudonym,
        external_id=seat.external_id,
        joined=seat.joined,
        step=step,
        points=work.points,
        stuck=stuck,
        latest_run=seat.latest_run.status if seat.latest_run else None,
        answers=states,
    )


def _state(work: SeatWork, question: Question) -> Any:
    if work.answers.get(question.id, "mark"):
        return "marked"
    if result := work.latest_check(question):
        return "right" if result.correct else "wrong"
    if work.answers.get(question.id, "draft") in (None, ""):
        return "none"
    return "to mark" if question.kind == "text" else "draft"


def _wrong_answer(work: SeatWork, question: Question) -> str:
    """Seats have different numbers, so a mistake that is known counts by its kind."""
    result = work.latest_check(question)
    assert result is not None
    if question.options:
        return work.variant.text(question.options[result.lesson_hint or 0].text)
    if question.goal:
        return _("The goal is not reached yet.")
    return marking.specific_hint(question, result, work.variant) or str(result.answer)[:40]


def gallery(classwork: Classwork, assignment: StoredAssignment) -> Gallery:
    store, experiment = classwork.store, classwork.lesson(assignment.id).projector
    works = classwork.work(assignment, store.connection.all_of("seats", assignment.class_id))
    plans = []
    if experiment:
        with suppress(Invalid):  # its table is deleted, and the runs with it
            plans = [
                [w.variant.plan(experiment, run) for run in w.variant.runs_of(experiment)]
                for w in works
            ]
    if not plans:
        return Gallery(labels=[], classes=[], runs=[], wins=[])
    found = store.runs.latest_of(
        {w.seat: [plan.key for plan in own] for w, own in zip(works, plans, strict=True)}
    )
    states = {
        run.state.id: run.state
        for run in store.runs.get([run for ids in found for run in ids if run])
    }
    groups = [[states[run] for run in ids] for ids in found if all(run in states for run in ids)]
    groups = [runs for runs in groups if all(run.summary for run in runs)]
    groups.sort(key=lambda runs: runs[0].created)  # not by seat, which the class could work out
    winners = Counter(
        at for runs in groups for at, run in enumerate(runs) if run.id == leader(runs)
    )
    specs = [plan.spec for plan in plans[0]]
    by_loss = wording.differences(specs) in ([], ["loss"])
    return Gallery(
        labels=[spec.loss.upper() for spec in specs] if by_loss else wording.labels(specs),
        classes=plans[0][0].data.classes,
        runs=[[run.id for run in runs] for runs in groups],
        wins=[winners[at] for at in range(len(specs))],
    )
