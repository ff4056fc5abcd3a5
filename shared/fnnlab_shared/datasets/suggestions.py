"""Sensible choices for a table that suggests none: target, features, task and training."""

import re
from typing import Any

import numpy as np

from fnnlab_shared.datasets.table import Column, Table

FEW_VALUES = 20
LARGEST_FULL_BATCH = 2000
IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?(id|nr|lfd)\.?|index|number|nummer)|.*[a-z]I[dD]")
# These also name measurements (body mass index, NO), so their values have to count the rows.
COUNTER_NAME = re.compile(
    r"(.*[ _.-])?(no|number|index)\.?|.*nummer|#|column 1|row|zeile|obs|case|fall|"
    r"person|proband|teilnehmer|schüler|student|subject|patient|probe|sample",
    re.IGNORECASE,
)


def task_of(target: Column) -> str:
    """Text is classes, and so are a few whole numbers that repeat."""
    values, counts = target.tally
    whole_and_few = not (values % 1).any() and len(values) <= min(
        FEW_VALUES, max(2, counts.sum() / 2)
    )
    return "classification" if target.labels or whole_and_few else "regression"


def is_informative(column: Column) -> bool:
    """Not constant, mostly there, and not a name, date or number that just identifies a row."""
    values, counts = column.tally
    if len(values) < 2 or counts.sum() < 0.6 * len(column.values):
        return False
    if column.labels:
        # In a tiny table few labels can repeat, so one that does is enough.
        most = max(2, counts.sum() / 2, min(counts.sum() - 1, 5))
        return bool(len(values) <= min(FEW_VALUES, most))
    return not _counts_rows(column)


def _counts_rows(column: Column) -> bool:
    values = column.tally[0]
    if IDENTIFIER_NAME.fullmatch(column.name):
        return not (values % 1).any() and len(values) > len(column.values) / 10
    if COUNTER_NAME.fullmatch(column.name):
        return bool(np.mean(np.diff(column.values.astype(float)) == 1) >= 0.8)
    return False


def default_target(table: Table) -> Column:
    return next(filter(is_informative, reversed(table.columns)), table.columns[-1])


def default_features(table: Table, target: Column) -> list[str]:
    others = [column for column in table.columns if column is not target]
    numbers = [column for column in others if not column.labels and len(column.tally[0]) > 1]
    return [column.name for column in list(filter(is_informative, others)) or numbers]


def general_settings(rows: int) -> dict[str, Any]:
    """A few seconds of training at most, with a part held out if the table can spare one."""
    training: dict[str, Any] = {"epochs": 300}
    if rows > LARGEST_FULL_BATCH:
        training = {"epochs": min(100, max(10, 2_000_000 // rows)), "batch_size": 128}
    return {"split": {"test": 0.2 if rows >= 30 else 0}, "training": training}


def for_autoencoder(rows: int, features: int) -> dict[str, Any]:
    """A bottleneck of two units, which can be drawn."""
    around = min(max(features, 8), 64)
    epochs = min(max(150_000 // rows, 10), 300)
    return {
        "architecture": {"hidden": [around, 2, around], "activation": "tanh"},
        "training": {
            "epochs": epochs,
            "learning_rate": 0.002 if features > 16 else 0.01,
            "batch_size": 32 if rows < 20_000 else 256,
        },
    }
