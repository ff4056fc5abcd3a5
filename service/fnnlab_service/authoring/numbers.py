"""The numbers in a step's results, each with the reading by which a question names it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from fnnlab_service.classroom import facts
from fnnlab_service.classroom.board import run_label
from fnnlab_service.classroom.lesson_file import Reading, Step
from fnnlab_service.classroom.measures import (
    OF_A_MODEL,
    OF_A_PART,
    OF_A_RUN,
    is_share,
    measure_name,
    share_text,
)
from fnnlab_service.classroom.variants import Variant, shown
from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.store.answers import Value
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.store import Store
from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.drafts import Number, NumberRow, NumbersRequest, NumberTable
from fnnlab_shared.specs.replies import RunState

MOST_CLASSES = 10
OF_SOFTMAX = ("probabilities", "cce.loss", "cce.gradient", "mse.loss", "mse.gradient")
YARDSTICKS = ("majority_accuracy", "baseline_accuracy", "linear_accuracy", "linear_r2", "rows")
OF_A_LAYER = ("z", "a", "signal")


def _number(value: Value | None, **reading: Any) -> Number | None:
    if value is None:
        return None
    path = reading["read"]
    rounded = [float(f"{each:.3g}") if abs(each) < 100 else round(each) for each in np.ravel(value)]
    text = shown(rounded if isinstance(value, list) else rounded[0])
    if is_share(path) and not isinstance(value, list):
        text = share_text(value)
    about: dict[str, Any] = {"name": measure_name(path), "percent": is_share(path)}
    return Number(**about, text=text, value=value, reading=reading)


def _table(title: str, columns: list[str], rows: list[tuple[str, list[Any]]]) -> NumberTable:
    filled = [NumberRow(name=name, numbers=numbers) for name, numbers in rows if any(numbers)]
    return NumberTable(title=title, columns=columns, rows=filled)


def _listed(title: str, numbers: list[Number | None]) -> NumberTable:
    return _table(title, [""], [(each.name, [each]) for each in numbers if each])


def _left_out(run: RunState, *, for_a_goal: bool) -> set[str]:
    """What pupils cannot read off the page, or cannot change."""
    assert run.summary is not None
    parts, is_network = list(run.summary.parts), run.spec.model.kind == "network"
    keys = {"loss"} | (
        set() if run.data.classes and run.spec.loss and is_network else {"cce", "mse"}
    )
    paths = {f"{part}.{key}" for part in parts for key in keys}
    paths |= {f"{part}.{key}" for part in parts[: None if for_a_goal else -1] for key in YARDSTICKS}
    paths |= set() if is_network else OF_A_RUN.keys() - {"best_accuracy"}
    return paths | (set() if for_a_goal else {"best_accuracy", "nonzero_weights"})


def _of_facts(
    found: dict[str, Any], classes: list[str], left_out: set[str], **about: Any
) -> Iterator[NumberTable]:
    def at(path: str) -> Number | None:
        with suppress(Invalid):
            value = None if path in left_out else facts.dig(found, path)
            return _number(value, **about, read=path)
        return None

    parts = {part: name for part, name in part_names().items() if found.get(part)}
    rows = [(measure_name(key), [at(f"{part}.{key}") for part in parts]) for key in OF_A_PART]
    yield _table(_("Results"), list(parts.values()), rows)
    yield _listed(_("The whole run"), [at(key) for key in OF_A_RUN | OF_A_MODEL])
    part, places = list(parts)[-1], range(len(classes))
    if 0 < len(classes) <= MOST_CLASSES:
        rows = [
            (
                name,
                [*(at(f"{part}.confusion.{row}.{n}") for n in places), at(f"{part}.recall.{row}")],
            )
            for row, name in enumerate(classes)
        ]
        rows.append((_("Precision"), [*(at(f"{part}.precision.{n}") for n in places), None]))
        title = _("True class ↓, predicted class → ({part})", part=parts[part])
        yield _table(title, [*classes, _("Recall")], rows)


def of_runs(
    store: Store, variant: Variant, experiment: str, runs: list[StoredRun], asked: NumbersRequest
) -> Iterator[NumberTable]:
    vary = variant.lesson.experiments[experiment].vary
    labels = [run_label(path, value) for path, values in vary.items() for value in values]
    for side, run in enumerate(runs):
        if run.state.status != "finished":
            raise Conflict(_("With these settings the run does not finish. Try it in the lab."))
        about: dict[str, Any] = {"experiment": experiment} | ({"run": side} if vary else {})
        left_out = _left_out(run.state, for_a_goal=asked.example is not None)
        tables = list(_of_facts(facts.run_facts(run), run.state.data.classes, left_out, **about))
        if row := asked.row:
            readings: list[Any] = [about | {"row": row, "read": read} for read in facts.OF_A_ROW]
            found = [
                _number(facts.stored_value(store, run, variant, Reading(**r)), **r)
                for r in readings
            ]
            tables.insert(0, _listed(_("Row {row}", row=row), found))
        for table in tables:
            table.title = " · ".join([*labels[side : side + 1], table.title])
            yield table


def by_hand(variant: Variant, experiment: str, example: dict[str, Any]) -> Iterator[NumberTable]:
    request = variant.request(experiment, None, example)
    model = FittedModel.untrained(request, variant.limits, variant.find)
    found = {"train": model.training_scores(variant.limits)} | facts.size_of(model.spec)
    return _of_facts(found, [], set(), experiment=experiment)


def without_a_run(variant: Variant, step: Step) -> Iterator[NumberTable]:
    def read(**reading: Any) -> Number | None:
        with suppress(Invalid):
            return _number(facts.fixed_reading(variant, Reading(**reading)), **reading)
        return None

    if step.view == "softmax":
        asked = {"logits": step.start.get("logits"), "target": step.start.get("target", 0)}
        yield _listed("Softmax", [read(softmax=asked, read=path) for path in OF_SOFTMAX])
    for name in variant.lesson.traces:
        paths = [f"layers.{layer}.{key}" for layer in range(3) for key in OF_A_LAYER]
        numbers = [read(trace=name, read=path) for path in (*paths, "loss", "loss_after")]
        yield _listed(_("One step of training"), numbers)
