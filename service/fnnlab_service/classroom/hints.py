"""Putting a check into words."""

import numpy as np

from fnnlab_service.classroom.lesson_file import Bound, Question
from fnnlab_service.classroom.measures import is_share, measure_name, share_text
from fnnlab_service.classroom.variants import Variant, shown
from fnnlab_service.store.answers import Check, Value
from fnnlab_service.studies.labels import value_text
from fnnlab_service.studies.settings import setting_name
from fnnlab_shared.i18n import _, recall


def hint_for(question: Question, result: Check, variant: Variant) -> str:
    if result.correct:
        return ""
    hint = specific_hint(question, result, variant)
    # A goal's own hint is about learning, and no help with a network that is merely too large.
    if hint and all(path in ("units", "layers") for path, _value in result.missed or ()):
        return hint
    return f"{hint} {variant.text(question.hint)}".strip()


def specific_hint(question: Question, result: Check, variant: Variant) -> str:
    """What is wrong with this very answer, if that is known."""
    if result.typical:
        return recall(result.typical)
    if result.missed and question.goal:
        reach = question.goal.reach
        return " ".join(_shortfall(path, value, reach[path]) for path, value in result.missed)
    if result.lesson_hint is None:
        return ""
    return variant.text((question.options or question.mistakes)[result.lesson_hint].hint)


def run_in_words(result: Check) -> str:
    settings = (f"{setting_name(path)} {value_text(v)}" for path, v in result.settings.items())
    outcome = "; ".join(_fact(*each) for each in result.results.items())
    return " → ".join(filter(None, ["; ".join(settings), outcome]))


def _shortfall(path: str, value: Value | None, bound: Bound) -> str:
    if bound.at_most is not None and value is not None and np.max(value) > bound.at_most:
        return _("Too high: {fact}.", fact=_fact(path, value))
    return _("Not reached yet: {fact}.", fact=_fact(path, value))


def _fact(path: str, value: Value | None) -> str:
    text = "–" if value is None else shown(value)
    if isinstance(value, float | int) and is_share(path):
        text = share_text(np.floor(1000 * value + 1e-9) / 1000)  # 94.99% is not 95%
    return f"{measure_name(path)} {text}"
