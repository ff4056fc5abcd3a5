"""An assignment, and what one seat has made of it."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

import numpy as np

from fnnlab_service.classroom import marking
from fnnlab_service.classroom.facts import Evidence
from fnnlab_service.classroom.lesson_file import Lesson, Question, Step, in_language, read_lesson
from fnnlab_service.classroom.marking import Check
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.variants import Variant, shown
from fnnlab_shared.errors import Conflict, Invalid, NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import (
    Assignment,
    AssignmentChanges,
    Experiment,
    LessonStep,
    QuestionState,
    Sheet,
)
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.store.assignments import Answers, StoredAssignment
from fnnlab_shared.store.store import Store


class Classwork:
    """Keeps lessons and variants at hand. Neither changes once an assignment has been given."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self.store, self.limits = store, limits
        self.lesson = lru_cache(maxsize=64)(self._lesson)
        self._variant = lru_cache(maxsize=1000)(self._new_variant)

    def _lesson(self, assignment_id: str) -> Lesson:
        return read_lesson(self.store.assignments.source(assignment_id))

    def _new_variant(self, assignment_id: str, seed: str) -> Variant:
        return Variant(self.lesson(assignment_id), seed, self.limits, self.store.datasets.find)

    def assign(
        self, class_id: str, source: str, terms: AssignmentChanges, external_id: str | None
    ) -> str:
        """Uploads that the lesson uses are shared with the class."""
        lesson = read_lesson(source)
        for upload in self.store.datasets.get(lesson.datasets):
            if upload.owner.class_id:
                raise Invalid(_("A seat's upload cannot be shared."), field="lesson")
            self.store.datasets.share(upload.dataset.id, list({*upload.classes, class_id}))
        chosen = terms.model_dump(include=set(AssignmentChanges.model_fields))
        return self.store.assignments.create(
            class_id, source, external_id, lesson=lesson.id, **chosen
        )

    def describe(self, assignment: StoredAssignment) -> Assignment:
        terms, lesson, now = assignment.terms, self.lesson(assignment.id), datetime.now(UTC)
        closed = terms.released or (terms.due and terms.due <= now)
        upcoming = terms.opens and now < terms.opens
        return Assignment(
            id=assignment.id,
            class_id=assignment.class_id,
            external_id=assignment.external_id,
            title=in_language(lesson.title),
            state="upcoming" if upcoming else "closed" if closed else "open",
            most_points=lesson.points,
            has_projector=bool(lesson.projector),
            **terms.model_dump(exclude={"salt"}),
        )

    def work(self, assignment: StoredAssignment, seats: list[str]) -> "list[SeatWork]":
        return [
            SeatWork(
                self,
                assignment,
                seat,
                answers,
                self._variant(assignment.id, f"{assignment.terms.salt} {seat} {answers.draw}"),
            )
            for seat, answers in zip(
                seats, self.store.assignments.answers(assignment.id, seats), strict=True
            )
        ]


class SeatWork:
    def __init__(
        self,
        classwork: Classwork,
        assignment: StoredAssignment,
        seat: str,
        answers: Answers,
        variant: Variant,
    ) -> None:
        self.classwork, self.assignment, self.seat = classwork, assignment, seat
        self.answers, self.variant, self.lesson = answers, variant, variant.lesson

    def evidence(self) -> Evidence:
        store = self.classwork.store
        runs = cache(lambda: store.runs.get(store.connection.all_of("runs", self.seat)[::-1]))
        return Evidence(store, self.variant, runs)

    def question(self, question_id: str) -> Question:
        if question_id not in self.lesson.questions:
            raise NotFound(_("There is no such question."), choices=list(self.lesson.questions))
        return self.lesson.questions[question_id][1]

    def latest_check(self, question: Question) -> Check | None:
        stored = self.answers.get(question.id, "check")
        return Check(**stored) if stored else None

    def attempts(self, question: Question) -> int:
        return int(self.answers.get(question.id, "attempts") or 0)

    def most_attempts(self, question: Question) -> int | None:
        """With as many tries as options, a choice could not be got wrong."""
        limit = self.assignment.terms.attempts
        return min(limit, len(question.options) // 2) if limit and question.options else limit

    def points_for(self, question: Question) -> float | None:
        if mark := self.answers.get(question.id, "mark"):
            return float(mark["points"])
        result = self.latest_check(question)
        return question.points * result.correct if result else None

    @property
    def points(self) -> float:
        return sum(self.points_for(question) or 0 for _, question in self.lesson.questions.values())

    def check(self, question: Question, answer: Any) -> None:
        """The same answer again, or one that cannot be read, costs no attempt."""
        earlier, limit = self.latest_check(question), self.most_attempts(question)
        used_up = limit and self.attempts(question) >= limit
        if earlier and (earlier.correct or (used_up and earlier.answer == answer)):
            return
        if used_up:
            raise Conflict(_("There are no attempts left for this question."))
        result = marking.check(question, answer, self.evidence())
        if not (earlier and (earlier.answer, earlier.expected) == (result.answer, result.expected)):
            store = self.classwork.store.assignments
            store.add_check(self.assignment.id, self.seat, question.id, self.answers, vars(result))

    def sheet(
        self, *, as_teacher: bool, solutions: bool, evidence: Evidence | None = None
    ) -> Sheet:
        about = self.classwork.describe(self.assignment)
        hidden = about.state == "upcoming" and not as_teacher
        key = (evidence or self.evidence()) if solutions else None
        questions = [] if hidden else self.lesson.questions.values()
        return Sheet(
            **vars(about),
            seat_id=self.seat or None,
            variant=self.answers.draw,
            step=min(self.answers.step or 0, len(self.lesson.steps) - 1),
            points=self.points,
            steps=[] if hidden else [self._step(step) for step in self.lesson.steps],
            questions=[self.state(question, key) for _, question in questions],
        )

    def _step(self, step: Step) -> LessonStep:
        variant, experiment = self.variant, None
        if step.experiment:
            with suppress(Invalid):  # its table is deleted; the answers must stay within reach
                experiment = self._experiment(step.experiment)
        return LessonStep(
            title=variant.text(step.title),
            text=rich(variant.text(step.text)),
            view=step.view if experiment or not step.experiment else None,
            experiment=experiment,
            start=variant.data(step.start),
        )

    def _experiment(self, name: str) -> Experiment:
        variant, preset = self.variant, self.lesson.experiments[name]
        # Defaults are spelt out so that they cannot follow a free setting. In a comparison they
        # do follow the varied one, as a learning rate follows its optimiser.
        complete = variant.spec(name, None).model_dump()
        spec = variant.data(preset.base) if preset.vary else complete
        return Experiment(
            spec=spec, vary=variant.data(preset.vary), free=preset.free, locked=preset.locked
        )

    def state(self, question: Question, key: Evidence | None = None) -> QuestionState:
        """The solution is included only if `key` is given."""
        variant, result = self.variant, self.latest_check(question)
        mark, hint = self.answers.get(question.id, "mark"), ""
        if result and not result.correct:
            hint = marking.specific_hint(question, result, variant)
            if not hint or result.missed:
                hint = f"{hint} {variant.text(question.hint)}".strip()
        return QuestionState(
            id=question.id,
            step=self.lesson.questions[question.id][0],
            kind=question.kind,
            prompt=rich(variant.text(question.prompt)),
            options=[
                rich(variant.text(question.options[at].text)) for at in variant.order(question)
            ],
            by_hand=self.lesson.is_by_hand(question),
            most_points=question.points,
            answer=self.answers.get(question.id, "draft"),
            checked=result.answer if result else None,
            attempts=self.attempts(question),
            most_attempts=self.most_attempts(question),
            correct=result.correct if result else None,
            points=self.points_for(question),
            marked=bool(mark),
            comment=mark["comment"] if mark else "",
            hint=rich(hint) if hint else None,
            solution=rich(self._solution(question, result, key)) if key else None,
        )

    def _solution(self, question: Question, result: Check | None, evidence: Evidence) -> str:
        answer: Any = result.expected if result else None
        if question.value and answer is None:
            with suppress(Conflict, Invalid):
                answer = evidence.value(question)
        if answer is not None and question.percent:
            answer = f"{shown(np.multiply(100, answer).round(1).tolist())} %"
        right = " / ".join(self.variant.text(each.text) for each in question.options if each.right)
        worked = in_language(question.solution)
        if question.value and "{{answer}}" not in worked:
            worked = "**{{answer}}**\n\n" + worked
        text = self.variant.text(worked, answer=_("(from the run)") if answer is None else answer)
        return f"{right}\n\n{text}".strip()
