"""Settings for a table that brings none. benchmarks/defaults.py shows how good they are."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from fnnlab_shared.datasets.association import is_copy, telling_pair
from fnnlab_shared.datasets.table import Column
from fnnlab_shared.datasets.unlabelled import complete_rows

FEWEST_TO_SPLIT = 30
MOST_DROPPED = 0.03  # of the rows
MOST_ROWS_SEEN = 2_000_000  # rows times epochs
LARGEST_BATCH, LARGEST_FULL_BATCH = 256, 2000


def for_upload(features: Sequence[Column], target: Column, task: str) -> dict[str, Any]:
    """All that follows from the chosen columns."""
    rows = int(target.tally[1].sum())
    settings: dict[str, Any] = {
        "missing": "fill"
        if complete_count(features, target) < rows * (1 - MOST_DROPPED)
        else "drop",
        "split": {"test": 0.2 if rows >= FEWEST_TO_SPLIT else 0},
    }
    if task == "autoencoder" or not rows:
        return settings
    if len(features) > 2:
        settings["heatmaps"] = {"axes": _axes(tuple(features), target, task)}
    classes = len(target.tally[0]) if task == "classification" else 0
    return settings | _network(max(1, round(rows * 0.8)), rough_inputs(features), classes)


def without_copies(features: Sequence[Column], target: Column, task: str) -> list[Column]:
    others = [each for each in features if not is_copy(each, target, task == "classification")]
    return others or list(features)


def complete_count(features: Sequence[Column], target: Column) -> int:
    gappy = [each for each in (*features, target) if each.tally[1].sum() < len(each.values)]
    return len(complete_rows(gappy)) if gappy else len(target.values)


def count_inputs(features: Sequence[Column]) -> int:
    return sum(len(column.labels or "1") for column in features)


def rough_inputs(features: Sequence[Column]) -> int:
    """A category counts as three. Its true number would let held-out rows change the training."""
    return max(1, sum(3 if column.labels else 1 for column in features))


@lru_cache(maxsize=4)
def _axes(features: tuple[Column, ...], target: Column, task: str) -> list[str]:
    return telling_pair(features, target, task == "classification")


def _network(rows: int, inputs: int, classes: int) -> dict[str, Any]:
    """For so many training rows. A penalty curbs overfitting, so none is spent on validation."""
    # A row says less if it has only two classes to choose from, and many inputs add noise.
    strength = max(16 / classes, 2.5) * (min(inputs, 100) / 10) ** 0.4 if classes else 6
    # A penalty counts for less the more rows speak against it. A tiny table could not outweigh it.
    penalty = strength / rows * (rows / 500) ** 0.2 * min(1, rows / 80) ** 2
    fewest_steps, usual_epochs = (1000, 50) if classes else (800, 40)
    steps = math.ceil(rows / min(max(rows // 4, 64), LARGEST_BATCH))  # in an epoch
    training = {
        "epochs": max(math.ceil(fewest_steps / steps), min(usual_epochs, MOST_ROWS_SEEN // rows)),
        "learning_rate": 0.002,
        "batch_size": math.ceil(rows / steps) if steps > 1 else None,
        "l2": _rounded(penalty, digits=2),
    }
    return {"normalize": "tempered", "architecture": {"hidden": [64, 64]}, "training": training}


def for_comparing_losses(rows: int, inputs: int, uploaded: bool) -> dict[str, Any]:
    """The first lesson's way. Adam, or a penalty, would hide how weak squared error's signal is."""
    steps = math.ceil(rows / min(max(200_000 // inputs, LARGEST_BATCH), LARGEST_FULL_BATCH))
    training = {
        "optimizer": "momentum",
        "learning_rate": _rounded(0.3 * _caution(inputs)),
        "batch_size": None if steps == 1 else math.ceil(rows / steps),
        "epochs": max(20, 1000 // steps),
        "l2": 0.0,
    }
    return {"training": training} | ({"architecture": {"hidden": [64]}} if uploaded else {})


def for_descent(usual: dict[str, float], inputs: int) -> dict[str, float]:
    """An optimiser's usual rate is for a full batch of inputs between −1 and 1."""
    return usual | {"learning_rate": _rounded(usual["learning_rate"] / 5 * _caution(inputs))}


def _caution(inputs: int) -> float:
    """The more inputs move together, the steeper the loss, and the shorter a safe step."""
    return min(1, math.sqrt(6 / inputs))


def _rounded(value: float, digits: int = 1) -> float:
    """To a number that a person would choose, and in which no processor's last digit shows."""
    return float(f"{value:.{digits}g}")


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
