"""What a dataset fills in for a request, given what the user has chosen."""

from functools import reduce
from itertools import starmap
from typing import Any

from fnnlab_shared.datasets import defaults, suggestions
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.specs.kinds import KINDS, kind_of, takes, without
from fnnlab_shared.specs.run import Training, merged, nested

MOST_USUAL_FRAMES = 61  # the other kinds have few epochs, and each is worth seeing


def usual_task(dataset: Dataset, target: Column) -> str:
    return suggestions.likely_task(target) if dataset.tuned else suggestions.task_of(target)


def suggested_for(
    dataset: Dataset, table: Table, target: Column, task: str, asked: dict[str, Any]
) -> dict[str, Any]:
    usual = _usual_features(dataset, table, target, task)
    left_out = table.several(asked.get("leave_out"), "leave_out")
    chosen = table.several(asked.get("features"), "features") or usual
    features = [column for column in chosen if column not in left_out]
    if dataset.tuned:
        suggested = {"target": target.name, **defaults.for_upload(features, target, task)}
    else:
        suggested = _still_suitable(dataset, table, task, "features" in asked or bool(left_out))
    suggested["features"] = [column.name for column in usual] or None
    if dataset.image and "augment" in asked:  # on or off, so that a comparison changes only that
        suggested["normalize"] = "common"
    if task == "autoencoder":
        suggested |= defaults.for_autoencoder(len(table), len(features))
    if task == "regression":  # values compress far less
        suggested = merged({"heatmaps": {"resolution": 50}}, suggested)
    if len(features) == 1:  # a single row of cells is cheap
        suggested = merged(suggested, {"heatmaps": {"resolution": 200}})

    if (kind := kind_of(asked)) != "network":
        return _for_another_kind(suggested, kind, len(table), asked)
    optimizer = asked.get("training", {}).get("optimizer")
    if optimizer in (None, suggested.get("training", {}).get("optimizer", Training().optimizer)):
        return suggested
    if optimizer == "exact":
        plain = {"l1": 0.0, "l2": 0.0, "penalize_bias": False}
        return merged(suggested, {"architecture": {"hidden": []}, "training": plain})
    # A suggested rate suits the suggested optimiser only.
    training = OPTIMISERS[optimizer].usual
    if dataset.tuned and task != "autoencoder":
        training = defaults.for_descent(training, defaults.rough_inputs(features))
    return merged(suggested, {"training": training})


def _for_another_kind(
    suggested: dict[str, Any], kind: str, rows: int, asked: dict[str, Any]
) -> dict[str, Any]:
    """What a dataset suggests for fitting is meant for a network. The rows and the split stay."""
    kept = without(suggested, lambda path: path == "training" or not takes(kind, path))
    rows = min(rows, int(asked.get("split", {}).get("train") or 0) or rows)
    usual = KINDS[kind].usual(rows) | {"heatmaps.frames": MOST_USUAL_FRAMES}
    return reduce(merged, starmap(nested, usual.items()), kept)


def _usual_features(dataset: Dataset, table: Table, target: Column, task: str) -> list[Column]:
    """If an upload is given another target, the suggested one becomes a feature."""
    names, usual_target = dataset.suggested["features"] or [], dataset.suggested["target"]
    if not dataset.uploaded:
        return [table.column(name) for name in table.those_of(names) if name != target.name]
    if target.name == usual_target and names:
        return [table.column(name) for name in names]
    features = suggestions.features_for(table, [*names, usual_target], target)
    return defaults.without_copies(features, target, task) if dataset.tuned else features


def _still_suitable(
    dataset: Dataset, table: Table, task: str, has_own_features: bool
) -> dict[str, Any]:
    """The dataset's own suggestions, less those that the user's choices have made unsuitable."""
    suggested = dict(dataset.suggested)
    if task != suggestions.task_of(table.column(suggested["target"])):  # as for every autoencoder
        pixels = ["normalize"] if dataset.image else []
        return {key: suggested[key] for key in ("generator", "split", *pixels) if key in suggested}
    if has_own_features:
        suggested["heatmaps"] = {
            k: v for k, v in suggested.get("heatmaps", {}).items() if k != "axes"
        }
    return suggested
