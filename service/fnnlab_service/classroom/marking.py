"""Holding an answer against the right value, and finding the hint that fits a wrong one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fnnlab_service.classroom import facts
from fnnlab_service.classroom.facts import Evidence
from fnnlab_service.classroom.lesson_file import Goal, Question
from fnnlab_service.classroom.typed_numbers import read_number, read_vector
from fnnlab_service.classroom.variants import Value, Variant, shown
from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later, recall

ROUNDING = 1e-9  # so that an answer at the very edge of the tolerance is within it


@dataclass(frozen=True)
class Check:
    """All that a mark rests on, so that it stands when the run is gone."""

    answer: Any
    correct: bool
    expected: Value | None = None
    typical: str | None = None  # a stored message, for a mistake that we know
    lesson_hint: int | None = None  # the position of one of the question's mistakes or options
    missed: list[tuple[str, Value | None]] | None = None


def check(question: Question, answer: Any, evidence: Evidence) -> Check:
    if question.goal:
        return _goal(question, question.goal, answer, evidence)
    if question.kind == "number":
        return _number(question, answer, evidence)
    if question.kind == "text":
        raise Invalid(_("Your teacher marks this answer. It is saved as you type."), field="answer")
    order = evidence.variant.order(question)
    if type(answer) is not int or not 0 <= answer < len(order):
        raise Invalid(_("Choose one of the options."), field="answer")
    return Check(answer, question.options[order[answer]].right, lesson_hint=order[answer])


def _number(question: Question, answer: Any, evidence: Evidence) -> Check:
    expected, typed = evidence.value(question), str(answer)
    if isinstance(expected, list):
        given: Value = read_vector(typed, len(expected), percent=question.percent)
    else:
        given = read_number(
            typed, whole=abs(expected) >= 1000 and not expected % 1, percent=question.percent
        )

    allowed = _tolerance(question, np.asarray(expected, float))

    def is_near(value: Any, tolerance: Any = allowed) -> bool:
        return bool(np.all(np.abs(np.subtract(given, value)) <= tolerance + ROUNDING))

    if is_near(expected):
        return Check(answer, True, expected)
    for at, mistake in enumerate(question.mistakes):
        if is_near(
            mistake.equals if mistake.times is None else np.multiply(expected, mistake.times)
        ):
            return Check(answer, False, expected, lesson_hint=at)
    for value, hint in _typical_mistakes(question, np.asarray(expected, float), evidence.variant):
        if is_near(value, allowed * max(1, np.abs(value).max() / (np.abs(expected).max() or 1))):
            return Check(answer, False, expected, typical=hint)
    return Check(answer, False, expected)


def _tolerance(question: Question, right: np.ndarray) -> Any:
    """Unless the lesson sets one, what the page shows is enough: three digits, or 0.1%."""
    if question.tolerance is not None:
        return question.tolerance
    return 0.001 if question.percent else np.where(right % 1, 0.005 * np.abs(right), 0)


def _typical_mistakes(
    question: Question, right: np.ndarray, variant: Variant
) -> Iterator[tuple[Any, str]]:
    source = question.value
    if source is None or source.softmax is None:
        return
    classes = len(variant.data(source.softmax)["logits"])
    averaged = later("Add over the classes. Do not divide by their number.")
    if source.read.startswith("mse"):
        yield 2 * right, later("The factor ½ is missing.")
        yield 2 * right / classes, averaged
    if source.read == "cce.loss":
        yield right / math.log(10), later("That is the logarithm to base 10. Use ln.")
        yield right / math.log(2), later("That is the logarithm to base 2. Use ln.")
    if source.read.startswith(("cce", "mse")):
        yield right / classes, averaged
        yield -right, later("Check the sign.")
    if source.read.startswith("probabilities."):
        yield 1, later("Softmax never gives exactly 1: every other class keeps a share above 0.")


def _goal(question: Question, goal: Goal, answer: Any, evidence: Evidence) -> Check:
    if evidence.variant.lesson.is_by_hand(question):
        if not (isinstance(answer, list) and answer):
            raise Invalid(_("Send the weights of your network."), field="answer")
        missed = facts.shortfalls(goal, facts.hand_facts(evidence.variant, goal, answer))
        return Check(answer, not missed, missed=missed)
    runs = [run for run in evidence.matching(goal.experiment, 0) if answer in (None, run.state.id)]
    if not runs:
        raise facts.no_run_yet()
    outcomes = [(run.state.id, facts.shortfalls(goal, facts.run_facts(run))) for run in runs]
    run_id, missed = next((each for each in outcomes if not each[1]), outcomes[0])
    return Check(run_id, not missed, missed=missed)


def specific_hint(question: Question, result: Check, variant: Variant) -> str:
    """What is wrong with this very answer, if that is known."""
    if result.typical:
        return recall(result.typical)
    if result.missed:
        return " ".join(describe_shortfall(*each) for each in result.missed)
    if result.lesson_hint is None:
        return ""
    return variant.text((question.options or question.mistakes)[result.lesson_hint].hint)


def describe_shortfall(path: str, value: Value | None) -> str:
    if isinstance(value, float | int) and path.endswith("accuracy"):
        return _(
            "Not yet: the accuracy is {share:.1%}.", share=min(value, 0.999) if value < 1 else 1
        )
    if path == "units":
        return _("The network has {count} hidden units.", count=value)
    if path == "nonzero_weights":
        return _("Not yet. Weights that are not 0: {count}.", count=value)
    text = "–" if value is None else shown(value)
    return _("Not yet: {name} is {value}.", name=_in_words(path), value=text)


def _in_words(path: str) -> str:
    part, _dot, score = path.partition(".")
    parts = part_names()
    return f"{'R²' if score == 'r2' else score.upper()} ({parts[part]})" if part in parts else path
