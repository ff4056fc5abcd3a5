"""Checking a lesson by rehearsing it: can each question be answered, and is each goal a task?"""

from collections.abc import Iterator
from contextlib import suppress

from fnnlab_service.classroom import checking, facts, hints, marking
from fnnlab_service.classroom.checking import Problems, placed_questions
from fnnlab_service.classroom.evidence import Evidence
from fnnlab_service.classroom.lesson_file import Lesson, Need, Question
from fnnlab_service.classroom.rehearsal import Rehearser, plans_for, problem_with
from fnnlab_service.classroom.variants import Find, Variant, answer_text, shown
from fnnlab_service.store.drafts import PICTURE_NAME
from fnnlab_service.store.store import Store
from fnnlab_service.store.submissions import Owner
from fnnlab_shared import lesson_text
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.drafts import DraftCheck
from fnnlab_shared.specs.limits import Limits, at_most

SEATS = 3
FORMULA_DRAWS = 200  # fewer in a long lesson, since the editor asks after every change
MOST_PICTURES = 40


def seat_variant(lesson: Lesson, seat: int, limits: Limits, find: Find) -> Variant:
    """That of the seat with this number, in an assignment with the seed 0."""
    return Variant(lesson, f"0 {seat} 0", limits, find)


def add_gaps(lesson: Lesson, store: Store, faults: Problems, *, is_a_file: bool) -> None:
    """What is still left open. A file is free to leave a text empty."""
    data, pictures = lesson.model_dump(exclude_unset=True), set()
    needed = {"title", *(f"steps.{at}.title" for at in range(len(lesson.steps)))}
    for place, question in placed_questions(lesson):
        needed |= {f"{place}.prompt"}
        needed |= {f"{place}.options.{at}.text" for at in range(len(question.options))}
        for path, bound in question.goal.reach.items() if question.goal else ():
            if bound.at_least is None and bound.at_most is None:
                faults.add(
                    f"{place}.goal.reach.{path}", _("This is still missing."), blocks=not is_a_file
                )
    for place, text in lesson_text.walk(data):
        if not isinstance(text, str):
            continue
        if not text.strip() and needed & {place, place.rpartition(".")[0]}:
            faults.add(place, _("This is still missing."), blocks=not is_a_file)
        for name in (found["name"] for found in lesson_text.PICTURE.finditer(text)):
            pictures.add(name)
            if "://" in name:
                faults.add(place, _("A picture on another server is not shown."), blocks=False)
            elif not (PICTURE_NAME.fullmatch(name) and store.pictures.has(name)):
                faults.add(place, _("The picture {name!r} is not there.", name=name))
    with faults.at(""):
        at_most(MOST_PICTURES, len(pictures), _("pictures"), "steps")


class Trial:
    """Of the first seats, and of the lowest and the highest values that can be drawn."""

    def __init__(self, lesson: Lesson, rehearser: Rehearser, limits: Limits, find: Find) -> None:
        self.lesson, self.rehearser = lesson, rehearser
        self.variants = [seat_variant(lesson, n + 1, limits, find) for n in range(SEATS + 2)]
        for name, variable in lesson.variables.items():
            self.variants[-2].values[name], self.variants[-1].values[name] = variable.ends
        needs = [need for _place, each in placed_questions(lesson) for need in each.needs]
        by_hand = {q.id for _place, q in placed_questions(lesson) if lesson.is_by_hand(q)}
        needs += [Need(need.experiment) for need in needs if need.goal not in (None, *by_hand)]
        self.plans = plans_for((variant, need) for variant in self.variants for need in set(needs))

    def start(self, owner: Owner) -> None:
        self.rehearser.start(owner, self.plans)

    def report(self, *, rehearsed: bool) -> DraftCheck:
        progress, problems = self.rehearser.progress(self.plans), Problems()
        self._add_what_needs_no_run(problems)
        if progress.status == "finished":
            self._add_what_the_runs_show(problems)
        for problem in problems.values():
            problem.blocks = False
        return DraftCheck(
            status="running" if rehearsed and progress.status != "finished" else "finished",
            runs=progress.runs,
            ended=progress.ended,
            questions=len(self.lesson.questions),
            points=self.lesson.points,
            problems=list(problems.values()),
            answers=dict(self._answers()),
        )

    def _answers(self) -> Iterator[tuple[str, str]]:
        evidence = self.rehearser.evidence(self.variants[0])
        for _place, question in placed_questions(self.lesson):
            with suppress(Conflict, Invalid):
                if question.value:
                    yield question.id, answer_text(question, evidence.expected(question).value)

    def _add_what_needs_no_run(self, problems: Problems) -> None:
        lesson, first = self.lesson, self.variants[0]
        for variant in self.variants:
            checking.check_variant(variant, found := Problems())
            for field, fault in found.items():
                problems.add(field, f"{fault.detail} {_for_values(variant)}", fault.choices)
        for at, step in enumerate(lesson.steps):
            with problems.at(f"steps.{at}.start"):
                checking.check_start(first, step)
        shown_by_steps = {step.experiment for step in lesson.steps if step.view}
        draws = min(FORMULA_DRAWS, 10 * FORMULA_DRAWS // (len(lesson.questions) or 1))
        others = [Variant(lesson, str(n), first.limits, first.find) for n in range(draws)]
        for place, question in placed_questions(lesson):
            if any(need.experiment not in shown_by_steps for need in question.needs):
                problems.add(place, _("No step lets pupils run the experiment that this is about."))
            source = question.value
            for variant in others if source and source.formula and not source.using else ():
                if cause := problem_with(question, self.rehearser.evidence(variant)):
                    problems.add(f"{place}.value.formula", f"{cause} {_for_values(variant)}")
                    break

    def _add_what_the_runs_show(self, problems: Problems) -> None:
        evidence = [self.rehearser.evidence(variant) for variant in self.variants]
        for place, question in placed_questions(self.lesson):
            tests = {"goal.example" if question.goal else "value": problem_with, "goal": _is_a_gift}
            for key, test in tests.items():
                if causes := [cause for each in evidence if (cause := test(question, each))]:
                    counts = {"count": len(causes), "all": len(evidence)}
                    some = _("This is so in {count} of the {all} variants tried.", **counts)
                    detail = causes[0] if len(causes) == len(evidence) else f"{causes[0]} {some}"
                    problems.add(f"{place}.{key}", detail)


def _is_a_gift(question: Question, evidence: Evidence) -> str | None:
    if not (goal := question.goal):
        return None
    variant = evidence.variant
    with suppress(Conflict, Invalid):  # a preset that diverges is far from any goal
        if variant.lesson.is_by_hand(question):
            step = variant.lesson.steps[variant.lesson.questions[question.id][0]]
            result = marking.check(question, variant.data(step.start).get("layers"), evidence)
        else:
            run = next(evidence.finished(Need(goal.experiment)))
            result = marking.against(goal, facts.run_facts(run), answer=None)
        if result.correct:
            outcome = hints.run_in_words(result)
            return _("The goal is met before a pupil changes anything: {facts}.", facts=outcome)
    return None


def _for_values(variant: Variant) -> str:
    values = "; ".join(f"{name} = {shown(value)}" for name, value in variant.values.items())
    return f"({values})" if values else ""
