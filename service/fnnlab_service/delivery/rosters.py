"""Who is in a course, and whom each of its activities is for."""

from contextlib import suppress

from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.delivery.dispatcher import Refused
from fnnlab_service.delivery.lti_services import Services, with_query
from fnnlab_service.delivery.lti_terms import READ_ROSTER, Claim, course_role
from fnnlab_service.delivery.outgoing import Trouble
from fnnlab_service.store.outbox import DeliveryTry
from fnnlab_shared.errors import Invalid, existing
from fnnlab_shared.i18n import later
from fnnlab_shared.specs.lms import ExternalId, Platform


class Member(Claim):
    user_id: ExternalId
    roles: list[str]
    status: str = "Active"


class Roster(Claim):
    members: list[Member]


class Rosters:
    def __init__(self, classwork: Classwork, services: Services) -> None:
        self._classwork, self._store, self._services = classwork, classwork.store, services

    def fetch(self, delivery: DeliveryTry) -> None:
        platform = existing(self._store.platforms.get([delivery.target]))
        course = self._store.platforms.course(delivery.subject)
        url = existing(filter(None, [course.roster_url if course else None]))
        self.bring_seats_up_to_date(platform, delivery.subject, url)
        self._note_groups(platform, delivery.subject, url)

    def bring_seats_up_to_date(self, platform: Platform, class_id: str, url: str) -> None:
        """Each learner gets a seat, so that the board shows who has not started."""
        store, roles = self._store, self._roles(platform, url)
        for user in (user for user, role in roles.items() if role == "instructor"):
            store.platforms.note_instructor(class_id, user)
        learners = [user for user, role in roles.items() if role == "learner"]
        seats = store.classes.seats_of(class_id)
        used = {seat.external_id for seat in seats if seat.joined}  # whatever else they have been
        pupils = used | {*store.platforms.without_instructors(class_id, learners)}
        learners = [user for user in learners if user in pupils]
        listed = {None, *learners}
        # First, so that new seats belong to the new year if this shows that there is one.
        store.classes.note_leavers(class_id, [s.id for s in seats if s.external_id not in listed])
        most = self._classwork.limits.max_class_seats
        try:
            store.classes.add_seats(class_id, learners, most)
        except Invalid:
            raise Refused(later("A class can have at most {most:,} seats.", most=most)) from None

    def _note_groups(self, platform: Platform, class_id: str, url: str) -> None:
        """Asked about one activity, a platform may list only those whom it is open to."""
        classwork, seats = self._classwork, self._store.classes.seats_of(class_id)
        for assignment in self._store.assignments.of_class(class_id):
            if not (link := assignment.link) or not link.active or assignment.terms.archived:
                continue
            with suppress(Trouble):  # the activity is gone, or the platform does not tell
                admitted = self._roles(platform, with_query(url, rlid=link.id))
                works = classwork.work(assignment, [seat.id for seat in seats])
                for seat, work in zip(seats, works, strict=True):
                    if (barred := seat.external_id not in admitted) != work.standing.barred:
                        classwork.update_standing(assignment, seat.id, barred=barred)

    def _roles(self, platform: Platform, url: str) -> dict[str, str | None]:
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        return {
            member.user_id: course_role(member.roles)
            for page in self._services.pages(platform, READ_ROSTER, url, kind, Roster)
            for member in page.members
            if member.status == "Active"
        }
