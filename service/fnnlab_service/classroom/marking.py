"""Holding an answer against the right value."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from fnnlab_service.classroom import facts
from fnnlab_service.classroom.evidence import Evidence, Expected, OwnRuns
from fnnlab_service.classroom.lesson_file import Goal, Question
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.answers import Check, Value
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.tokens import hashed
from fnnlab_service.tables.typed_numbers import read_number, read_vector
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _, later

ROUNDING = 1e-9  # so that an answer at the very edge of the tolerance is within it


def check(question: Question, answer: Any, evidence: Evidence) -> Check:
    if question.kind == "text":
        raise Invalid(_("Your teacher marks this answer. It is saved as you type."), field="answer")
    if question.goal and evidence.variant.lesson.is_by_hand(question):
        return _by_hand(question.goal, answer, evidence.variant)
    if question.goal:
        return _goal(question, question.goal, answer, evidence)
    return (
        _choice(question, answer, evidence.variant)
        if question.options
        else number(question, answer, evidence.expected(question), evidence.variant)
    )


def rule(question: Question) -> str:
    if not question.is_multiple:
        return ""
    return _(
        "Tick all that are right. You get the share of the right options that you tick, less the "
        "share of the wrong ones, and never less than 0. Your best check counts."
    )


def solves_both(question: Question, one: Variant, other: Variant) -> bool:
    """Whether the solution of one variant may also be that of the other.

    Runs from two seeds often have the same accuracy, so only a fixed value is known to differ.
    """
    if (source := question.value) and not question.needs:
        with suppress(Invalid):
            known, right = (np.asarray(facts.fixed_value(v, source), float) for v in (one, other))
            return bool(np.all(np.abs(known - right) <= 2 * _tolerance(question, right) + ROUNDING))
    return True


def _gist(*meaning: object) -> str:
    return hashed(repr(meaning))[:12]


def ticked(question: Question, answer: Any, variant: Variant) -> list[int]:
    """The chosen options, by their positions in the file."""
    order, places = variant.order(question), answer if isinstance(answer, list) else [answer]
    is_valid = all(type(at) is int and 0 <= at < len(order) for at in places)
    if not (is_valid and places and (question.is_multiple or len(places) == 1)):
        raise Invalid(_("Choose one of the options."), field="answer")
    return sorted({order[at] for at in places})


def _choice(question: Question, answer: Any, variant: Variant) -> Check:
    chosen, options = ticked(question, answer, variant), question.options
    right, wrong = (
        sum(each.right for each in options),
        [at for at in chosen if not options[at].right],
    )
    share = max((len(chosen) - len(wrong)) / right - len(wrong) / (len(options) - right), 0)
    if not question.is_multiple:  # any of several right options will do
        share = float(not wrong)
    return Check(
        answer=answer, share=share, gist=_gist(chosen), lesson_hint=next(iter(wrong), None)
    )


def number(question: Question, answer: Any, found: Expected, variant: Variant) -> Check:
    expected, typed = found.value, str(answer)
    if isinstance(expected, list):
        given: Value = read_vector(typed, len(expected), percent=question.percent)
    else:
        given = read_number(typed, near=expected, percent=question.percent)
        if question.percent and abs(given) <= 1 and "%" not in typed:  # 0,8 may be 0.8%
            given = min(given, given / 100, key=lambda each: abs(each - expected))

    right = np.asarray(expected, float)
    allowed = _tolerance(question, right) + found.slack * (question.tolerance is None)

    def is_near(value: Any, tolerance: Any) -> bool:
        return bool(np.all(np.abs(np.subtract(given, value)) <= tolerance + ROUNDING))

    def is_near_multiple(value: Any) -> bool:
        """A factor magnifies the rounding errors too."""
        factor = max(1, np.abs(value).max() / (np.abs(right).max() or 1))
        return is_near(value, np.maximum(allowed * factor, _tolerance(question, np.asarray(value))))

    def outcome(share: float, **hint: Any) -> Check:
        gist = _gist(given, expected)
        basis: dict[str, Any] = {"expected": expected, "slack": found.slack, "runs": found.runs}
        return Check(answer=answer, share=share, gist=gist, **basis, **hint)

    if is_near(right, allowed):
        return outcome(1)
    roundings = (right.round(places) for places in (2, 3))
    if given not in (0, 1) and any(is_near(rounded, 0) for rounded in roundings):
        return outcome(0, typical=later("Nearly. Give more decimal places."))
    for at, mistake in enumerate(question.mistakes):
        if (
            is_near_multiple(right * mistake.times)
            if mistake.times is not None
            else is_near(mistake.equals, allowed)
        ):
            return outcome(0, lesson_hint=at)
    for value, hint in _typical_mistakes(question, right, variant):
        if is_near_multiple(value):
            return outcome(0, typical=hint)
    return outcome(0)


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
    if source.read == "mse.loss":
        yield 2 * right / classes, averaged
    if source.read == "cce.loss":
        yield right / math.log(10), later("That is the logarithm to base 10. Use ln.")
        yield right / math.log(2), later("That is the logarithm to base 2. Use ln.")
    if source.read.endswith(".loss"):
        yield right / classes, averaged
    if source.read.startswith(("cce", "mse")):
        yield -right, later("Check the sign.")
    if source.read.startswith("probabilities."):
        yield 1, later("Softmax never gives exactly 1: every other class keeps a share above 0.")


def _by_hand(goal: Goal, layers: Any, variant: Variant) -> Check:
    if not (isinstance(layers, list) and layers and isinstance(layers[0], dict)):
        raise Invalid(_("Send the weights of your network."), field="answer")
    return against(goal, facts.hand_facts(variant, goal, layers), answer=layers, gist=_gist(layers))


def _goal(question: Question, goal: Goal, run_id: Any, evidence: Evidence) -> Check:
    """Of that run. Without one, of any that reaches the goal, or else of the newest."""

    def judge(run: StoredRun) -> Check:
        settings = evidence.variant.free_settings(goal.experiment, run.state.spec)
        about = {"answer": run.state.id, "gist": _gist(settings), "settings": settings}
        return against(goal, facts.run_facts(run), **about)

    [need] = question.needs
    if run_id is not None and isinstance(evidence, OwnRuns):
        evidence = OwnRuns(evidence.store, evidence.variant, evidence.owner, [run_id])
        if next((run.state.id for run in evidence.candidates(need)), None) != run_id:
            raise Conflict(_("This is not a run of yours with the settings that the step gives."))
    checks = list(map(judge, evidence.finished(need)))
    return max(checks, key=lambda each: each.share)


def against(goal: Goal, found: dict[str, Any], **about: Any) -> Check:
    missed = facts.shortfalls(goal, found)
    results = {path: facts.dig(found, path) for path in goal.reach}
    return Check(share=float(not missed), missed=missed, results=results, **about)
