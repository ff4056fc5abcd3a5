"""Running every seat's variant beforehand, to find any that cannot be answered."""

from collections.abc import Iterator
from contextlib import suppress

from fnnlab_service.classroom import marking
from fnnlab_service.classroom.classwork import Classwork, SeatWork
from fnnlab_service.classroom.facts import Evidence
from fnnlab_service.classroom.lesson_file import Question
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lessons import Rehearsal, RehearsalProblem
from fnnlab_shared.specs.resolve import Plan
from fnnlab_shared.store.assignments import StoredAssignment
from fnnlab_shared.store.submissions import Owner


class Rehearser:
    """Its runs appear in no list. Pupils who later ask for the same get the results at once."""

    def __init__(self, classwork: Classwork, assignment: StoredAssignment) -> None:
        self.store, self.assignment = classwork.store, assignment
        self.seats = self.store.classes.seats_of(assignment.class_id)
        self.works = classwork.work(assignment, [seat.id for seat in self.seats])
        self.plans = {work.seat: {plan.key: plan for plan in _plans(work)} for work in self.works}
        self.runs = self.store.runs.hidden(assignment.id)

    def start(self, owner: Owner) -> None:
        wanted = {key: plan for plans in self.plans.values() for key, plan in plans.items()}
        for key, plan in wanted.items():
            if key not in self.runs or self.runs[key].state.status == "failed":
                self.store.submit.hidden(owner, self.assignment.id, key, plan)
        self.runs = self.store.runs.hidden(self.assignment.id)

    def evidence(self, work: SeatWork) -> Evidence:
        runs = [self.runs[key] for key in self.plans[work.seat] if key in self.runs]
        runs.reverse()  # as if the steps had been taken in order: newest first
        return Evidence(self.store, work.variant, lambda: runs)

    def report(self) -> Rehearsal:
        keys = {key for plans in self.plans.values() for key in plans}
        ended = sum(key in self.runs and self.runs[key].state.ended for key in keys)
        if ended < len(keys):
            running = any(not run.state.ended for run in self.runs.values())
            return Rehearsal(
                status="running" if running else "none",
                runs=len(keys),
                ended=ended,
                problems=[],
            )
        problems = [
            RehearsalProblem(
                seat_id=seat.id,
                pseudonym=seat.pseudonym,
                question=question.id,
                cause=cause,
                can_redraw=not work.answers.begun,
            )
            for seat, work in zip(self.seats, self.works, strict=True)
            for _step, question in work.lesson.questions.values()
            if (cause := _problem(question, self.evidence(work)))
        ]
        return Rehearsal(status="finished", runs=len(keys), ended=ended, problems=problems)


def _plans(work: SeatWork) -> Iterator[Plan]:
    variant = work.variant
    for _step, question in work.lesson.questions.values():
        with suppress(Invalid):  # the report names it as this question's problem
            if question.value and question.value.experiment:
                yield variant.plan(question.value.experiment, question.value.run)
            elif question.goal and not work.lesson.is_by_hand(question):
                yield variant.example(question.id)


def _problem(question: Question, evidence: Evidence) -> str | None:
    try:
        if question.value:
            evidence.value(question)
        elif question.goal:
            result = marking.check(question, question.goal.example.get("initial_weights"), evidence)
            if not result.correct:
                hint = marking.specific_hint(question, result, evidence.variant)
                return _("The lesson's own example misses the goal.") + " " + hint
    except Invalid as error:
        return error.detail
    except Conflict:
        return _("The run diverges or never gives this value, such as a first epoch at 100%.")
    return None
