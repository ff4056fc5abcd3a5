"""Mending the lesson of an assignment that has been given, and judging its answers again.

Every attempt that is remembered is judged as if the lesson had always been so, on the run that the
pupil had then. A teacher's own mark keeps its share of the question's points.
"""

from contextlib import suppress
from functools import cache

from fnnlab_service.classroom import marking, sheets
from fnnlab_service.classroom.checking import Problems, placed_questions
from fnnlab_service.classroom.classwork import Classwork
from fnnlab_service.classroom.evidence import Expected, OwnRuns
from fnnlab_service.classroom.lesson_file import Lesson, Question, read_lesson
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.classroom.variants import Find, Variant
from fnnlab_service.store.answers import Answers, Check
from fnnlab_service.store.assignments import StoredAssignment
from fnnlab_service.store.platforms import edition_of
from fnnlab_service.store.tokens import hashed
from fnnlab_service.studies.texts import in_language
from fnnlab_shared import lesson_text
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.drafts import ChangedMark, ChangedSeat, Correction
from fnnlab_shared.specs.people import Seat


def add_what_must_stay(old: Lesson, new: Lesson, find: Find, faults: Problems) -> None:
    """What pupils' answers rest on. An experiment whose table has gone can be given another."""
    stays = _("Pupils have begun, and their answers rest on this, so it cannot change.")
    for name, variable in old.variables.items():
        if new.variables.get(name) != variable:
            faults.add(f"variables.{name}", stays)
    for name, was in old.experiments.items():
        now = new.experiments.get(name)
        if now and not all(map(find, lesson_text.files_named({name: was.model_dump()})[0])):
            continue
        if not now or (now.spec, now.vary) != (was.spec, was.vary) or set(was.free) - {*now.free}:
            faults.add(f"experiments.{name}", stays)
    games = ([step.start for step in each.steps if step.view == "game"] for each in (old, new))
    if next(games) != next(games) or any(new.traces.get(n) != t for n, t in old.traces.items()):
        faults.add("steps", stays)
    for place, question in placed_questions(new):
        before = old.questions.get(question.id, (0, question))[1]
        texts, earlier = ([option.text for option in each.options] for each in (question, before))
        is_reordered = any(t != e and t in earlier for t, e in zip(texts, earlier, strict=False))
        if is_reordered or _form(question, new) != _form(
            before, new if before is question else old
        ):
            faults.add(place, stays)
    for _step, question in (old.questions[each] for each in old.questions.keys() - new.questions):
        detail = _(
            "Pupils have begun, so the question “{prompt}” has to stay. Give it 0 points instead.",
            prompt=in_language(question.prompt)[:60],
        )
        faults.add("steps", detail)


def _form(question: Question, lesson: Lesson) -> object:
    return question.kind, len(question.options), question.is_multiple, lesson.is_by_hand(question)


def _key(question: Question) -> object:
    """All that decides a mark or its hint."""
    numbers = question.value, question.tolerance, question.percent, question.mistakes
    goal = question.goal and (question.goal.experiment, question.goal.reach)
    return numbers, goal, [option.right for option in question.options]


class Corrector:
    """Works out what would change. Only `apply` writes."""

    def __init__(
        self, classwork: Classwork, assignment: StoredAssignment, source: str, *, keep_points: bool
    ) -> None:
        self.classwork, self.assignment, self.source = classwork, assignment, source
        self.keep_points, store = keep_points, classwork.store
        self.old, self.new = classwork.lesson(assignment), read_lesson(source)
        seats = store.classes.seats_of(assignment.class_id)
        works = classwork.work(assignment, [seat.id for seat in seats])
        if any(work.answers.started for work in works):
            add_what_must_stay(self.old, self.new, store.datasets.find, faults := Problems())
            for fault in faults.values():
                raise Invalid(fault.detail, field=fault.field)
        self.works = {work.seat: self._under_the_new_lesson(work) for work in works}
        changes = (self._correct(*member) for member in zip(seats, works, strict=True))
        self.changes = list(filter(None, changes))

    def preview(self, *, updates_lesson: bool) -> Correction:
        outcome = [
            (seat.seat_id, [(mark.question, mark.before, mark.after) for mark in seat.marks])
            for seat in self.changes
        ]
        return Correction(
            token=hashed(repr((self.source, outcome)))[:20],
            most_points=[self.old.points, self.new.points],
            seats=self.changes,
            updates_lesson=updates_lesson,
        )

    def apply(self) -> bool:
        """False, with nothing written, if somebody has answered or marked meanwhile."""
        assignments, terms = self.classwork.store.assignments, self.assignment.terms.model_copy()
        terms.corrections += 1
        terms.first_edition = terms.first_edition or edition_of(
            assignments.source(self.assignment.id)
        )
        changed = {seat.seat_id for seat in self.changes}
        regraded = [
            seat
            for seat, work in self.works.items()
            if work.answers.graded and (seat in changed or self.old.points != self.new.points)
        ]
        answers = {seat: work.answers for seat, work in self.works.items()}
        tables = self.classwork.tables_of(self.new)
        return assignments.correct(self.assignment, terms, self.source, tables, answers, regraded)

    def _under_the_new_lesson(self, work: SeatWork) -> SeatWork:
        @cache
        def variants(draw: int) -> Variant:
            old = work.variants(draw)
            return Variant(self.new, old.seed, old.limits, old.find)

        answers = Answers(dict(work.answers.stored))
        if work.standing.step:
            answers.standing.step = min(work.standing.step, len(self.new.steps) - 1)
        return SeatWork(work.store, self.assignment, work.seat, answers, variants)

    def _correct(self, seat: Seat, before: SeatWork) -> ChangedSeat | None:
        after, marks = self.works[seat.id], []
        for was in (each for each in before.questions if before.answers[each.id].graded):
            now, answer = after.question(was.id), after.answers[was.id]
            if (mark := answer.mark) and was.points != now.points:
                mark.share = mark.share or mark.points / (was.points or 1)
                mark.points = round(mark.share * now.points, 6)
            kept = _key(was) != _key(now) and not self._judge_again(after, was, now)
            answer.version += answer != before.answers[was.id]
            points = before.points_for(was), after.points_for(now)
            if points[0] != points[1] or (kept and not answer.mark):
                marks.append(
                    ChangedMark(
                        question=now.id,
                        prompt=rich(after.variant_of(now).text(now.prompt)),
                        answer=sheets.given(after, now),
                        before=points[0],
                        after=points[1],
                        kept=kept,
                    )
                )
        if not marks and before.grade == after.grade:
            return None
        return ChangedSeat(
            seat_id=seat.id,
            pseudonym=seat.pseudonym,
            points=[before.points, after.points],
            grade=[before.grade, after.grade],
            marks=marks,
        )

    def _judge_again(self, work: SeatWork, was: Question, now: Question) -> bool:
        """False if an attempt that may matter can no longer be judged. That keeps its points."""
        answer = work.answers[now.id]
        if not answer.check:
            return True
        old, new, is_whole = [*answer.earlier, answer.check], [], True
        for check in old:
            again = _judged(work, was, now, check)
            is_whole &= again is not None
            if again is None or (self.keep_points and again.share < check.share):
                # Its hint may be gone, or have moved.
                missed = [
                    each for each in check.missed or () if now.goal and each[0] in now.goal.reach
                ]
                again = check.model_copy(update={"lesson_hint": None, "missed": missed})
            answer.tried = [again.gist if gist == check.gist else gist for gist in answer.tried]
            new.append(again.model_copy(update={"at_closing": check.at_closing}))
        is_forgotten = answer.best_share > max(check.share for check in old)
        answer.best_share = max(answer.best_share * is_forgotten, *(check.share for check in new))
        new.sort(key=lambda check: check.correct)  # a right one ends the question
        *answer.earlier, answer.check = new
        answer.unchecked &= not new[-1].correct
        return new[-1].correct or (is_whole and not is_forgotten)


def _judged(work: SeatWork, was: Question, now: Question, check: Check) -> Check | None:
    variant = work.variant_of(now)
    seen = check.runs or work.answers[now.id].runs
    with suppress(Conflict, Invalid):
        if now.value == was.value and check.expected is not None:
            expected = Expected(check.expected, check.slack, check.runs)
            return marking.number(now, check.answer, expected, variant)
        if now.goal and now.needs == was.needs and now.goal.reach.keys() <= check.results.keys():
            about = check.model_dump(include={"answer", "gist", "settings"})
            return marking.against(now.goal, check.results, **about)
        # A later run must not stand in for the one that the pupil read.
        if not (now.value and now.needs) or len(work.store.runs.get(seen)) == len(seen):
            return marking.check(now, check.answer, OwnRuns(work.store, variant, work.seat, seen))
    return None
