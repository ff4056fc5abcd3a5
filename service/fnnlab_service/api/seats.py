"""One seat: its slip, a sign-in link, its export and its deletion."""

from flask import Response, send_file
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import KEYHOLDERS, STAFF
from fnnlab_service.api.collections import Erasing, check_losses
from fnnlab_service.api.endpoint import endpoint, send_paper
from fnnlab_service.classroom.collecting import remake_datasets
from fnnlab_service.classroom.seat_export import export_seat
from fnnlab_service.http.framing import page_address
from fnnlab_service.http.lab import lab
from fnnlab_service.http.rationing import ration
from fnnlab_service.http.replies import public_url
from fnnlab_service.store.keys import VISIT
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.plots.slips import slips_page
from fnnlab_shared.specs.lms import Link, SeatSignInRequest, SignInRequest
from fnnlab_shared.specs.people import Role, Seat, SlipsRequest

ns = Namespace("classes")


@ns.route("/slips")
class Slips(Resource):
    @endpoint("text/html", roles=STAFF)
    def post(self, body: SlipsRequest) -> Response:
        """Lay out join slips for printing. Nothing is stored."""
        return send_paper(slips_page(body.class_name, body.url.rstrip("/"), body.slips), "slips")


@ns.route("/seats/<seat_id>")
class OneSeat(Resource):
    @endpoint(Seat)
    def get(self, seat_id: str) -> Seat:
        """Get a seat, and how much it has stored."""
        return access.visible_seat(seat_id)

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, seat_id: str, query: Erasing) -> None:
        """Delete a seat and all its work for good. Datasets with its drawings are replaced."""
        seat, classwork = access.visible_seat(seat_id), lab().classwork
        assignments = lab().store.assignments.of_class(seat.class_id)
        drawn = [(c, c.of_seat(seat.id)) for c in lab().store.collections.of_class(seat.class_id)]
        answered = any(classwork.work(a, [seat.id])[0].answers.started for a in assignments)
        if seat.runs or answered or any(entries for _collection, entries in drawn):
            access.require_right_to_delete()
        check_losses([d for c, entries in drawn for d in c.datasets_with(entries)], query, seat.id)
        lab().store.classes.delete_seat(seat.id)
        remake_datasets(lab().store)


@ns.route("/seats/<seat_id>/token")
class SeatToken(Resource):
    @endpoint(Seat, roles=STAFF)
    def post(self, seat_id: str) -> Seat:
        """Replace a lost slip. The old token stops working, and the seat keeps its work."""
        return lab().store.classes.replace_slip(access.visible_seat(seat_id))


def _visit(role: Role, holder: str, view: str, body: SignInRequest, only: str = "") -> Link:
    ticket = lab().store.keys.issue_ticket(role, holder, VISIT, only=only)
    return Link.lasting(VISIT[0], f"{public_url()}/{page_address(ticket, view, body.language)}")


def _assignment(class_id: str, body: SignInRequest) -> str:
    found = lab().store.assignments.get([body.assignment_id or ""])
    if body.assignment_id is not None and [each.class_id for each in found] != [class_id]:
        raise Invalid(_("There is no such assignment."), field="assignment_id")
    return body.assignment_id or ""


@ns.route("/seats/<seat_id>/sign-in-link")
class SignInLink(Resource):
    @endpoint(Link, status=201, roles=STAFF)
    def post(self, seat_id: str, body: SeatSignInRequest) -> Link:
        """Get a link that signs a browser's tab in as the seat. It works once, within 5 minutes."""
        seat = access.visible_seat(seat_id)
        assignment = _assignment(seat.class_id, body)
        if body.only and not assignment:
            raise Invalid(_("There is no such assignment."), field="assignment_id")
        view = f"/lessons?assignment={assignment}" if assignment else "/"
        return _visit("seat", seat.id, view, body, assignment if body.only else "")


@ns.route("/classes/<class_id>/sign-in-link")
class TeachersSignInLink(Resource):
    @endpoint(Link, status=201, roles=KEYHOLDERS)
    def post(self, class_id: str, body: SignInRequest) -> Link:
        """Get a link that signs a browser's tab in as a teacher of this class, and of no other."""
        assignment = _assignment(access.visible_class(class_id).id, body)
        view = f"/classes?assignment={assignment}" if assignment else f"/classes?class={class_id}"
        return _visit("instructor", lab().store.classes.instructor_of(class_id), view, body)


@ns.route("/seats/<seat_id>/export")
class SeatExport(Resource):
    @endpoint("application/zip")
    def get(self, seat_id: str) -> Response:
        """Download everything that is stored about a seat."""
        seat, only = access.visible_seat(seat_id), access.caller().only_assignment
        ration(access.caller().id)
        every = lab().store.assignments.of_class(seat.class_id)
        archive = export_seat(lab().classwork, seat, [a for a in every if only in (None, a.id)])
        return send_file(archive, as_attachment=True, download_name=f"seat-{seat_id}.zip")
