"""Classes: making, changing, pausing and deleting them, and joining one."""

from functools import partial

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import KEYHOLDERS, OWN_SECRET, STAFF
from fnnlab_service.api.endpoint import Paging, endpoint, send_json
from fnnlab_service.api.following import receipt
from fnnlab_service.lab import lab
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import located, parse
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.lms import SeatRun
from fnnlab_shared.specs.people import (
    Accepted,
    ClassChanges,
    ClassRequest,
    Classroom,
    ClassRuns,
    MoreSeats,
    NewSeats,
    Seat,
)
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.specs.resolve import resolve
from fnnlab_shared.specs.run import RunRequest, merged
from fnnlab_shared.store.submissions import Owner

ns = Namespace("classes")


def _with_seats(class_id: str) -> Classroom:
    classroom = access.visible_class(class_id)
    classroom.seats = lab().store.classes.seats_of(class_id)
    return classroom


@ns.route("/classes")
class Classes(Resource):
    @endpoint(Classroom, status=201, also={200: Classroom}, roles=KEYHOLDERS)
    def post(self, body: ClassRequest) -> Response:
        """Create a class, or find it by its external id and add the seats that it lacks.

        Only this reply holds the tokens of new seats. Seats with external ids have none.
        """
        classes, most = lab().store.classes, lab().settings.max_class_seats
        count = body.seats if isinstance(body.seats, int) else len(set(body.seats))
        at_most(most, count, "seats", "seats")
        class_id, is_new = classes.create(access.caller().id, body.name, body.external_id)
        if is_new and body.expires:
            classes.change(class_id, ClassChanges(expires=body.expires))
        if is_new or isinstance(body.seats, list):
            seats = classes.add_seats(class_id, body.seats, most)
        else:
            seats = classes.seats_of(class_id)
        classroom = access.visible_class(class_id).model_copy(update={"seats": seats})
        return send_json(classroom, 201 if is_new else 200, f"/classes/{class_id}")

    @endpoint(Page[Classroom], roles=STAFF)
    def get(self, query: Paging) -> Page[Classroom]:
        """List your classes, newest first. The admin gets everybody's."""
        return lab().store.classes.page(access.caller().id, query.limit, query.cursor)


@ns.route("/classes/<class_id>")
class OneClass(Resource):
    @endpoint(Classroom, roles=STAFF)
    def get(self, class_id: str) -> Classroom:
        """Get a class, with each seat's latest run."""
        return _with_seats(class_id)

    @endpoint(Classroom, roles=STAFF)
    def patch(self, class_id: str, body: ClassChanges) -> Classroom:
        """Rename, pause or resume a class, or set when it expires.

        A paused class can still submit and read. Its runs wait until it is resumed.
        """
        access.visible_class(class_id)
        lab().store.classes.change(class_id, body)
        return _with_seats(class_id)

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, class_id: str) -> None:
        """Delete a class, its seats and all their work for good."""
        access.visible_class(class_id)
        lab().store.classes.delete(class_id)


@ns.route("/classes/<class_id>/seats")
class ClassSeats(Resource):
    @endpoint(NewSeats, status=201, also={200: NewSeats}, roles=STAFF)
    def post(self, class_id: str, body: MoreSeats) -> Response:
        """Add so many seats, or find or make the seats of some external ids."""
        before = access.visible_class(class_id).seat_count
        seats = lab().store.classes.add_seats(class_id, body.seats, lab().settings.max_class_seats)
        grew = access.visible_class(class_id).seat_count > before
        return send_json(NewSeats(seats=seats), 201 if grew else 200)


@ns.route("/classes/<class_id>/runs")
class RunsOfSeats(Resource):
    @endpoint(Accepted, status=202, roles=STAFF, idempotent=True)
    def post(self, class_id: str, body: ClassRuns) -> Accepted:
        """Submit runs on behalf of seats, which own them. If any is refused, none is submitted."""
        store, limits = lab().store, lab().settings
        seats = dict.fromkeys(store.connection.all_of("seats", access.visible_class(class_id).id))
        asked = body.runs or [SeatRun(seat_id=seat) for seat in seats]
        at_most(max(limits.max_study_runs, len(seats)), len(asked), _("runs"), "runs")
        base, find = (
            body.base.model_dump(exclude_unset=True),
            partial(access.dataset_of_class, class_id),
        )
        plans = []
        for position, run in enumerate(asked):
            with located(f"runs.{position}" if body.runs else "base"):
                if run.seat_id not in seats:
                    raise Invalid(_("There is no such seat."), field="seat_id")
                with located("spec" if body.runs else ""):
                    plan = resolve(parse(RunRequest, merged(base, run.spec)), limits, find)
            plans.append((Owner(run.seat_id, class_id), plan))
        ids = store.submit.runs(plans, receipt(body)) if plans else []
        return Accepted(items=store.runs.with_places(store.runs.get(ids)))


@ns.route("/classes/<class_id>/join-code")
class JoinCode(Resource):
    @endpoint(Classroom, roles=STAFF)
    def post(self, class_id: str) -> Classroom:
        """Replace the join code. Pupils who have joined keep their seats."""
        access.visible_class(class_id)
        lab().store.classes.replace_code(class_id)
        return _with_seats(class_id)


@ns.route("/join")
class Join(Resource):
    @endpoint(Seat, status=201, roles=OWN_SECRET)
    def post(self) -> Seat:
        """Take a free seat.

        Send the class's join code as the bearer token. The reply holds the seat's own token.
        """
        return lab().store.classes.join(access.bearer())
