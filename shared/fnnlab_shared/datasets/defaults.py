"""Settings for a table that brings none. benchmarks/defaults.py shows how good they are."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from fnnlab_shared.datasets.association import is_copy, telling_pair
from fnnlab_shared.datasets.cloud import complete_rows
from fnnlab_shared.datasets.table import Column

FEWEST_TO_SPLIT = 30
MOST_DROPPED = 0.03  # of the rows
LARGEST_FULL_BATCH = 2000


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
    return settings | _network(max(1, round(rows * 0.8)), count_inputs(features), task)


def without_copies(features: Sequence[Column], target: Column, task: str) -> list[Column]:
    others = [each for each in features if not is_copy(each, target, task == "classification")]
    return others or list(features)


def complete_count(features: Sequence[Column], target: Column) -> int:
    gappy = [each for each in (*features, target) if each.tally[1].sum() < len(each.values)]
    return len(complete_rows(gappy)) if gappy else len(target.values)


def count_inputs(features: Sequence[Column]) -> int:
    return max(1, sum(len(column.labels or "1") for column in features))


@lru_cache(maxsize=4)
def _axes(features: tuple[Column, ...], target: Column, task: str) -> list[str]:
    return telling_pair(features, target, task == "classification")


def _network(rows: int, inputs: int, task: str) -> dict[str, Any]:
    steps = math.ceil(rows / min(256, max(64, rows // 4)))  # in an epoch
    training = {
        "epochs": max(10, math.ceil(400 / steps)),
        "learning_rate": 0.002,
        "batch_size": math.ceil(rows / steps) if steps > 1 else None,
        "l2": _rounded(6 / rows),
    }
    return {"normalize": "tempered", "architecture": {"hidden": [64, 64]}, "training": training}


def for_comparing_losses(rows: int, inputs: int) -> dict[str, Any]:
    """Adam, or a penalty, would hide that squared error gives a weak signal when it is wrong."""
    steps = math.ceil(rows / LARGEST_FULL_BATCH)
    training = {
        "optimizer": "momentum",
        "learning_rate": descent_rate("momentum", inputs),
        "batch_size": None if steps == 1 else math.ceil(rows / steps),
        "epochs": max(20, 1000 // steps),
        "l1": 0.0,
        "l2": 0.0,
    }
    return {"training": training}


def for_descent(usual: dict[str, float], inputs: int) -> dict[str, float]:
    """An optimiser's usual rate is for a full batch of two inputs between −1 and 1."""
    return usual | {"learning_rate": _rounded(usual["learning_rate"] / 5 * min(1, 10 / inputs))}


def descent_rate(optimizer: str, inputs: int) -> float:
    """The more inputs move together, the steeper the loss, and the shorter a safe step."""
    return _rounded({"sgd": 1.0, "momentum": 0.5}[optimizer] * min(1, 2 / inputs))


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")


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
