"""A seat's grade, the same for a file, the API, a webhook and an LMS's gradebook."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.store.store import Store
from fnnlab_service.tables.csv_export import Cells, Columns
from fnnlab_shared.errors import existing
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lms import DeliveryStatus, Grade, Gradebook
from fnnlab_shared.specs.people import Seat

EVERY_SEAT = 1_000_000


def grades(classwork: Classwork, assignment: StoredAssignment) -> list[Grade]:
    return [_grade(*member) for member in classwork.members(assignment)]


def grade_of(classwork: Classwork, assignment_id: str, seat_id: str) -> tuple[SeatWork, Grade]:
    [work] = classwork.work(classwork.store.assignments.one(assignment_id), [seat_id])
    return work, _grade(existing(classwork.store.classes.seats([seat_id])), work)


def _grade(seat: Seat, work: SeatWork) -> Grade:
    return Grade(
        assignment_id=work.assignment.id,
        seat_id=seat.id,
        external_id=seat.external_id,
        pseudonym=seat.pseudonym,
        points=work.points if work.answers.started else None,
        most_points=work.lesson.points,
        grade=work.grade,
        complete=all(work.points_for(question) is not None for question in work.questions),
        feedback=" ".join(_comments(work)),
        left=seat.left,
    )


def _comments(work: SeatWork) -> Iterator[str]:
    for step, question in work.lesson.questions.values():
        if (mark := work.answers[question.id].mark) and mark.comment:
            yield f"{work.variant.text(work.lesson.steps[step].title)}: {mark.comment}"


def as_columns(classwork: Classwork, assignments: Sequence[StoredAssignment]) -> Columns:
    """For Moodle's import: a column that identifies the user, one of grades, one of feedback.

    A seat that has not started has no grade, which Moodle leaves empty.
    """
    tables = [{g.seat_id: g for g in grades(classwork, each)} for each in assignments]
    seats = {seat: grade for table in tables for seat, grade in table.items()}
    columns: list[tuple[str, Cells]] = [
        (_("Seat"), [grade.pseudonym for grade in seats.values()]),
        (_("Seat ID"), list(seats)),
    ]
    maxima, described = [], list(map(classwork.describe, assignments))
    titles = Counter(about.title for about in described)
    for about, table in zip(described, tables, strict=True):
        own = [table.get(seat) for seat in seats]
        title = about.title + f", {about.created:%Y-%m-%d %H:%M}" * (titles[about.title] > 1)
        of = f" ({title})" * (len(assignments) > 1)
        columns += [
            (title, np.array([grade and grade.points for grade in own], float)),
            ("Feedback" + of, [grade.feedback if grade else "" for grade in own]),
        ]
        if about.scale:
            columns.append((_("Grade") + of, [(grade and grade.grade) or "" for grade in own]))
        maxima.append((_("Maximum points") + of, np.full(len(seats), about.most_points, float)))
    if any(grade.external_id for grade in seats.values()):
        columns.append((_("External ID"), [grade.external_id or "" for grade in seats.values()]))
    return [*columns, *maxima]


def gradebook(store: Store, assignment: StoredAssignment) -> Gradebook | None:
    link = assignment.link
    if not (link and link.active) or assignment.terms.retired:
        return None
    scores = store.outbox.log(assignment.id, EVERY_SEAT).items
    counts = Counter(score.status for score in scores)
    course = store.platforms.course(assignment.class_id)
    return Gradebook(
        takes_grades=bool(link.item_url or link.items_url),
        counts={status: counts[status] for status in get_args(DeliveryStatus)},
        problems={score.subject.partition(":")[2]: score.cause for score in scores if score.cause},
        roster=next(iter(store.outbox.log(assignment.class_id, 1).items), None),
        notice=_notice(assignment.terms.lesson, link.wants) if link.wants else None,
        profile_url=course.profile_url if course else None,
    )


def _notice(lesson: str, wanted: str) -> str:
    if wanted.partition("@")[0] == lesson:
        cause = _("The activity now names an edited copy of this lesson.")
    else:
        cause = _("The activity now names the lesson {name!r}.", name=wanted.partition("@")[0])
    return f"{cause} " + _(
        "This assignment keeps its own copy, with all work and grades. To start over with the "
        "other, add a new activity; or choose “New school year” for this assignment, "
        "and its grades in the LMS will be "
        "overwritten."
    )
