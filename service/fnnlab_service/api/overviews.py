"""An assignment for the whole class: rehearsal, board, projector, grades and papers."""

from collections.abc import Sequence
from typing import Literal

from flask import Response
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.access import STAFF, visible_assignment
from fnnlab_service.api.assignments import WhichSeat, rehearse, seat_in
from fnnlab_service.api.endpoint import Query, SheetQuery, Waiting, endpoint, send_csv, send_paper
from fnnlab_service.classroom import grades, printouts, scales
from fnnlab_service.classroom.board import board, gallery
from fnnlab_service.classroom.rehearsal import Rehearser, plans_of
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.classroom.sheets import Reader, Sheets
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.tables.csv_export import Dialect
from fnnlab_shared.errors import Conflict, Forbidden
from fnnlab_shared.i18n import _, language
from fnnlab_shared.specs.lessons import Board, Gallery, GradeScales, Rehearsal, RehearsalRequest
from fnnlab_shared.specs.lms import Grades

ns = Namespace("lessons")
READERS: dict[str, Reader] = {"worksheet": "worksheet", "key": "key", "report": "pupil"}


class WhichPapers(WhichSeat):
    kind: Literal["worksheet", "key", "report"] = "report"


class GradesQuery(Query):
    dialect: Dialect | None = Field(None, description="Without it, that of the request's language.")


def _rehearsal(assignment: StoredAssignment) -> Rehearsal:
    classwork, rehearser = lab().classwork, Rehearser(lab().store, assignment.id)
    return rehearser.report(classwork.members(assignment), classwork.work(assignment, [""])[0])


def await_rehearsal(parent: str, seconds: float) -> None:
    runs = lab().store.runs
    waiting = [run.state for run in runs.hidden(parent).values()] if seconds else []
    latest = [run.id for run in sorted(waiting, key=lambda run: run.created) if not run.ended][-8:]
    if latest:
        lab().waiters.poll(
            access.caller(),
            seconds,
            latest,
            look=lambda: runs.get(latest),
            enough=lambda found: all(run.state.ended for run in found),
        )


@ns.route("/assignments/<assignment_id>/rehearsal")
class AssignmentRehearsal(Resource):
    @endpoint(Rehearsal, status=202, roles=STAFF)
    def post(self, assignment_id: str, body: RehearsalRequest) -> Response:
        """Run what every seat's variant needs."""
        assignment = visible_assignment(assignment_id)
        if body.redraw:
            for seat in {each.seat_id for each in _rehearsal(assignment).problems}:
                lab().classwork.edit(assignment, seat, SeatWork.redraw)
        rehearse(assignment)
        return send_json(_rehearsal(assignment), 202, f"/assignments/{assignment_id}/rehearsal")

    @endpoint(Rehearsal, roles=STAFF)
    def get(self, assignment_id: str, query: Waiting) -> Rehearsal:
        """Get the variants that cannot be answered, once the rehearsal has finished."""
        assignment = visible_assignment(assignment_id)
        await_rehearsal(assignment.id, query.wait)
        return _rehearsal(assignment)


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


@ns.route("/assignments/<assignment_id>/grades")
class AssignmentGrades(Resource):
    @endpoint(Grades, roles=STAFF)
    def get(self, assignment_id: str) -> Grades:
        """Get each seat's grade."""
        return Grades(items=grades.grades(lab().classwork, visible_assignment(assignment_id)))


@ns.route("/grade-scales")
class ReadyScales(Resource):
    @endpoint(GradeScales, roles=STAFF)
    def get(self) -> GradeScales:
        """List the scales that are ready. An assignment takes one's id, or a scale of your own."""
        return GradeScales(items=list(map(scales.ready_scale, scales.READY)))


def _send_grades(
    assignments: Sequence[StoredAssignment], query: GradesQuery, name: str
) -> Response:
    dialect = query.dialect or ("german" if language.get() == "de" else "standard")
    if dialect == "german":
        language.set("de")
    columns = grades.as_columns(lab().classwork, assignments)
    return send_csv(columns, SheetQuery(dialect=dialect), f"grades-{name}")


@ns.route("/assignments/<assignment_id>/grades.csv")
class GradesCsv(Resource):
    @endpoint("text/csv", roles=STAFF)
    def get(self, assignment_id: str, query: GradesQuery) -> Response:
        """Download the grades, for Moodle's import."""
        return _send_grades([visible_assignment(assignment_id)], query, assignment_id)


@ns.route("/classes/<class_id>/grades.csv")
class ClassGradesCsv(Resource):
    @endpoint("text/csv", roles=STAFF)
    def get(self, class_id: str, query: GradesQuery) -> Response:
        """Download the grades of all of a class's assignments, archived ones too."""
        every = lab().store.assignments.of_class(access.visible_class(class_id).id)
        return _send_grades(every[::-1], query, class_id)


@ns.route("/assignments/<assignment_id>/redeliver")
class ScoresAgain(Resource):
    @endpoint(None, status=204, roles=STAFF)
    def post(self, assignment_id: str) -> None:
        """Send every score to the LMS again, now, and fetch its roster again."""
        assignment, outbox = visible_assignment(assignment_id), lab().store.outbox
        if not grades.gradebook(lab().store, assignment):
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

        A seat gets its own worksheet or report. A key has the values of the rehearsal. A report is
        for the pupil: it has the solutions once they are released, and counts as reading them.
        """
        assignment, classwork = visible_assignment(assignment_id), lab().classwork
        as_teacher = access.caller().role != "seat"
        if query.kind == "key" and not as_teacher:
            raise Forbidden(_("The answer key is the teacher's."))
        if one := seat_in(assignment, query.seat_id):
            seats = lab().store.classes.seats([one])
        else:
            seats = [seat for seat, _work in classwork.members(assignment)]
        sheets = Sheets(classwork, assignment, READERS[query.kind], on_paper=True)
        warning = ""
        if query.kind == "key":
            works = classwork.work(assignment, [seat.id for seat in seats])
            warning = _warning(sheets.rehearser.progress(plans_of(works)))
        html = printouts.render(
            "sheets",
            lab().store.pictures,
            **_heading(assignment_id),
            kind=query.kind,
            warning=warning,
            sheets=[(seat, sheets.of(seat.id, early=as_teacher)) for seat in seats],
        )
        return send_paper(html, f"{query.kind}-{assignment_id}")


def _warning(rehearsal: Rehearsal) -> str:
    if rehearsal.status != "finished":
        return _("Values that come from runs are missing. Rehearse, and print the keys again.")
    if rehearsal.outdated:
        return _(
            "Outdated: these values are from an earlier version of fnnlab, and new runs may give "
            "others. Rehearse again for new keys."
        )
    return ""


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
            printouts.render("class", lab().store.pictures, **_heading(assignment_id), **overview),
            f"class-{assignment_id}",
        )


def _heading(assignment_id: str) -> dict[str, object]:
    about = lab().classwork.describe(visible_assignment(assignment_id))
    names = [each.name for each in lab().store.classes.get([about.class_id])]
    return {"title": about.title, "class_name": "".join(names)}
