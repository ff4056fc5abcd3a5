"""`client.lessons` and `client.assignments`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from fnnlab.drafts import Drafts
from fnnlab.school import Group
from fnnlab.submitted import TIMEOUT
from fnnlab.transport import Deadline, at
from fnnlab_shared.specs.drafts import DraftCheck
from fnnlab_shared.specs.lessons import (
    Assignment,
    Board,
    Gallery,
    GradeScale,
    GradeScales,
    LessonInfo,
    QuestionState,
    Rehearsal,
    Sheet,
)
from fnnlab_shared.specs.lms import Grade, Grades
from fnnlab_shared.tabular import Listing, Rows

Paper = Literal["worksheet", "key", "report"]


class Lessons(Group):
    @property
    def drafts(self) -> Drafts:
        return Drafts(self._transport)

    def __iter__(self) -> Listing[LessonInfo]:
        return self._transport.pages(LessonInfo, "/lessons")

    def get(self, lesson_id: str) -> LessonInfo:
        return self._transport.fetch(LessonInfo, "GET", at("lessons", lesson_id))

    def source(self, lesson_id: str) -> str:
        return self._transport.send("GET", at("lessons", lesson_id) + ".toml").content.decode()

    def check(self, source: str) -> LessonInfo:
        """Raises `Invalid` for the first fault in a file's text that shows without training.

        `rehearse` finds all, and more.
        """
        return self._transport.fetch(
            LessonInfo, "POST", "/lesson-check", body={"source": source}, repeatable=True
        )

    def rehearse(self, file: str | Path, *, timeout: float = TIMEOUT) -> DraftCheck:
        """Every problem of a lesson file, with its line. Nothing stays on the server."""
        with self.drafts.opened(file) as draft:
            return self.drafts.check(draft.id, timeout=timeout)

    def upload(self, source: str | Path) -> LessonInfo:
        """A file's text; or the `Path` of a .fnnlab file, or of a TOML file beside its tables."""
        if isinstance(source, Path):
            with self.drafts.opened(source) as draft:
                return self.drafts.publish(draft.id, replace=True)
        return self._transport.fetch(
            LessonInfo, "POST", "/lessons", body={"source": source}, repeatable=True
        )

    def export(self, lesson_id: str) -> bytes:
        """A .fnnlab file, with the lesson's tables and pictures."""
        return self._transport.send("GET", at("lessons", lesson_id) + ".fnnlab").content

    def delete(self, lesson_id: str) -> None:
        self._transport.send("DELETE", at("lessons", lesson_id))


class Assignments(Group):
    def list(self, class_id: str) -> Listing[Assignment]:
        return self._transport.pages(Assignment, at("classes", class_id) + "/assignments")

    def find(self, class_id: str, external_id: str) -> Assignment | None:
        path = at("classes", class_id) + "/assignments"
        return next(self._transport.pages(Assignment, path, external_id=external_id), None)

    def create(self, class_id: str, lesson: str, **terms: Any) -> Assignment:
        """`terms` are title, opens, due, attempts (None for no limit), released, external_id, seed,
        and scale: "1-6", "0-15", or a list like [{"grade": "A", "percent": 90}, …].
        """
        path = at("classes", class_id) + "/assignments"
        return self._transport.fetch(Assignment, "POST", path, body={"lesson": lesson, **terms})

    def change(self, assignment_id: str, **terms: Any) -> Assignment:
        return self._transport.fetch(Assignment, "PATCH", _path(assignment_id), body=terms)

    def delete(self, assignment_id: str) -> None:
        self._transport.send("DELETE", _path(assignment_id))

    def get(self, assignment_id: str, seat_id: str | None = None, *, unseen: bool = False) -> Sheet:
        """A seat's own variant; for a teacher, that of `seat_id`.

        After a redraw, answers raise `Conflict` until the seat has read it, and not as `unseen`.
        """
        path = _path(assignment_id)
        return self._transport.fetch(Sheet, "GET", path, seat_id=seat_id, unseen=unseen or None)

    def go_to(self, assignment_id: str, step: int) -> None:
        self._transport.send("PUT", _path(assignment_id) + "/position", body={"step": step})

    def save_draft(
        self, assignment_id: str, question: str, answer: Any, *, version: int | None = None
    ) -> None:
        """Free text, or a draft of any other answer.

        With the question's `version`, it raises `Conflict` instead of replacing a newer answer.
        """
        path = _path(assignment_id) + at("answers", question)
        self._transport.send("PUT", path, body={"answer": answer, "version": version})

    def answer(
        self, assignment_id: str, question: str, answer: Any = None, **seen: Any
    ) -> QuestionState:
        """Have an answer checked. `seen` can name the `version`, the `variant` and the `runs`."""
        path, body = _path(assignment_id) + at("answers", question), {"answer": answer, **seen}
        return self._transport.fetch(QuestionState, "POST", path, body=body, repeatable=True)

    def extend(self, assignment_id: str, seats: Sequence[str] | None = None, **terms: Any) -> None:
        """Give those seats, or all, their own `due` or `extra_attempts`, or a `fresh_variant`."""
        path = _path(assignment_id) + "/extension"
        self._transport.send("PUT", path, body={"seats": seats, **terms})

    def mark(
        self,
        assignment_id: str,
        seat_id: str,
        question: str,
        points: float | None,
        comment: str = "",
        *,
        version: int | None = None,
    ) -> QuestionState:
        """With the `version` that you read, it raises `Conflict` if the answer has changed."""
        path = _path(assignment_id) + at(at("marks", seat_id)[1:], question)
        body = {"points": points, "comment": comment, "version": version}
        return self._transport.fetch(QuestionState, "PUT", path, body=body)

    def rehearse(
        self, assignment_id: str, *, redraw: bool = False, timeout: float = TIMEOUT
    ) -> Rehearsal:
        """Run every seat's variant, and wait. With `redraw`, first redraw those with a problem."""
        path, polls = (
            _path(assignment_id) + "/rehearsal",
            Deadline(timeout, "the rehearsal").polls(),
        )
        state = self._transport.fetch(
            Rehearsal, "POST", path, body={"redraw": redraw}, repeatable=True
        )
        while state.status == "running":
            state = self._transport.fetch(Rehearsal, "GET", path, wait=next(polls))
        return state

    def board(self, assignment_id: str) -> Board:
        return self._transport.fetch(Board, "GET", _path(assignment_id) + "/board")

    def gallery(self, assignment_id: str) -> Gallery:
        return self._transport.fetch(Gallery, "GET", _path(assignment_id) + "/gallery")

    def grades(self, assignment_id: str) -> Rows[Grade]:
        return Rows(self._transport.fetch(Grades, "GET", _path(assignment_id) + "/grades").items)

    def scales(self) -> Rows[GradeScale]:
        """Those that are ready."""
        return Rows(self._transport.fetch(GradeScales, "GET", "/grade-scales").items)

    def redeliver(self, assignment_id: str) -> None:
        """Send every score to the LMS again."""
        self._transport.send("POST", _path(assignment_id) + "/redeliver", repeatable=True)

    def grades_csv(self, assignment_id: str, dialect: str = "standard") -> str:
        """The dialect "german" is for German Excel."""
        path = _path(assignment_id) + "/grades.csv"
        return self._transport.send("GET", path, dialect=dialect).text

    def papers(self, assignment_id: str, kind: Paper, seat_id: str | None = None) -> str:
        """As HTML, with a page for each seat."""
        return self._transport.send(
            "GET", _path(assignment_id) + "/papers.html", kind=kind, seat_id=seat_id
        ).text

    def class_report(self, assignment_id: str) -> str:
        return self._transport.send("GET", _path(assignment_id) + "/class-report.html").text


def _path(assignment_id: str) -> str:
    return at("assignments", assignment_id)
