"""Right values. They are read from the explorer or from a stored run, or follow by a formula."""

from typing import Any

import numpy as np

from fnnlab_service.classroom.bandit_facts import OF_A_GAME, policy_facts
from fnnlab_service.classroom.lesson_file import Goal, Reading, Source
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.inspection.explorer import explore
from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.inspection.tracing import trace
from fnnlab_service.store.answers import Value
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.store import Store
from fnnlab_service.studies.explanations import explanation
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.expressions import Expression
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.explanations import Focus
from fnnlab_shared.specs.networks import TraceRequest
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.softmax import SoftmaxRequest

OF_A_ROW = ("outputs", "logits", "loss")


class Explained(Focus):
    epoch: int | None = None  # or else the last


def dig(facts: Any, path: str) -> Value | None:
    """The number or vector at a dotted path. None if the path is right, but has no value.

    The facts may be flat, as a check keeps them.
    """
    for key in [path] if path in facts else path.split("."):
        if facts is None:
            break
        known = [str(at) for at in range(len(facts))] if isinstance(facts, list) else facts
        if not isinstance(known, list | dict) or key not in known:
            choices = list(known) if isinstance(known, list | dict) else None
            raise Invalid(
                _("There is no value {name!r}.", name=path), field="read", choices=choices
            )
        facts = facts[int(key) if isinstance(facts, list) else key]
    numbers = facts if isinstance(facts, list) else [facts]
    if facts is not None and not all(isinstance(each, int | float) for each in numbers):
        raise Invalid(_("There is no value {name!r}.", name=path), field="read")
    found: Value | None = facts
    return found


def size_of(spec: RunSpec) -> dict[str, int]:
    return {"units": sum(spec.architecture.hidden), "layers": len(spec.architecture.hidden)}


def run_facts(run: StoredRun) -> dict[str, Any]:
    summary = run.state.summary
    return (summary.model_dump() if summary else {}) | size_of(run.state.spec)


def fixed_value(variant: Variant, source: Source) -> Value | None:
    """A value that needs no run, or None."""
    read = {name: fixed_reading(variant, each) for name, each in source.readings.items()}
    return combined(variant, source, read)


def combined(variant: Variant, source: Source, read: dict[str, Any]) -> Value | None:
    """From the values of its readings."""
    if source.formula is None or None in read.values():
        return read.get("")
    values = variant.values | read
    try:
        result = np.asarray(Expression(source.formula, values)(values))
    except ValueError:  # vectors of different lengths
        result = np.asarray(np.nan)
    if not np.all(np.abs(result) <= 1e15):
        raise Invalid(_("The formula has no value for these numbers. Does it divide by 0?"))
    # 0.1 · 30 is a whole number, whatever floats make of it.
    tidy = [float(f"{each:.14g}") for each in result.ravel()]
    return tidy if result.ndim else tidy[0]


def fixed_reading(variant: Variant, source: Reading) -> Value | None:
    if source.softmax is not None:
        asked = parse(SoftmaxRequest, variant.data(source.softmax))
        return dig(explore(asked.logits, asked.target).model_dump(), source.read)
    if source.bandit is not None:
        return dig(policy_facts(variant, source.bandit), source.read)
    if source.game:  # only its path is known beforehand
        if not variant.game:
            raise Invalid(_("No step of this lesson has a game."), field="game")
        return dig(dict.fromkeys(OF_A_GAME), source.read)
    if source.trace is not None:
        if source.trace not in (traces := variant.lesson.traces):
            detail = _("There is no experiment {name!r}.", name=source.trace)
            raise Invalid(detail, field="trace", choices=list(traces))
        step = parse(TraceRequest, variant.data(traces[source.trace]))
        examples = FittedModel.untrained(step.network, variant.limits, variant.find).examples
        return dig(trace(examples, step.row), source.read)
    return (
        None
        if source.constant is None
        else dig({"constant": variant.data(source.constant)}, "constant")
    )


def hand_facts(variant: Variant, goal: Goal, layers: Any) -> dict[str, Any]:
    """A network set by hand, with all else as the experiment locks it."""
    changes: dict[str, Any] = {"initial_weights": layers}
    if "architecture.hidden" in variant.lesson.experiments[goal.experiment].free:
        changes["architecture.hidden"] = [len(layer["bias"]) for layer in layers[:-1]]
    model = FittedModel.untrained(
        variant.request(goal.experiment, None, changes), variant.limits, variant.find
    )
    return {"train": model.training_scores(variant.limits)} | size_of(model.spec)


def shortfalls(goal: Goal, facts: dict[str, Any]) -> list[tuple[str, Value | None]]:
    """Each fact that is not within its bounds, with its value."""
    missed = []
    for path, bound in goal.reach.items():
        value = dig(facts, path)
        low = -np.inf if bound.at_least is None else bound.at_least
        high = np.inf if bound.at_most is None else bound.at_most
        if value is None or not all(low <= each <= high for each in np.ravel(value)):
            missed.append((path, value))
    return missed


def stored_value(store: Store, run: StoredRun, variant: Variant, source: Reading) -> Value | None:
    if source.explain is not None:
        reader, asked = RunReader(store, run), parse(Explained, variant.data(source.explain))
        epoch = run.state.epoch if asked.epoch is None else asked.epoch
        if epoch not in reader.own_frames():
            return None
        model = reader.model(epoch, reader.stored("weights", epoch))
        return dig(explanation(model, asked).values, source.read)
    if source.row is None:
        return dig(run_facts(run), source.read)
    model = RunReader(store, run).last_model()
    row = model.about_rows(np.flatnonzero(model.chosen.source_rows + 1 == source.row))
    facts = {name: row[name].tolist() for name in OF_A_ROW}
    return dig({name: each[0] if each else None for name, each in facts.items()}, source.read)


def no_run_yet() -> Conflict:
    return Conflict(
        _("Run this step's experiment first, to its end, with the settings that it gives you.")
    )
