"""Who a launch is: a course is a class, a learner a seat, and its teachers share an identity."""

from dataclasses import dataclass
from urllib.parse import quote

from fnnlab_service.delivery.lti_terms import course_role
from fnnlab_service.delivery.outgoing import Trouble
from fnnlab_service.http.lab import lab
from fnnlab_service.lti.activities import Activity
from fnnlab_service.lti.claims import Launch, Named, malformed
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.store.platforms import Course
from fnnlab_shared.errors import Forbidden, existing
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.specs.people import Classroom, Role


@dataclass(frozen=True)
class Arrival:
    role: Role
    holder_id: str
    view: str  # the page's address for where the visitor lands


def role_of(launch: Launch) -> str:
    if role := course_role(launch.roles):
        return role
    raise Forbidden(_("You are neither a teacher nor a pupil in this course. Ask to be enrolled."))


def class_of(platform: Platform, launch: Launch, course: Named) -> Classroom:
    classes = lab().store.classes
    name = (course.title or course.label or course.id)[:100]
    # A course's id is unique only within its deployment.
    external_id = f"{quote(launch.deployment, safe='')}/{course.id}"
    class_id, _is_new = classes.create(platform.id, name, external_id, by_platform=True)
    return existing(classes.get([class_id]))


def arrive(platform: Platform, launch: Launch) -> Arrival:
    if not (launch.user and launch.course and launch.link):
        raise malformed(
            "sub" if not launch.user else "resource_link" if launch.course else "context"
        )
    role = role_of(launch)
    classroom = class_of(platform, launch, launch.course)
    activity = Activity(platform, launch, classroom, launch.link)
    if role == "learner":
        return _pupil(activity, launch.user)
    return _teacher(activity, launch.user, launch.course)


def _teacher(activity: Activity, user: str, course: Named) -> Arrival:
    store, platform, classroom = lab().store, activity.platform, activity.classroom
    assignment = activity.assignment()
    # Moodle's roster calls a non-editing teacher a learner, so it may have given them a seat.
    store.platforms.note_instructor(classroom.id, user)
    if mistaken := store.classes.seat_with(classroom.id, user):
        store.classes.delete_seat_if_unused(classroom.id, mistaken)
    profile = f"{platform.issuer}/user/view.php?course={quote(course.id)}&id="
    facts = Course(
        roster_url=activity.launch.roster.context_memberships_url,
        profile_url=profile if activity.launch.product_name == "moodle" else None,
    )
    store.platforms.note_course(classroom.id, platform.id, facts)
    where = f"assignment={assignment.id}" if assignment else f"class={classroom.id}"
    return Arrival("instructor", classroom.teacher, f"/classes?{where}")


def _pupil(activity: Activity, user: str) -> Arrival:
    store, class_id = lab().store, activity.classroom.id
    is_vouched_for = _has_roster(activity, user)
    known = store.classes.seats([store.classes.seat_with(class_id, user) or ""])
    is_pupil = any(seat.joined and not seat.left for seat in known)
    if not (is_pupil or store.platforms.without_instructors(class_id, [user])):  # a switched role
        assignment, seat = activity.assignment(), store.classes.add_preview(class_id, user)
    else:
        assignment = activity.assignment(*known)
        if assignment and not is_vouched_for:
            _keep_strangers_from_solutions(assignment, known[0].id if known else "")
        seat = existing(store.classes.add_seats(class_id, [user], lab().settings.max_class_seats))
    if not assignment:
        return Arrival("seat", seat.id, "/")
    if assignment.terms.archived:
        raise Forbidden(_("Your teacher has archived this activity."))
    lab().classwork.update_standing(assignment, seat.id, launched=True)
    return Arrival("seat", seat.id, f"/lessons?assignment={assignment.id}")


def _has_roster(activity: Activity, user: str) -> bool:
    """A newcomer may be the first of a new school year, which only the roster shows."""
    store, class_id = lab().store, activity.classroom.id
    url = activity.launch.roster.context_memberships_url
    if url and not store.classes.seat_with(class_id, user):
        try:
            lab().rosters.bring_seats_up_to_date(activity.platform, class_id, url)
        except Trouble:
            return False
    return bool(url)


def _keep_strangers_from_solutions(assignment: StoredAssignment, seat_id: str) -> None:
    if not assignment.terms.was_released:
        return
    works = {seat.id: work.standing for seat, work in lab().classwork.members(assignment)}
    launched = {seat for seat, own in works.items() if own.launched or own.due}
    if launched and seat_id not in launched:
        raise Forbidden(
            _(
                "This activity has closed. If a new school year has begun, ask your teacher to "
                "open the activity and choose “New school year”."
            )
        )
