"""An assignment for the whole class: rehearsal, board, projector, grades and papers."""

from typing import Literal

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import STAFF
from fnnlab_service.api.assignments import WhichSeat, visible_assignment, work_of
from fnnlab_service.api.endpoint import (
    SheetQuery,
    Waiting,
    endpoint,
    send_csv,
    send_json,
    send_paper,
)
from fnnlab_service.classroom import grades, papers
from fnnlab_service.classroom.board import board, gallery
from fnnlab_service.classroom.rehearsal import Rehearser
from fnnlab_service.lab import lab
from fnnlab_shared.errors import Conflict, Forbidden
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import Board, Gallery, Rehearsal, RehearsalRequest
from fnnlab_shared.specs.lms import Grade, Grades
from fnnlab_shared.store.assignments import StoredAssignment

ns = Namespace("lessons")


class WhichPapers(WhichSeat):
    kind: Literal["worksheet", "key", "report"] = "report"


@ns.route("/assignments/<assignment_id>/rehearsal")
class AssignmentRehearsal(Resource):
    @endpoint(Rehearsal, status=202, roles=STAFF)
    def post(self, assignment_id: str, body: RehearsalRequest) -> Response:
        """Run what every seat's variant needs."""
        assignment, classwork = visible_assignment(assignment_id), lab().classwork
        if body.redraw:
            for seat in {
                each.seat_id for each in Rehearser(classwork, assignment).report().problems
            }:
                lab().store.assignments.redraw(assignment_id, seat)
        rehearser = Rehearser(classwork, assignment)
        rehearser.start(access.as_owner())
        return send_json(rehearser.report(), 202, f"/assignments/{assignment_id}/rehearsal")

    @endpoint(Rehearsal, roles=STAFF)
    def get(self, assignment_id: str, query: Waiting) -> Rehearsal:
        """Get the variants that cannot be answered, once the rehearsal has finished."""
        assignment, store = visible_assignment(assignment_id), lab().store
        if query.wait:
            waiting = [
                run for run in store.runs.hidden(assignment_id).values() if not run.state.ended
            ]
            latest = [
                run.state.id for run in sorted(waiting, key=lambda run: run.state.created)[-8:]
            ]
            lab().waiters.poll(
                access.caller(),
                query.wait,
                latest,
                look=lambda: store.runs.get(latest),
                enough=lambda runs: all(run.state.ended for run in runs),
            )
        return Rehearser(lab().classwork, assignment).report()


@ns.route("/assignments/<assignment_id>/board")
class AssignmentBoard(Resource):
    @endpoint(Board, roles=STAFF)
    def get(self, assignment_id: str) -> Board:
        """See who is where, who is stuck, and the most common wrong answers."""
        return board(lab().classwork, visible_assignment(assignment_id))


@ns.route("/assignments/<assignment_id>/gallery")
class AssignmentGallery(Resource):
    @endpoint(Gallery, roles=STAFF)
    def get(self, assignment_id: str) -> Gallery:
        """Get every seat's runs of the main experiment, and how often each setting led."""
        return gallery(lab().classwork, visible_assignment(assignment_id))


def _grades(assignment: StoredAssignment) -> list[Grade]:
    seats = lab().store.classes.seats_of(assignment.class_id)
    return grades.grades(lab().classwork, assignment, seats)


@ns.route("/assignments/<assignment_id>/grades")
class AssignmentGrades(Resource):
    @endpoint(Grades, roles=STAFF)
    def get(self, assignment_id: str) -> Grades:
        """Get each seat's grade."""
        return Grades(items=_grades(visible_assignment(assignment_id)))


@ns.route("/assignments/<assignment_id>/grades.csv")
class GradesCsv(Resource):
    @endpoint("text/csv", roles=STAFF)
    def get(self, assignment_id: str, query: SheetQuery) -> Response:
        """Download the grades, for Moodle's import."""
        assignment = visible_assignment(assignment_id)
        columns = grades.as_columns(_grades(assignment), lab().classwork.describe(assignment).title)
        return send_csv(columns, query, f"grades-{assignment_id}")


@ns.route("/assignments/<assignment_id>/redeliver")
class ScoresAgain(Resource):
    @endpoint(None, status=204, roles=STAFF)
    def post(self, assignment_id: str) -> None:
        """Send every score to the LMS again, now, and fetch its roster again."""
        assignment, outbox = visible_assignment(assignment_id), lab().store.outbox
        if not lab().store.platforms.link(assignment.id):
            raise Conflict(
                _("No LTI link leads to this assignment. A webhook has its own redelivery.")
            )
        logs = (
            outbox.log(holder, grades.EVERY_SEAT) for holder in (assignment.id, assignment.class_id)
        )
        outbox.redeliver([delivery.id for log in logs for delivery in log.items])


@ns.route("/assignments/<assignment_id>/papers.html")
class Papers(Resource):
    @endpoint("text/html")
    def get(self, assignment_id: str, query: WhichPapers) -> Response:
        """Download worksheets, answer keys or reports, for one seat or for all.

        A seat gets its own worksheet or report. A key has the values of the rehearsal, if any.
        """
        assignment, classwork, caller = (
            visible_assignment(assignment_id),
            lab().classwork,
            access.caller(),
        )
        as_teacher = caller.role != "seat"
        if query.kind == "key" and not as_teacher:
            raise Forbidden(_("The answer key is the teacher's."))
        one = work_of(assignment, query.seat_id).seat
        classes = lab().store.classes
        seats = classes.seats([one]) if one else classes.seats_of(assignment.class_id)
        rehearser = Rehearser(classwork, assignment) if query.kind == "key" else None
        sheets = [
            work.sheet(
                as_teacher=as_teacher,
                solutions=query.kind == "key" or assignment.terms.released,
                evidence=rehearser.evidence(work) if rehearser and rehearser.runs else None,
            )
            for work in classwork.work(assignment, [seat.id for seat in seats])
        ]
        facts = _heading(assignment_id) | {
            "kind": query.kind,
            "sheets": zip(seats, sheets, strict=True),
        }
        return send_paper(papers.render("sheets", **facts), f"{query.kind}-{assignment_id}")


@ns.route("/assignments/<assignment_id>/class-report.html")
class ClassReport(Resource):
    @endpoint("text/html", roles=STAFF)
    def get(self, assignment_id: str) -> Response:
        """Download a report on the whole class."""
        assignment, classwork = visible_assignment(assignment_id), lab().classwork
        overview = {
            "board": board(classwork, assignment),
            "gallery": gallery(classwork, assignment),
        }
        return send_paper(
            papers.render("class", **_heading(assignment_id), **overview), f"class-{assignment_id}"
        )


def _heading(assignment_id: str) -> dict[str, object]:
    about = lab().classwork.describe(visible_assignment(assignment_id))
    names = [each.name for each in lab().store.classes.get([about.class_id])]
    return {"title": about.title, "class_name": "".join(names)}
