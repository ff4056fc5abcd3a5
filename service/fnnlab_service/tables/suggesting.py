"""What an upload suggests for a run, and notes on each choice that could surprise."""

from collections.abc import Iterator
from typing import Any

from fnnlab_service.tables.describing import describe
from fnnlab_service.tables.reading.reader import Reading
from fnnlab_shared.datasets import defaults, suggestions
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.i18n import filled_in, later
from fnnlab_shared.spans import quoted
from fnnlab_shared.specs.datasets import DatasetInfo, ReadingOptions
from fnnlab_shared.specs.limits import Limits

MOST_NOTES = 100
NOTES = {
    "identifier": later("Not suggested as features: {names}. They seem to identify rows."),
    "date": later("Not suggested as features: {names}. They seem to be dates."),
    "constant": later("Not suggested as features: {names}. They never vary."),
    "gaps": later("Not suggested as features: {names}. They are too often missing."),
    "copy": later("Not suggested as features: {names}. They are the target in other words."),
    "too_many": later("Not suggested as features: {names}. They have too many categories."),
}


def described(reading: Reading, options: ReadingOptions, limits: Limits) -> DatasetInfo:
    """With no id or title yet, and its notes in stored form."""
    table, notes = reading.table, reading.notes[:MOST_NOTES]
    if (more := len(reading.notes) - MOST_NOTES) > 0:
        notes.append(later("There are {count:,} more notes.", count=more))
    facts: dict[str, Any] = {"id": "", "title": "", "read": reading.how, **describe(table)}
    if options.purpose == "prediction":
        return DatasetInfo(**facts, notes=notes, suggested={})

    left_out = table.several(options.leave_out, "leave_out")
    wanted = table.several(options.features, "features")
    free = [column for column in table.columns if column not in (*left_out, *wanted)]
    if options.target:
        target = table.column(options.target, "target")
    else:
        target = suggestions.default_target(free or table.columns)
    task = suggestions.likely_task(target)
    reasons = _reasons([c for c in free if c is not target], target, task, limits)
    usable = [c.name for c in table.columns if c.name not in reasons and c not in left_out]
    features = [c for c in suggestions.features_for(table, usable, target) if c not in left_out]
    for column in features:
        reasons.pop(column.name, None)

    suggested = _suggested(features, target, task)
    for about in facts["columns"]:
        about.reason = reasons.get(about.name)
    notes += _notes(table, features, target, suggested)
    for reason, note in NOTES.items():
        if names := [name for name, why in reasons.items() if why == reason]:
            notes.append(filled_in(note, names=quoted(names)))
    return DatasetInfo(**facts, notes=notes, suggested=suggested)


def _reasons(columns: list[Column], target: Column, task: str, limits: Limits) -> dict[str, Any]:
    """Why some of the columns are not to be features."""
    reasons = {column.name: flaw for column in columns if (flaw := suggestions.flaw(column))}
    sound = [column for column in columns if column.name not in reasons]
    kept = defaults.without_copies(sound, target, task)
    reasons |= {column.name: "copy" for column in sound if column not in kept}
    most_inputs = min(limits.max_columns, limits.max_input_values // len(target.values))
    kept.sort(key=lambda column: len(column.labels or ()))
    while defaults.count_inputs(kept) > most_inputs and kept[-1].labels:
        reasons[kept.pop().name] = "too_many"
    return reasons


def _suggested(features: list[Column], target: Column, task: str) -> dict[str, Any]:
    return {
        "features": [column.name for column in features] or None,
        "target": target.name,
        "task": task,
        **defaults.for_upload(features, target, task),
    }


def _notes(
    table: Table, features: list[Column], target: Column, suggested: dict[str, Any]
) -> Iterator[str]:
    values = target.tally[0]
    may_be_either = not target.labels and not (values % 1).any() and len(values) > 3
    if may_be_either and suggested["task"] == "classification":
        yield later(
            "The target {name!r} is taken as {count} classes. If its numbers are amounts, set the "
            "task to regression.",
            name=target.name,
            count=len(values),
        )
    elif may_be_either and len(values) <= suggestions.FEW_VALUES:
        yield later(
            "The target {name!r} is taken as an amount. If its {count} numbers stand for classes, "
            "set the task to classification.",
            name=target.name,
            count=len(values),
        )
    if suggested["missing"] == "fill":
        yield later(
            "Only {complete:,} of {rows:,} rows are complete, so a run fills the gaps in {names} "
            "with typical values of its training rows.",
            complete=defaults.complete_count(features, target),
            rows=len(table),
            names=quoted(c.name for c in features if c.tally[1].sum() < len(table)),
        )
