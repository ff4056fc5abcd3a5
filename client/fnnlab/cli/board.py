"""`fnnlab class watch`: each seat's latest run, and how it stands in the newest assignment."""

import time
from collections.abc import Iterator

from pydantic_core import to_json
from rich.console import Group, RenderableType
from rich.live import Live
from rich.text import Text

from fnnlab.cli import listings
from fnnlab.cli.output import console, table
from fnnlab.cli.text import printable
from fnnlab.client import Client
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.lessons import Board, BoardSeat
from fnnlab_shared.specs.people import Classroom
from fnnlab_shared.wording import word

REFRESH_SECONDS = 1
MOST_WRONG_ANSWERS = 4
SIGNS = {"none": "·", "draft": "…", "wrong": "✗", "right": "✓", "to mark": "?", "marked": "m"}


def watch(client: Client, class_id: str, as_json: bool) -> None:
    """In a terminal the table is redrawn. In a pipe each new state is printed below the last."""
    with Live(console=console, auto_refresh=False, redirect_stdout=False) as live:
        for classroom, board in _states(client, class_id):
            if as_json:
                print(
                    to_json(vars(classroom) | {"board": board}, ensure_ascii=True).decode(),
                    flush=True,
                )
                continue
            heading = map(printable, listings.class_heading(classroom))
            screen = Group(*heading, "", *(_lesson(board) if board else [_runs(classroom)]))
            live.update(screen, refresh=True) if console.is_terminal else console.print(screen)


def _states(client: Client, class_id: str) -> Iterator[tuple[Classroom, Board | None]]:
    shown = None
    while True:
        newest = next((a for a in client.assignments.list(class_id) if not a.archived), None)
        board = client.assignments.board(newest.id) if newest else None
        state = client.classes.get(class_id), board
        if state != shown:
            yield (shown := state)
        time.sleep(REFRESH_SECONDS)


def _overflows(rows: int) -> bool:
    return console.is_terminal and rows > console.height - 6


def _runs(classroom: Classroom) -> RenderableType:
    if _overflows(len(classroom.seats)):  # so those with something going on come first
        order = sorted(classroom.seats, key=lambda seat: (not seat.unfinished, not seat.runs))
        classroom = classroom.model_copy(update={"seats": order})
    return listings.seats(classroom)


def _lesson(board: Board) -> list[RenderableType]:
    wrong = sorted(
        ((w.count, q.prompt.text, w.answer) for q in board.questions for w in q.wrong), reverse=True
    )
    said = [f"{count} × {asked} → {answer}" for count, asked, answer in wrong[:MOST_WRONG_ANSWERS]]
    seats = board.seats
    if book := board.gradebook:
        tally = ", ".join(f"{n} {status}" for status, n in book.counts.items() if n)
        said = [
            _("Gradebook: {tally}", tally=tally or _("no scores yet")),
            *set(book.problems.values()),
            *said,
        ]
        said += filter(None, [book.notice])
    said += (
        [_("Mean of those who have started: {mean:.1f}", mean=board.mean)]
        if board.mean is not None
        else []
    )
    if _overflows(len(seats) + len(said) + 4):
        seats = sorted(seats, key=lambda seat: (not _trouble(seat), not seat.joined))
    rows = (
        [
            seat.pseudonym,
            "" if seat.step is None else seat.step + 1,
            "".join(SIGNS[state] for state in seat.answers),
            number(seat.points, "g") + f" ({seat.grade})" * bool(seat.grade)
            if seat.started
            else _("not started"),
            word(seat.latest_run or ""),
            Text(_trouble(seat), "yellow"),
        ]
        for seat in seats
    )
    lines = map(printable, (board.assignment.title, *said))
    return [
        *lines,
        "",
        table([_("Seat"), _("Step"), _("Answers"), _("Points"), _("Latest run"), ""], rows),
        "",
        "  ".join(f"{sign} {word(state)}" for state, sign in SIGNS.items()),
    ]


def _trouble(seat: BoardSeat) -> str:
    if seat.left:
        return _("has left")
    return _("stuck") if seat.stuck else _("diverged") if seat.latest_run == "diverged" else ""
