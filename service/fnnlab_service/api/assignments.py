"""Giving an assignment, and working on one."""

from typing import Any

from flask import Response
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.access import SEAT, STAFF
from fnnlab_service.api.endpoint import Paging, Query, endpoint, send_json
from fnnlab_service.api.lessons import sources
from fnnlab_service.classroom.classwork import SeatWork
from fnnlab_service.classroom.library import check_lesson
from fnnlab_service.lab import lab
from fnnlab_shared.errors import Conflict, Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import (
    AnswerRequest,
    Assignment,
    AssignmentChanges,
    AssignmentRequest,
    MarkRequest,
    Position,
    QuestionState,
    Sheet,
)
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store.assignments import StoredAssignment, Terms

ns = Namespace("lessons")


class WhichSeat(Query):
    seat_id: str | None = Field(None, description="For a teacher: that seat's variant and answers.")


def visible_assignment(assignment_id: str) -> StoredAssignment:
    for found in lab().store.assignments.get([assignment_id]):
        if found.class_id == access.caller().class_id or access.teaches(found.class_id):
            return found
    raise NotFound(_("There is no such assignment."))


def work_of(assignment: StoredAssignment, seat_id: str | None) -> SeatWork:
    """A seat's own, or the one that a teacher names. Without one, a teacher gets a sample."""
    caller = access.caller()
    if seat_id is not None and access.visible_seat(seat_id).class_id != assignment.class_id:
        raise NotFound(_("There is no such seat."))
    return lab().classwork.work(assignment, [caller.id if caller.class_id else seat_id or ""])[0]


def _open_work(assignment_id: str) -> SeatWork:
    assignment = visible_assignment(assignment_id)
    state = lab().classwork.describe(assignment).state
    if state == "upcoming":
        raise Conflict(_("This assignment has not opened yet."))
    if state == "closed":
        raise Conflict(_("This assignment is closed."))
    return work_of(assignment, None)


def _check_times(terms: Terms | AssignmentChanges) -> None:
    if terms.opens and terms.due and terms.due <= terms.opens:
        raise Invalid(_("It must be due after it opens."), field="due")


@ns.route("/classes/<class_id>/assignments")
class ClassAssignments(Resource):
    @endpoint(Assignment, status=201, also={200: Assignment}, roles=STAFF)
    def post(self, class_id: str, body: AssignmentRequest) -> Response:
        """Assign a lesson to a class. Uploads that it uses are shared with the class."""
        access.visible_class(class_id)
        _check_times(body)
        store = lab().store
        if earlier := body.external_id and store.assignments.find(class_id, body.external_id):
            found = lab().classwork.describe(visible_assignment(earlier))
            if found.lesson != body.lesson:
                detail = _("This id belongs to an assignment of another lesson.")
                raise Conflict(detail, field="external_id")
            return send_json(found, 200, f"/assignments/{earlier}")
        known = sources()
        if body.lesson not in known:
            raise Invalid(_("There is no such lesson."), field="lesson", choices=list(known))
        check_lesson(known[body.lesson], lab().settings, access.usable_dataset)
        created = lab().classwork.assign(class_id, known[body.lesson], body, body.external_id)
        return send_json(
            lab().classwork.describe(visible_assignment(created)), 201, f"/assignments/{created}"
        )

    @endpoint(Page[Assignment])
    def get(self, class_id: str, query: Paging) -> Page[Assignment]:
        """List a class's assignments, newest first. Its seats may ask too."""
        if class_id != access.caller().class_id:
            access.visible_class(class_id)
        store = lab().store
        ids, total, following = store.assignments.page(class_id, query.limit, query.cursor)
        items = list(map(lab().classwork.describe, store.assignments.get(ids)))
        return Page[Assignment](items=items, total=total, next=following)


@ns.route("/assignments/<assignment_id>")
class OneAssignment(Resource):
    @endpoint(Sheet)
    def get(self, assignment_id: str, query: WhichSeat) -> Sheet:
        """Get a seat's variant, with its answers and marks."""
        work = work_of(visible_assignment(assignment_id), query.seat_id)
        as_teacher = access.caller().role != "seat"
        return work.sheet(
            as_teacher=as_teacher, solutions=as_teacher or work.assignment.terms.released
        )

    @endpoint(Assignment, roles=STAFF)
    def patch(self, assignment_id: str, body: AssignmentChanges) -> Assignment:
        """Change the times or the attempts, or release the solutions."""
        terms = visible_assignment(assignment_id).terms.model_copy(
            update=body.model_dump(exclude_unset=True)
        )
        _check_times(terms)
        lab().store.assignments.set_terms(assignment_id, terms)
        return lab().classwork.describe(visible_assignment(assignment_id))

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, assignment_id: str) -> None:
        """Delete an assignment with all answers and marks, for good."""
        lab().store.assignments.delete(visible_assignment(assignment_id).id)


@ns.route("/assignments/<assignment_id>/position")
class SeatPosition(Resource):
    @endpoint(None, status=204, roles=SEAT)
    def put(self, assignment_id: str, body: Position) -> None:
        """Say which step the seat is on."""
        work = _open_work(assignment_id)
        step = min(body.step, len(work.lesson.steps) - 1)
        lab().store.assignments.put(assignment_id, work.seat, "step", step)


def _save(work: SeatWork, question_id: str, body: AnswerRequest) -> Any:
    answer = body.model_dump()["answer"]
    if isinstance(answer, list) and len(body.model_dump_json()) > 50_000:
        raise Invalid(_("Use fewer or smaller hidden layers."), field="answer")
    if body.variant not in (None, work.answers.draw):
        raise Conflict(_("Your teacher has given you new numbers. Load the lesson again."))
    if work.answers.get(work.question(question_id).id, "mark"):
        raise Conflict(_("Your teacher has marked this answer, so it cannot be changed."))
    lab().store.assignments.put(work.assignment.id, work.seat, f"{question_id} draft", answer)
    return answer


@ns.route("/assignments/<assignment_id>/answers/<question_id>")
class Answer(Resource):
    @endpoint(None, status=204, roles=SEAT)
    def put(self, assignment_id: str, question_id: str, body: AnswerRequest) -> None:
        """Save an answer as it is typed. This costs no attempt."""
        _save(_open_work(assignment_id), question_id, body)

    @endpoint(QuestionState, roles=SEAT)
    def post(self, assignment_id: str, question_id: str, body: AnswerRequest) -> QuestionState:
        """Save an answer and have it checked.

        The same answer again, or one that cannot be read, costs no attempt.
        """
        work = _open_work(assignment_id)
        question = work.question(question_id)
        work.check(question, _save(work, question_id, body))
        return work_of(work.assignment, None).state(question)


@ns.route("/assignments/<assignment_id>/marks/<seat_id>/<question_id>")
class Mark(Resource):
    @endpoint(QuestionState, roles=STAFF)
    def put(
        self, assignment_id: str, seat_id: str, question_id: str, body: MarkRequest
    ) -> QuestionState:
        """Mark free text, or override any mark."""
        assignment = visible_assignment(assignment_id)
        question = work_of(assignment, seat_id).question(question_id)
        if (body.points or 0) > question.points:
            raise Invalid(
                _("This must be at most {limit:g}.", limit=question.points), field="points"
            )
        mark = None if body.points is None else body.model_dump()
        lab().store.assignments.put(assignment_id, seat_id, f"{question_id} mark", mark)
        work = work_of(assignment, seat_id)
        return work.state(question, work.evidence())
