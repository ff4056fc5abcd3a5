"""Which assignment an LMS's activity leads to.

Its scores all go to one column of the gradebook. So an assignment that has given grades stays the
activity's, whatever lesson that names later, until its pupils are gone or a new year retires it.
"""

from dataclasses import dataclass

from fnnlab_service.classroom import library
from fnnlab_service.delivery.lti_terms import SCORE
from fnnlab_service.http.lab import lab
from fnnlab_service.lti.claims import Launch, Named
from fnnlab_service.store.assignments import ResourceLink, StoredAssignment
from fnnlab_service.store.platforms import edition_of
from fnnlab_shared.errors import BadRequest, existing
from fnnlab_shared.i18n import _, language
from fnnlab_shared.specs.lessons import AssignmentChanges
from fnnlab_shared.specs.lms import Platform
from fnnlab_shared.specs.people import Classroom, Seat

NO_LESSON = "-"


@dataclass(frozen=True)
class Activity:
    platform: Platform
    launch: Launch
    classroom: Classroom
    link: Named

    @property
    def wanted(self) -> str:
        """A lesson's id, and for a teacher's own lesson "@" and its edition."""
        return (self.launch.custom.lesson or "").strip().lower()

    def assignment(self, seat: Seat | None = None) -> StoredAssignment | None:
        """For that seat, or else for a teacher or a newcomer."""
        every = lab().classwork.of_link(self.classroom.id, self.link.id)
        usable = self._of_the_right_year([a for a in every if not a.terms.retired], seat)
        chosen = self._choose(usable)
        if not chosen and self.wanted not in ("", NO_LESSON):
            # Launches at the same moment come to the same id, and so make only one.
            name = " ".join([self.wanted, self.link.id, *(each.id for each in every[:1])])
            chosen = lab().classwork.assign(
                self.classroom.id, self._source(), AssignmentChanges(), name, self._new_link()
            )
        for other in usable:
            if other is not chosen and other.link and other.link.active:
                self._store_link(other, other.link.model_copy(update={"active": False}))
        return chosen and self._bring_up_to_date(chosen)

    def _of_the_right_year(
        self, live: list[StoredAssignment], seat: Seat | None
    ) -> list[StoredAssignment]:
        """A pupil stays with the year that they have begun, and joins none before their own."""
        if seat:
            begun = [a for a in live if lab().classwork.work(a, [seat.id])[0].standing.launched]
            years = [each.year for each in begun] or [a.year for a in live if a.year >= seat.year]
        elif self.launch.is_learner:
            years = [existing(lab().store.classes.get([self.classroom.id])).year]
        else:
            years = [each.year for each in live]
        return [each for each in live if each.year == max(years, default=None)]

    def _choose(self, usable: list[StoredAssignment]) -> StoredAssignment | None:
        active = [each for each in usable if each.link and each.link.active]
        if self.wanted == NO_LESSON:
            return None
        if not self.wanted:  # a plain launch, or a platform that has lost the parameter
            return next(iter(active), None)
        lesson = self.wanted.partition("@")[0]
        for each in active or usable:
            if each.terms.lesson == lesson or _has_grades(each):
                return each
        return next((each for each in usable if each.terms.lesson == lesson), None)

    def _new_link(self) -> ResourceLink:
        return ResourceLink(id=self.link.id, language=language.get())

    def _bring_up_to_date(self, assignment: StoredAssignment) -> StoredAssignment:
        link, grades = (assignment.link or self._new_link()).model_copy(), self.launch.grades
        lesson, _at, edition = self.wanted.partition("@")
        own_edition = edition and (
            assignment.terms.first_edition
            or edition_of(lab().store.assignments.source(assignment.id))
        )
        is_as_named = lesson in ("", assignment.terms.lesson) and edition == own_edition
        link.active, link.wants = True, None if is_as_named else self.wanted[:80]
        link.is_canvas = self.launch.product_name == "canvas"
        if SCORE in grades.scope:
            # With a second line item on the link, Moodle no longer names ours, so it is kept.
            link.item_url = grades.lineitem or link.item_url
            link.items_url = grades.lineitems or link.items_url
        self._store_link(assignment, link)
        title = (self.link.title or "")[:100]
        if title and title != assignment.terms.title:
            return lab().classwork.change(assignment.id, title=title)
        return assignment

    def _store_link(self, assignment: StoredAssignment, link: ResourceLink) -> None:
        lab().store.assignments.set_link(assignment, self.platform.id, link)

    def _source(self) -> str:
        store, edition = lab().store, self.wanted.partition("@")[2]
        known = library.sources_of(store, self.classroom.teacher)
        kept = edition and store.platforms.kept_lesson(self.platform.id, edition)
        if source := kept or known.get(self.wanted):
            return source
        detail = _("This link names the lesson {name!r}, which is not here.", name=self.wanted[:80])
        raise BadRequest(detail, choices=list(known))


def _has_grades(assignment: StoredAssignment) -> bool:
    return any(work.answers.graded for _seat, work in lab().classwork.members(assignment))
