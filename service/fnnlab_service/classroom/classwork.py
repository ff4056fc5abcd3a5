"""Assignments in the store: giving one, who belongs to it, and changing it safely."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from fnnlab_service.classroom.lesson_file import Lesson, read_lesson
from fnnlab_service.classroom.scales import ready_scale
from fnnlab_service.classroom.seat_work import SeatWork, state_under
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.answers import Standing
from fnnlab_service.store.assignments import ResourceLink, StoredAssignment, Terms
from fnnlab_service.store.store import Store
from fnnlab_service.studies.texts import in_language
from fnnlab_shared.errors import Conflict, Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import Assignment, AssignmentChanges, Threshold
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.people import Caller, Classroom, Seat

LAST_SAVES = timedelta(seconds=1)  # one that was accepted just in time may still be on its way


class Classwork:
    """Keeps lessons and variants at hand. Only a correction changes them."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self.store, self.limits = store, limits
        self._lesson = lru_cache(maxsize=64)(self._read_lesson)
        self._variant = lru_cache(maxsize=1000)(self._new_variant)

    def lesson(self, assignment: StoredAssignment) -> Lesson:
        return self._lesson(assignment.id, assignment.terms.corrections)

    def _read_lesson(self, assignment_id: str, _corrections: int) -> Lesson:
        return read_lesson(self.store.assignments.source(assignment_id))

    def _new_variant(self, assignment_id: str, corrections: int, seed: str) -> Variant:
        lesson = self._lesson(assignment_id, corrections)
        return Variant(lesson, seed, self.limits, self.store.datasets.find)

    def tables_of(self, lesson: Lesson) -> list[str]:
        """The uploads that are shared with whoever is given it."""
        uploads = self.store.datasets.get(lesson.datasets)
        if any(upload.owner.class_id for upload in uploads):
            raise Invalid(_("A seat's upload cannot be shared."), field="lesson")
        return [upload.dataset.id for upload in uploads]

    def assign(
        self,
        class_id: str,
        source: str,
        terms: AssignmentChanges,
        external_id: str | None,
        link: ResourceLink | None = None,
    ) -> StoredAssignment:
        _check_times(terms)
        lesson = read_lesson(source)
        chosen = terms.model_dump(include={*AssignmentChanges.model_fields, "seed"})
        chosen["scale"], tables = _spelt_out(terms.scale), self.tables_of(lesson)
        return self.store.assignments.create(
            class_id, source, tables, external_id, link, lesson=lesson.id, **chosen
        )

    def change(self, assignment_id: str, **changes: Any) -> StoredAssignment:
        assignments = self.store.assignments
        while True:
            assignment = assignments.one(assignment_id)
            terms = assignment.terms.model_copy(update=changes)
            terms.scale = _spelt_out(terms.scale)
            terms.was_released |= terms.released
            _check_times(terms)
            terms.retired &= terms.archived
            if not terms.retired and self.is_replaced(assignment):
                detail = _("Its activity has a newer assignment, whose grades would be lost.")
                raise Conflict(detail)
            if assignments.set_terms(assignment, terms):
                return assignments.one(assignment_id)

    def is_replaced(self, assignment: StoredAssignment) -> bool:
        link = assignment.terms.retired and assignment.link
        return bool(link and self.of_link(assignment.class_id, link.id)[0].id != assignment.id)

    def of_link(self, class_id: str, link_id: str) -> list[StoredAssignment]:
        """All that an LMS's activity has led to, newest first."""
        every = self.store.assignments.of_class(class_id)
        return [each for each in every if each.link and each.link.id == link_id]

    def describe(self, assignment: StoredAssignment) -> Assignment:
        return describe(assignment, self.lesson(assignment))

    def is_given_to(self, seat: Caller | Seat, assignment: StoredAssignment) -> bool:
        """An LMS never says who may open an activity. Only a launch shows it."""
        only = seat.only_assignment if isinstance(seat, Caller) else None
        if seat.class_id != assignment.class_id or only not in (None, assignment.id):
            return False
        if assignment.terms.archived:
            return False
        own = self.store.assignments.answers(assignment.id, [seat.id])[0].standing
        if assignment.link:
            return own.launched
        return seat.year <= assignment.year and bool(own.due or not own.barred)

    def given_to(self, seat: Caller) -> list[StoredAssignment]:
        every = self.store.assignments.of_class(seat.class_id or "")
        current = (each for each in every if not each.link or each.link.active)
        return [each for each in current if self.is_given_to(seat, each)]

    def has_opened(self, assignment: StoredAssignment) -> bool:
        return state_under(assignment.terms, Standing()) != "upcoming"

    def using(self, dataset_id: str) -> list[StoredAssignment]:
        named = self.store.assignments.naming(dataset_id)
        return [each for each in named if dataset_id in self.lesson(each).datasets]

    def members(self, assignment: StoredAssignment) -> list[tuple[Seat, SeatWork]]:
        """The seats that have begun it, and those that are expected to."""
        seats = self.store.classes.seats_of(assignment.class_id)
        ids = [seat.id for seat in seats]
        other_groups = {
            seat
            for other in self.store.assignments.of_class(assignment.class_id)
            if assignment.link and other.link and other.terms.lesson == assignment.terms.lesson
            if other.id != assignment.id
            for seat, answers in zip(
                ids, self.store.assignments.answers(other.id, ids), strict=True
            )
            if answers.standing.launched
        }
        return [
            (seat, work)
            for seat, work in zip(seats, self.work(assignment, ids), strict=True)
            if work.answers.started
            or work.standing.launched
            or not (
                seat.left
                or seat.year > assignment.year
                or (work.standing.barred and assignment.link)
                or seat.id in other_groups
            )
        ]

    def last_year(self, classroom: Classroom) -> list[str]:
        """The assignments from before the course was reset, unless its pupils have come back."""
        if not any(seat.left and seat.year < classroom.year for seat in classroom.seats):
            return []
        every = self.store.assignments.of_class(classroom.id)
        return [a.id for a in every if a.year < classroom.year and not a.terms.retired]

    def work(self, assignment: StoredAssignment, seats: Sequence[str]) -> list[SeatWork]:
        """Whoever reads a seat's work after closing sees it with its last drafts checked."""
        return [
            self.edit(assignment, work.seat, lambda _work: None) if work.awaits_closing else work
            for work in self._read(assignment, seats)
        ]

    def edit(
        self, assignment: StoredAssignment, seat: str, action: Callable[[SeatWork], object]
    ) -> SeatWork:
        """Store what `action` changes. If somebody else was quicker, it is run again on theirs."""
        while True:
            [work] = self._read(assignment, [seat])
            work.check_at_closing()
            action(work)
            if self.store.assignments.save(assignment, seat, work.answers, regraded=work.regraded):
                return work
            assignment = self.store.assignments.one(assignment.id)

    def update_standing(self, assignment: StoredAssignment, seat: str, **facts: Any) -> None:
        self.edit(assignment, seat, lambda work: vars(work.standing).update(facts))

    def _read(self, assignment: StoredAssignment, seats: Sequence[str]) -> list[SeatWork]:
        terms = assignment.terms
        seeds = {seat: f"{terms.salt} {seat}" for seat in seats}
        if terms.seed is not None:
            numbers = {s.id: s.pseudonym.split()[-1] for s in self.store.classes.seats(seats)}
            seeds = {seat: f"{terms.seed} {numbers.get(seat, 0)}" for seat in seats}

        def variants_of(seat: str) -> Callable[[int], Variant]:
            edition = assignment.id, terms.corrections
            return lambda draw: self._variant(*edition, f"{seeds[seat]} {draw}")

        every = self.store.assignments.answers(assignment.id, seats)
        return [
            SeatWork(self.store, assignment, seat, answers, variants_of(seat))
            for seat, answers in zip(seats, every, strict=True)
        ]

    def close_due(self) -> None:
        """Upkeep, so that an LMS gets the final grades even if nobody looks."""
        assignments = self.store.assignments
        for closing in assignments.closings(datetime.now(UTC) - LAST_SAVES):
            try:
                assignment = assignments.one(closing.split()[0])
                works = self.work(assignment, self.store.classes.seat_ids(assignment.class_id))
                if any(work.awaits_closing for work in works):  # for a run to finish
                    continue
            except NotFound:  # a seat or the assignment has been deleted
                if assignments.get(closing.split()[:1]):
                    continue
            assignments.forget_closing(closing)


def describe(assignment: StoredAssignment, lesson: Lesson) -> Assignment:
    terms = assignment.terms
    return Assignment(
        id=assignment.id,
        class_id=assignment.class_id,
        external_id=assignment.external_id,
        title=terms.title or in_language(lesson.title),
        state=state_under(terms, Standing()),
        most_points=lesson.points,
        has_projector=bool(lesson.projector or lesson.game),
        **terms.model_dump(exclude={"salt", "seed", "title", "first_edition"}),
    )


def _spelt_out(scale: str | list[Threshold] | None) -> list[Threshold] | None:
    return ready_scale(scale).scale if isinstance(scale, str) else scale


def _check_times(terms: Terms | AssignmentChanges) -> None:
    if terms.opens and terms.due and terms.due <= terms.opens:
        raise Invalid(_("It must be due after it opens."), field="due")
