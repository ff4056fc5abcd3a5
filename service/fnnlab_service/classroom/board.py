"""The whole class at a glance: for the teacher, and without names for the projector."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from statistics import fmean
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from fnnlab_service.classroom import hints, sheets
from fnnlab_service.classroom.bandit_facts import standings
from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.evidence import OwnRuns
from fnnlab_service.classroom.grades import gradebook
from fnnlab_service.classroom.lesson_file import Question
from fnnlab_service.classroom.measures import share_text
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.classroom.variants import PLACEHOLDER, Variant, with_values
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.studies.labels import value_text
from fnnlab_service.studies.settings import setting_name
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.lessons import Board, BoardQuestion, BoardSeat, Gallery, WrongAnswer
from fnnlab_shared.specs.people import Seat
from fnnlab_shared.specs.study import leader

MOST_WRONG_ANSWERS = 3


def board(classwork: Classwork, assignment: StoredAssignment) -> Board:
    members, lesson = classwork.members(assignment), classwork.lesson(assignment)
    works, rows = [work for _seat, work in members], [_row(*member) for member in members]
    points = [row.points for row in rows if row.started]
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
        mean=fmean(points) if points else None,
        gradebook=gradebook(classwork.store, assignment),
    )


def _row(seat: Seat, work: SeatWork) -> BoardSeat:
    states, stuck, step = [], False, work.standing.step
    for position, question in work.lesson.questions.values():
        states.append(_state(work, question))
        if states[-1] == "wrong" and position == step:
            stuck |= len(work.answers[question.id].tried) >= 2 or work.is_out_of_attempts(question)
    return BoardSeat(
        id=seat.id,
        pseudonym=seat.pseudonym,
        external_id=seat.external_id,
        joined=seat.joined,
        step=step,
        started=work.answers.started,
        left=seat.left,
        extension=sheets.extension_of(work),
        points=work.points,
        grade=work.grade,
        stuck=stuck,
        latest_run=seat.latest_run.status if seat.latest_run else None,
        answers=states,
    )


def _state(work: SeatWork, question: Question) -> Any:
    answer = work.answers[question.id]
    if answer.mark:
        return "marked"
    if answer.check:
        return "right" if answer.check.correct else "wrong"
    if answer.draft in (None, "", []):
        return "none"
    return "to mark" if question.kind == "text" else "draft"


def _wrong_answer(work: SeatWork, question: Question) -> str:
    """Seats have different numbers, so a mistake that is known counts by its kind."""
    result = work.answers[question.id].check
    assert result is not None
    if question.options:
        return sheets.given(work, question)
    if question.goal:
        return _("The goal is not reached yet.")
    hint = hints.specific_hint(question, result, work.variant_of(question))
    return hint or str(result.answer)[:40]


class Tile(NamedTuple):
    created: datetime
    runs: list[str]
    winner: int | None
    classes: list[str]
    accuracies: list[float]  # only of runs on pictures, whose map of two pixels says nothing


# The projector asks every second or two. A tile stands until its seat's runs change.
_tiles: WeakKeyDictionary[Variant, tuple[object, Tile | None]] = WeakKeyDictionary()


def _tile(seat: Seat, work: SeatWork, experiment: str) -> Tile | None:
    state = seat.runs, seat.unfinished, seat.stored_bytes, seat.latest_run and seat.latest_run.id
    known, tile = _tiles.get(work.variant, (None, None))
    if known != state or seat.unfinished:
        own = OwnRuns(work.store, work.variant, seat.id).latest(experiment, ended=True)
        runs, ids = [run.state for run in own], [run.state.id for run in own]
        winner = next((at for at, run in enumerate(ids) if run == leader(runs)), None)
        parts = (run.summary.judged[1] for run in runs if run.summary and run.data.image)
        scores = [part.accuracy for part in parts if part.accuracy is not None]
        tile = Tile(runs[0].created, ids, winner, runs[0].data.classes, scores) if runs else None
        _tiles[work.variant] = state, tile
    return tile


def gallery(classwork: Classwork, assignment: StoredAssignment) -> Gallery:
    lesson = classwork.lesson(assignment)
    if not lesson.projector:
        players = [(seat.id, work.variant) for seat, work in classwork.members(assignment)]
        findings = standings(classwork.store, players) if lesson.game else None
        return Gallery(labels=[], classes=[], runs=[], wins=[], findings=findings)
    tiles: list[Tile] = []
    with suppress(Invalid):  # its table is deleted, and the runs with it
        members = classwork.members(assignment)
        found = (_tile(seat, work, lesson.projector) for seat, work in members if seat.runs)
        tiles = sorted(filter(None, found))  # by time: the class could work out an order by seat
    winners = Counter(tile.winner for tile in tiles)
    vary = lesson.experiments[lesson.projector].vary
    labels = [run_label(path, value) for path, values in vary.items() for value in values] or [""]
    has_no_maps = {len(tile.accuracies) for tile in tiles} == {len(labels)}
    return Gallery(
        labels=labels,
        classes=tiles[0].classes if tiles else [],
        runs=[tile.runs for tile in tiles],
        wins=[winners[at] for at in range(len(labels))],
        findings=_accuracies(labels, tiles) if has_no_maps else None,
    )


def _accuracies(labels: list[str], tiles: list[Tile]) -> Findings:
    sides = zip(labels, *(tile.accuracies for tile in tiles), strict=True)
    rows = [[label, *(share_text(f(each)) for f in (min, fmean, max))] for label, *each in sides]
    return Findings(
        headline=_("The accuracy of {count} seat(s)", count=len(tiles)),
        table=[["", _("Lowest"), _("Mean"), _("Highest")], *rows],
    )


def run_label(path: str, value: Any) -> str:
    text = PLACEHOLDER.sub("…", value_text(value))
    return text if path in ("loss", "model.kind") else f"{setting_name(path)} {text}"
