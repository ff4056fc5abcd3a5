"""What a launch leads to: a course is a class, a learner a seat, and a link an assignment."""

from dataclasses import dataclass
from urllib.parse import quote

from fnnlab_service.classroom import library
from fnnlab_service.lab import lab
from fnnlab_service.lti.claims import SCORE, Launch, Named, course_role, malformed
from fnnlab_shared.errors import BadRequest, Forbidden, existing
from fnnlab_shared.i18n import _, language
from fnnlab_shared.specs.lessons import AssignmentChanges
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.specs.people import Classroom, Role
from fnnlab_shared.store.platforms import Course, ResourceLink

NO_LESSON = "-"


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
    role, store = role_of(launch), lab().store
    classroom = class_of(platform, launch, launch.course)
    assignment_id = _assignment(platform, launch, classroom, launch.link.id)
    if role == "learner":
        seat = existing(
            store.classes.add_seats(classroom.id, [launch.user], lab().settings.max_class_seats)
        )
        return Arrival(
            "seat", seat.id, f"/lessons?assignment={assignment_id}" if assignment_id else "/"
        )
    # Moodle's roster calls a non-editing teacher a learner, so it may have given them a seat.
    store.platforms.note_instructor(classroom.id, launch.user)
    if mistaken := store.classes.seat_with(classroom.id, launch.user):
        store.classes.delete_unused_seats(classroom.id, [mistaken])
    is_moodle = launch.product.product_family_code == "moodle"
    profile = f"{platform.issuer}/user/view.php?course={quote(launch.course.id)}&id="
    course = Course(
        roster_url=launch.roster.context_memberships_url, profile_url=profile if is_moodle else None
    )
    store.platforms.note_course(classroom.id, platform.id, course)
    where = f"assignment={assignment_id}" if assignment_id else f"class={classroom.id}"
    return Arrival("instructor", classroom.teacher, f"/classes?{where}")


def _assignment(
    platform: Platform, launch: Launch, classroom: Classroom, link_id: str
) -> str | None:
    store, lesson = lab().store, (launch.custom.lesson or "").strip().lower()
    if lesson == NO_LESSON:
        store.platforms.forget_link(classroom.id, link_id)
        return None
    if not lesson:  # a plain launch, or a platform that has lost the parameter
        known = store.platforms.assignment_of_link(classroom.id, link_id)
        return next((found.id for found in store.assignments.get([known or ""])), None)
    external_id = f"{lesson} {link_id}"
    assignment_id = store.assignments.find(classroom.id, external_id) or lab().classwork.assign(
        classroom.id, _source(platform, classroom, lesson), AssignmentChanges(), external_id
    )
    # With a second line item on the link, Moodle no longer names ours, so the known one is kept.
    grades, known_link = launch.grades, store.platforms.link(assignment_id)
    link = known_link or ResourceLink(
        id=link_id, item_url=None, items_url=None, language=language.get()
    )
    if SCORE in grades.scope:
        link.item_url = grades.lineitem or link.item_url
        link.items_url = grades.lineitems or link.items_url
    store.platforms.note_link(assignment_id, platform.id, link)
    return assignment_id


def _source(platform: Platform, classroom: Classroom, lesson: str) -> str:
    """A teacher's own lesson is linked as id@edition."""
    store = lab().store
    known = library.sources_of(store, classroom.teacher)
    edition = lesson.partition("@")[2]
    if (
        source := store.platforms.kept_lesson(platform.id, edition)
        if edition
        else known.get(lesson)
    ):
        return source
    detail = _("This link names the lesson {name!r}, which is not here.", name=lesson[:80])
    raise BadRequest(detail, choices=list(known))
