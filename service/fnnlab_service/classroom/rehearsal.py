"""Running every seat's variant beforehand, to find any that cannot be answered."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fnnlab_service.classroom import hints, marking
from fnnlab_service.classroom.evidence import Evidence
from fnnlab_service.classroom.lesson_file import Need, Question
from fnnlab_service.classroom.rich_text import rich
from fnnlab_service.classroom.seat_work import SeatWork
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.store import Store
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.resolve import Plan
from fnnlab_shared.specs.lessons import Rehearsal, RehearsalProblem
from fnnlab_shared.specs.people import Seat
from fnnlab_shared.specs.run import RunSpec


def _settings(spec: RunSpec) -> str:
    return spec.model_dump_json(exclude={"heatmaps"})


def _plan(variant: Variant, need: Need) -> Plan:
    """The preset that a value is read from, or the lesson's own way to a goal."""
    return variant.example(need.goal) if need.goal else variant.plan(need.experiment, need.side)


@dataclass(frozen=True)
class Rehearsed(Evidence):
    runs: Mapping[str, StoredRun]  # by their settings

    def candidates(self, need: Need) -> Iterator[StoredRun]:
        if run := self.runs.get(_settings(_plan(self.variant, need).spec)):
            yield run


class Rehearser:
    """Its runs appear in no list. Pupils who later ask for the same get the results at once.

    They are found by their settings, so those of an earlier engine still fill the keys.
    """

    def __init__(self, store: Store, parent: str) -> None:
        """`parent` is the id of an assignment or a draft, with which its runs go."""
        self.store, self.parent = store, parent

    @cached_property
    def _named(self) -> dict[str, StoredRun]:
        """By the key that their plan had when they were made."""
        return self.store.runs.hidden(self.parent)

    @cached_property
    def _runs(self) -> dict[str, StoredRun]:
        return {_settings(run.state.spec): run for run in self._named.values()}

    def evidence(self, variant: Variant) -> Evidence:
        return Rehearsed(self.store, variant, self._runs)

    def start(self, owner: Owner, plans: Mapping[str, Plan]) -> None:
        for key, plan in plans.items():
            if key not in self._named or self._named[key].state.status == "failed":
                outdated = self._runs.get(_settings(plan.spec))
                self.store.submit.hidden(owner, self.parent, key, plan)
                if outdated:
                    self.store.runs.delete("run", outdated.state.id)

    def progress(self, plans: Mapping[str, Plan]) -> Rehearsal:
        runs = {key: self._runs.get(_settings(plan.spec)) for key, plan in plans.items()}
        ended = sum(bool(run and run.state.ended) for run in runs.values())
        running = any(run and not run.state.ended for run in runs.values())
        return Rehearsal(
            status="finished" if ended == len(plans) else "running" if running else "none",
            runs=len(plans),
            ended=ended,
            outdated=any(run and key not in self._named for key, run in runs.items()),
            problems=[],
        )

    def report(self, members: Sequence[tuple[Seat, SeatWork]], sample: SeatWork) -> Rehearsal:
        """`sample` is the variant that a teacher reads. Only its values are wanted."""
        state = self.progress(plans_of([sample, *(work for _seat, work in members)]))
        if state.status == "finished":
            state.problems = [
                RehearsalProblem(
                    seat_id=seat.id,
                    pseudonym=seat.pseudonym,
                    question=question.id,
                    prompt=rich(work.variant_of(question).text(question.prompt)),
                    cause=cause,
                    can_redraw=work.can_redraw,
                )
                for seat, work in members
                for question in work.questions
                if (cause := problem_with(question, self.evidence(work.variant_of(question))))
            ]
        return state


def plans_for(needs: Iterable[tuple[Variant, Need]]) -> dict[str, Plan]:
    plans = {}
    for variant, need in needs:
        if need.goal and variant.lesson.is_by_hand(variant.lesson.questions[need.goal][1]):
            continue
        with suppress(Invalid):  # the report names it as this question's problem
            plan = _plan(variant, need)
            plans[plan.key] = plan
    return plans


def plans_of(works: Sequence[SeatWork]) -> dict[str, Plan]:
    asked = ((work.variant_of(each), each) for work in works for each in work.questions)
    return plans_for((variant, need) for variant, question in asked for need in question.needs)


def problem_with(question: Question, evidence: Evidence) -> str | None:
    if question.value and any(each.game for each in question.value.readings.values()):
        return None  # only the pupil can play it
    try:
        if question.value:
            evidence.expected(question)
        elif question.goal:
            result = marking.check(question, question.goal.example.get("initial_weights"), evidence)
            if not result.correct:
                hint = hints.specific_hint(question, result, evidence.variant)
                return _("The lesson's own example misses the goal.") + " " + hint
    except Invalid as error:
        return error.detail
    except Conflict:
        return _("The run diverges or never gives this value, such as a first epoch at 100%.")
    return None
