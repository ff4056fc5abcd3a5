"""Classes: making, changing, pausing and deleting them, and joining one."""

from datetime import UTC, datetime, timedelta
from functools import partial

from flask import Response, request
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import KEYHOLDERS, OWN_SECRET, STAFF
from fnnlab_service.api.endpoint import Lookup, endpoint
from fnnlab_service.api.following import idempotency_key
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.budget import check_generated
from fnnlab_shared.planning.resolve import resolve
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
    NewYearRequest,
    Seat,
)
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.specs.run import RunRequest, merged

ns = Namespace("classes")
LEAST_NOTICE = timedelta(days=14)  # or an expiry would be a way for any assistant to delete


def _with_seats(class_id: str) -> Classroom:
    classroom = lab().store.classes.with_usage(access.visible_class(class_id))
    classroom.seats = lab().store.classes.seats_of(class_id)
    classroom.last_year = lab().classwork.last_year(classroom)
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
        if is_new and (
            chosen := body.model_dump(include={"expires", "join_limit"}, exclude_none=True)
        ):
            classes.change(class_id, ClassChanges(**chosen))
        if is_new or isinstance(body.seats, list):
            seats = classes.add_seats(class_id, body.seats, most)
        else:
            seats = classes.seats_of(class_id)
        classroom = access.visible_class(class_id).model_copy(update={"seats": seats})
        return send_json(
            classes.with_usage(classroom), 201 if is_new else 200, f"/classes/{class_id}"
        )

    @endpoint(Page[Classroom], roles=STAFF)
    def get(self, query: Lookup) -> Page[Classroom]:
        """List your classes, newest first. The admin gets everybody's."""
        classes, maker = lab().store.classes, access.caller().id
        if query.external_id is None:
            return classes.page(maker, query.limit, query.cursor)
        found = classes.get([classes.find(maker, query.external_id) or ""])
        return Page[Classroom](
            items=list(map(classes.with_usage, found)), total=len(found), next=None
        )


@ns.route("/classes/<class_id>")
class OneClass(Resource):
    @endpoint(Classroom, roles=STAFF)
    def get(self, class_id: str) -> Classroom:
        """Get a class, with each seat's latest run."""
        return _with_seats(class_id)

    @endpoint(Classroom, roles=STAFF)
    def patch(self, class_id: str, body: ClassChanges) -> Classroom:
        """Rename, pause or resume a class, or set its join limit or when it expires.

        A paused class can still submit and read. Its runs wait until it is resumed.
        """
        known = access.visible_class(class_id).expires
        is_sudden = body.expires and body.expires < datetime.now(UTC) + LEAST_NOTICE
        if is_sudden and body.expires != known and access.caller().role == "instructor":
            detail = _(
                "From an LMS, this must be at least {days} days ahead.", days=LEAST_NOTICE.days
            )
            raise Invalid(detail, field="expires")
        lab().store.classes.change(class_id, body)
        return _with_seats(class_id)

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, class_id: str) -> None:
        """Delete a class, its seats and all their work for good."""
        access.visible_class(class_id)
        access.require_right_to_delete()
        lab().store.classes.delete(class_id)


@ns.route("/classes/<class_id>/new-year")
class NewYear(Resource):
    @endpoint(Classroom, roles=STAFF)
    def post(self, class_id: str, body: NewYearRequest) -> Classroom:
        """Archive last year's assignments. Their grades stay, and their activities start afresh."""
        chosen = _with_seats(class_id).last_year if body.assignments is None else body.assignments
        own = lab().store.connection.all_of("assignments", class_id)
        if not set(chosen) <= set(own):
            raise Invalid(_("There is no such assignment."), field="assignments")
        for assignment_id in chosen:
            lab().classwork.change(assignment_id, archived=True, retired=True)
        return _with_seats(class_id)


@ns.route("/classes/<class_id>/seats")
class ClassSeats(Resource):
    @endpoint(Page[Seat], roles=STAFF)
    def get(self, class_id: str, query: Lookup) -> Page[Seat]:
        """List a class's seats."""
        classes = lab().store.classes
        ids = classes.seat_ids(access.visible_class(class_id).id)
        if query.external_id is not None:
            ids = list(filter(None, [classes.seat_with(class_id, query.external_id)]))
        chosen, following = query.cut(ids)
        return Page[Seat](items=classes.seats(chosen), total=len(ids), next=following)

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
        seats = dict.fromkeys(store.classes.seat_ids(access.visible_class(class_id).id))
        asked = body.runs or [SeatRun(seat_id=seat) for seat in seats]
        at_most(max(limits.max_study_runs, len(seats)), len(asked), _("runs"), "runs")
        base, find = (
            body.base.model_dump(exclude_unset=True),
            partial(access.dataset_of_class, class_id),
        )
        requests, plans = [], []
        for position, run in enumerate(asked):
            with located(f"runs.{position}" if body.runs else "base"):
                if run.seat_id not in seats:
                    raise Invalid(_("There is no such seat."), field="seat_id")
                with located("spec" if body.runs else ""):
                    requests.append(parse(RunRequest, merged(base, run.spec)))
        check_generated(requests, limits, "runs")
        for position, (run, wanted) in enumerate(zip(asked, requests, strict=True)):
            with located(f"runs.{position}.spec" if body.runs else "base"):
                plans.append((Owner(run.seat_id, class_id), resolve(wanted, limits, find)))
        ids = store.submit.runs(plans, idempotency_key(body)) if plans else []
        return Accepted(items=store.runs.with_places(store.runs.get(ids)))

    @endpoint(None, status=204, roles=STAFF)
    def delete(self, class_id: str) -> None:
        """Delete the runs, studies and projections of all its seats for good.

        Seats, uploads, answers, marks and grades stay.
        """
        access.visible_class(class_id)
        access.require_right_to_delete()
        lab().store.classes.delete_runs(class_id)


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
    @endpoint(Seat, status=201, roles=OWN_SECRET, idempotent=True)
    def post(self) -> Seat:
        """Get a new seat.

        Send the class's join code as the bearer token. The reply holds the seat's own token.
        An `Idempotency-Key` must be random: for an hour, it gives the same token again.
        """
        retry = request.headers.get("Idempotency-Key", "")
        return lab().store.classes.join(access.bearer(), lab().settings.max_class_seats, retry)
