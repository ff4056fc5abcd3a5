"""A seat's grade, the same for a file, the API, a webhook and an LMS's gradebook."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from fnnlab_service.classroom.classwork import Classwork, SeatWork
from fnnlab_service.classroom.lesson_file import in_language
from fnnlab_service.csv_export import Columns
from fnnlab_shared.errors import existing
from fnnlab_shared.specs.lms import DeliveryStatus, Grade, Gradebook
from fnnlab_shared.specs.people import Seat
from fnnlab_shared.store.assignments import StoredAssignment
from fnnlab_shared.store.store import Store

EVERY_SEAT = 1_000_000


def grades(
    classwork: Classwork, assignment: StoredAssignment, seats: Sequence[Seat]
) -> list[Grade]:
    works = classwork.work(assignment, [seat.id for seat in seats])
    return [
        Grade(
            assignment_id=assignment.id,
            seat_id=seat.id,
            external_id=seat.external_id,
            pseudonym=seat.pseudonym,
            points=work.points if work.answers.started else None,
            most_points=work.lesson.points,
            complete=all(work.points_for(q) is not None for _, q in work.lesson.questions.values()),
            feedback=" ".join(_comments(work)),
        )
        for seat, work in zip(seats, works, strict=True)
    ]


def grade_of(
    classwork: Classwork, assignment_id: str, seat_id: str
) -> tuple[StoredAssignment, Grade]:
    assignment = existing(classwork.store.assignments.get([assignment_id]))
    seats = classwork.store.classes.seats([seat_id])
    return assignment, existing(grades(classwork, assignment, seats))


def _comments(work: SeatWork) -> Iterator[str]:
    for step, question in work.lesson.questions.values():
        if (mark := work.answers.get(question.id, "mark")) and mark["comment"]:
            yield f"{in_language(work.lesson.steps[step].title)}: {mark['comment']}"


def as_columns(every: Sequence[Grade], title: str) -> Columns:
    """For Moodle's import: a column that identifies the user, one of grades, one of feedback.

    A seat that has not started has no grade, which Moodle leaves empty.
    """
    columns: Columns = [
        ("Seat", [grade.pseudonym for grade in every]),
        ("Seat ID", [grade.seat_id for grade in every]),
        (title, np.array([grade.points for grade in every], float)),
        ("Feedback", [grade.feedback for grade in every]),
    ]
    if any(grade.external_id for grade in every):
        return [*columns, ("External ID", [grade.external_id or "" for grade in every])]
    return columns


def gradebook(store: Store, assignment: StoredAssignment) -> Gradebook | None:
    link = store.platforms.link(assignment.id)
    if link is None:
        return None
    scores = store.outbox.log(assignment.id, EVERY_SEAT).items
    counts = Counter(score.status for score in scores)
    course = store.platforms.course(assignment.class_id)
    return Gradebook(
        takes_grades=bool(link.item_url or link.items_url),
        counts={status: counts[status] for status in get_args(DeliveryStatus)},
        problems={score.subject.partition(":")[2]: score.cause for score in scores if score.cause},
        roster=next(iter(store.outbox.log(assignment.class_id, 1).items), None),
        profile_url=course.profile_url if course else None,
    )
