"""Who is calling, and what they may see. What belongs to someone else does not exist for them."""

from typing import TypeVar

from flask import Response, g, request

from fnnlab_service.http.lab import lab
from fnnlab_service.http.rationing import ration
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.store.runs import StoredProjection, StoredRun, StoredStudy
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.datasets.catalogue import Dataset, built_in
from fnnlab_shared.errors import Forbidden, NotFound, Unauthorized
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.people import Caller, Classroom, Seat

ADMIN = frozenset({"admin"})
KEYHOLDERS = ADMIN | {"teacher", "integration"}
STAFF = KEYHOLDERS | {"instructor"}  # an LTI course's teachers, who have that one class
SEAT = frozenset({"seat"})
EVERYONE = STAFF | SEAT
OWN_SECRET = frozenset[str]()  # the bearer is a join code or a ticket, which the method checks
TAKE_NO_TOKEN = ("/api/v1/join", "/api/v1/session")

Owned = TypeVar("Owned", StoredRun, StoredStudy, StoredProjection)


def authenticate() -> None:
    """Before routing decides anything, so that not even a 404 is given without a token."""
    if request.path.startswith("/api/") and request.path not in TAKE_NO_TOKEN:
        caller()


def tell_of_pause(response: Response) -> Response:
    """So that every view of the page can say why nothing is trained."""
    if "caller" in g and g.caller.paused:
        response.headers["X-Class-Paused"] = "true"
    return response


def bearer() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized("Send a token as `Authorization: Bearer <token>`.")
    return token.strip()


def caller() -> Caller:
    if "caller" not in g:
        found = lab().store.keys.identify(bearer())
        if found is None:
            raise Unauthorized(_("This token is not valid. It may have been replaced or revoked."))
        g.caller = found
    known: Caller = g.caller
    return known


def require(roles: frozenset[str]) -> None:
    if roles and caller().role not in roles:
        raise Forbidden(f"This is for {' or '.join(sorted(roles))} tokens only.")


def as_owner() -> Owner:
    return Owner(caller().id, caller().class_id)


def teaches(class_id: str | None) -> bool:
    who = caller()
    if who.role == "admin":
        return True
    return class_id is not None and who.id in lab().store.classes.teachers_of(class_id)


def may_manage(owner: Owner) -> bool:
    return owner.id == caller().id or teaches(owner.class_id)


def usable_dataset(name: str) -> Dataset | None:
    ration(caller().id)  # whatever asks for a dataset goes on to load its table
    if dataset := built_in(name):
        return dataset
    for upload in lab().store.datasets.get([name]):
        shared = caller().class_id in upload.classes or any(map(teaches, upload.classes))
        if shared or may_manage(upload.owner) or any(map(_may_begin, lab().classwork.using(name))):
            return upload.dataset
    return None


def dataset_of_class(class_id: str, name: str) -> Dataset | None:
    """What every seat of the class may use."""
    assigned = [each.class_id for each in lab().classwork.using(name)]
    uploads = lab().store.datasets.get([name])
    shared = (each.dataset for each in uploads if class_id in (*each.classes, *assigned))
    return built_in(name) or next(shared, None)


def reaches(assignment: StoredAssignment) -> bool:
    if caller().role == "seat":
        return lab().classwork.is_given_to(caller(), assignment)
    return teaches(assignment.class_id)


def _may_begin(assignment: StoredAssignment) -> bool:
    is_early = caller().role == "seat" and not lab().classwork.has_opened(assignment)
    return reaches(assignment) and not is_early


def visible_assignment(assignment_id: str) -> StoredAssignment:
    for found in filter(reaches, lab().store.assignments.get([assignment_id])):
        return found
    raise NotFound(_("There is no such assignment."))


def require_right_to_delete(owner: Owner | None = None) -> None:
    """An LMS calls its assistants and non-editing teachers instructors too."""
    if caller().role == "instructor" and not (owner and owner.id == caller().id):
        raise Forbidden(
            _(
                "A sign-in from an LMS cannot delete pupils' work. Archive an assignment, give the "
                "class an expiry date, or ask fnnlab's admin."
            )
        )


def visible_run(run_id: str) -> StoredRun:
    return _visible(lab().store.runs.get([run_id]))


def visible_study(study_id: str) -> StoredStudy:
    return _visible(lab().store.runs.studies([study_id]))


def visible_projection(projection_id: str) -> StoredProjection:
    return _visible(lab().store.runs.projections([projection_id]))


def visible_class(class_id: str) -> Classroom:
    for found in lab().store.classes.get([class_id]):
        if found.teacher == caller().id or teaches(class_id):
            return found
    raise NotFound(_("There is no such class."))


def visible_seat(seat_id: str) -> Seat:
    for found in lab().store.classes.seats([seat_id]):
        if found.id == caller().id or teaches(found.class_id):
            return found
    raise NotFound(_("There is no such seat."))


def _visible(found: list[Owned]) -> Owned:
    for item in found:
        if may_manage(item.owner):
            return item
    raise NotFound(_("There is no such run, study or projection."))
