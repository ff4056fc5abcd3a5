"""Giving an assignment, and working on one."""

from contextlib import suppress

from flask import Response
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.access import SEAT, STAFF, visible_assignment
from fnnlab_service.api.endpoint import Lookup, Query, endpoint
from fnnlab_service.api.lessons import sources
from fnnlab_service.classroom.checking import check_lesson
from fnnlab_service.classroom.rehearsal import Rehearser, plans_of
from fnnlab_service.classroom.seat_work import SeatWork, has_solutions
from fnnlab_service.classroom.sheets import Sheets, own_terms
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.store.answers import Mark
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_shared.errors import Conflict, Invalid, LabError, NotFound, StorageFull
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import (
    AnswerRequest,
    Assignment,
    AssignmentChanges,
    AssignmentRequest,
    Extension,
    MarkRequest,
    Position,
    QuestionState,
    Sheet,
)
from fnnlab_shared.specs.replies import Page

ns = Namespace("lessons")
MOST_ANSWER_BYTES = 50_000


class WhichSeat(Query):
    seat_id: str | None = Field(None, description="For a teacher: that seat's variant and answers.")


class Looking(WhichSeat):
    unseen: bool = Field(False, description="The pupil is not shown it, and so no new numbers.")


def seat_in(assignment: StoredAssignment, seat_id: str | None) -> str:
    """A seat's own id, or the one that a teacher names. Without one, "" for a teacher's sample."""
    if seat_id is not None and access.visible_seat(seat_id).class_id != assignment.class_id:
        raise NotFound(_("There is no such seat."))
    return access.caller().id if access.caller().class_id else seat_id or ""


def every_variant(assignment: StoredAssignment) -> list[SeatWork]:
    classwork = lab().classwork
    return [*classwork.work(assignment, [""]), *(w for _seat, w in classwork.members(assignment))]


def rehearse(assignment: StoredAssignment) -> None:
    plans = plans_of(every_variant(assignment))
    Rehearser(lab().store, assignment.id).start(access.as_owner(), plans)


@ns.route("/classes/<class_id>/assignments")
class ClassAssignments(Resource):
    @endpoint(Assignment, status=201, also={200: Assignment}, roles=STAFF)
    def post(self, class_id: str, body: AssignmentRequest) -> Response:
        """Assign a lesson to a class. Its seats may then use the uploads that the lesson names."""
        access.visible_class(class_id)
        store, classwork = lab().store, lab().classwork
        if earlier := body.external_id and store.assignments.find(class_id, body.external_id):
            found = classwork.describe(visible_assignment(earlier))
            if found.lesson != body.lesson:
                detail = _("This id belongs to an assignment of another lesson.")
                raise Conflict(detail, field="external_id")
            return send_json(found, 200, f"/assignments/{earlier}")
        known = sources()
        if body.lesson not in known:
            raise Invalid(_("There is no such lesson."), field="lesson", choices=list(known))
        check_lesson(known[body.lesson], lab().settings, access.usable_dataset)
        created = classwork.assign(class_id, known[body.lesson], body, body.external_id)
        return send_json(classwork.describe(created), 201, f"/assignments/{created.id}")

    @endpoint(Page[Assignment])
    def get(self, class_id: str, query: Lookup) -> Page[Assignment]:
        """List a class's assignments, newest first. A seat gets its own, on its own terms."""
        caller, classwork = access.caller(), lab().classwork
        if class_id == caller.class_id:
            every = classwork.given_to(caller)
        else:
            every = lab().store.assignments.of_class(access.visible_class(class_id).id)
        every = [each for each in every if query.external_id in (None, each.external_id)]
        chosen, following = query.cut(every)
        items = list(map(classwork.describe, chosen))
        if caller.class_id:
            works = (classwork.work(each, [caller.id])[0] for each in chosen)
            items = [i.model_copy(update=own_terms(w)) for i, w in zip(items, works, strict=True)]
        return Page[Assignment](items=items, total=len(every), next=following)


@ns.route("/assignments/<assignment_id>")
class OneAssignment(Resource):
    @endpoint(Sheet)
    def get(self, assignment_id: str, query: Looking) -> Sheet:
        """Get a seat's variant, with its answers and marks."""
        assignment, caller = visible_assignment(assignment_id), access.caller()
        seat, as_teacher = seat_in(assignment, query.seat_id), caller.role != "seat"
        sheets = Sheets(lab().classwork, assignment, "teacher" if as_teacher else "pupil")
        sheet = sheets.of(seat, trains_as=seat or caller.id, early=as_teacher, unseen=query.unseen)
        sheet.paused = caller.paused
        return sheet

    @endpoint(Assignment, roles=STAFF)
    def patch(self, assignment_id: str, body: AssignmentChanges) -> Assignment:
        """Change title, times, attempts or grade scale, release the solutions, or archive it."""
        classwork = lab().classwork
        changes = {name: getattr(body, name) for name in body.model_fields_set}
        changed = classwork.change(visible_assignment(assignment_id).id, **changes)
        if body.released:  # so that a pupil who has not trained reads the values too
            with suppress(StorageFull):
                rehearse(changed)
        return classwork.describe(changed)

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, assignment_id: str) -> None:
        """Delete an assignment with all answers and marks, for good."""
        assignment = visible_assignment(assignment_id)
        if any(work.answers.started for work in every_variant(assignment)):
            access.require_right_to_delete()
        lab().store.assignments.delete(assignment.id)


@ns.route("/assignments/<assignment_id>/extension")
class SeatExtension(Resource):
    @endpoint(None, status=204, roles=STAFF)
    def put(self, assignment_id: str, body: Extension) -> None:
        """Give some seats, or all, more time or more attempts. This works after a release too."""
        assignment, classwork = visible_assignment(assignment_id), lab().classwork
        opens = assignment.terms.opens
        if body.due and opens and body.due <= opens:
            raise Invalid(_("It must be due after it opens."), field="due")
        if body.seats is None:
            seats = [seat for seat, _work in classwork.members(assignment)]
        else:
            seats = lab().store.classes.seats([seat_in(assignment, each) for each in body.seats])
        works = classwork.work(assignment, [seat.id for seat in seats])
        readers = [
            seat.pseudonym
            for seat, work in zip(seats, works, strict=True)
            if work.needs_fresh_variant(body) and not body.fresh_variant
        ]
        if readers:
            raise has_solutions(readers)
        for seat in seats:
            classwork.edit(assignment, seat.id, lambda work: work.extend(body))


@ns.route("/assignments/<assignment_id>/position")
class SeatPosition(Resource):
    @endpoint(None, status=204, roles=SEAT)
    def put(self, assignment_id: str, body: Position) -> None:
        """Say which step the seat is on."""
        assignment, seat = visible_assignment(assignment_id), access.caller().id
        lab().classwork.edit(assignment, seat, lambda work: work.go_to(body.step))


def _answer(assignment_id: str, question_id: str, body: AnswerRequest, *, check: bool) -> SeatWork:
    if len(body.model_dump_json()) > MOST_ANSWER_BYTES:
        raise Invalid(_("Use fewer or smaller hidden layers."), field="answer")
    refusals: list[LabError] = []

    def answer(work: SeatWork) -> None:
        refusals.clear()
        is_unread = body.variant is None and work.standing.unread
        if is_unread or body.variant not in (None, work.standing.draw):
            raise Conflict(_("Your teacher has given you new numbers. Load the lesson again."))
        question = work.question(question_id)
        work.save(question, body.model_dump()["answer"], body.runs, body.version)
        try:
            if check:
                work.check(question)
        except (Conflict, Invalid) as refusal:  # the draft is kept all the same
            refusals.append(refusal)

    work = lab().classwork.edit(visible_assignment(assignment_id), access.caller().id, answer)
    if refusals:
        raise refusals[0]
    return work


def _state(work: SeatWork, question_id: str) -> QuestionState:
    is_own = access.caller().role == "seat"
    sheets = Sheets(lab().classwork, work.assignment, "worksheet" if is_own else "teacher")
    return sheets.state(work, work.question(question_id))


@ns.route("/assignments/<assignment_id>/answers/<question_id>")
class Answer(Resource):
    @endpoint(None, status=204, also={200: QuestionState}, roles=SEAT)
    def put(self, assignment_id: str, question_id: str, body: AnswerRequest) -> Response | None:
        """Save an answer as it is typed. This costs no attempt.

        With a `version`, the reply is the question, which has the next one.
        """
        work = _answer(assignment_id, question_id, body, check=False)
        return None if body.version is None else send_json(_state(work, question_id))

    @endpoint(QuestionState, roles=SEAT)
    def post(self, assignment_id: str, question_id: str, body: AnswerRequest) -> QuestionState:
        """Save an answer and have it checked.

        One that was tried before, cannot be read, or whose run is not finished costs no attempt.
        """
        return _state(_answer(assignment_id, question_id, body, check=True), question_id)


@ns.route("/assignments/<assignment_id>/marks/<seat_id>/<question_id>")
class TeachersMark(Resource):
    @endpoint(QuestionState, roles=STAFF)
    def put(
        self, assignment_id: str, seat_id: str, question_id: str, body: MarkRequest
    ) -> QuestionState:
        """Mark free text, or override any mark."""
        assignment = visible_assignment(assignment_id)
        mark = None if body.points is None else Mark(points=body.points, comment=body.comment)
        work = lab().classwork.edit(
            assignment,
            seat_in(assignment, seat_id),
            lambda work: work.mark(work.question(question_id), mark, body.version),
        )
        return _state(work, question_id)
