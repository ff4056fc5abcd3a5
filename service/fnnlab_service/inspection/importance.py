"""Permutation importance: shuffle one column, and see how much of the score is lost."""

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.seeds import sample, split_order
from fnnlab_shared.planning.cost import SECONDS_PER_WEIGHT_AND_ROW, Cost
from fnnlab_shared.specs.replies import FeatureImportance, Importance

# A request has about a second. A wide table gets fewer shuffles, and then fewer rows.
MOST_PRODUCTS = 2e10
PRODUCTS_PER_INPUT = 100  # encoding a value costs about as much as so many multiplications
MOST_ROWS, FEWEST_ROWS, MOST_SHUFFLES = 2000, 30, 10


def importance(model: FittedModel) -> Importance:
    examples, chosen = model.examples, model.chosen
    if model.spec.task == "autoencoder":
        raise Invalid(_("An autoencoder has no target that a column could matter for."))
    part = next(name for name in reversed(PARTS) if examples.part_sizes[name])
    answering = Cost.of(examples).forward_seconds(1) / SECONDS_PER_WEIGHT_AND_ROW
    per_row = answering + PRODUCTS_PER_INPUT * examples.encoding.width
    affordable = int(MOST_PRODUCTS / per_row / len(chosen.features))
    in_part = np.flatnonzero(examples.parts == PARTS.index(part))
    which = sample(in_part, min(max(affordable, FEWEST_ROWS), MOST_ROWS))
    shuffles = min(max(affordable // len(which), 1), MOST_SHUFFLES)

    # The rows stand below each other once for each shuffle, so that one pass scores them all.
    rows = np.tile(chosen.inputs[which], (shuffles, 1))
    targets = np.tile(chosen.targets[which], shuffles)
    order = np.concatenate([split_order(seed, len(which)) for seed in range(1, shuffles + 1)])
    score, items = _score(model, rows, targets), []
    for column, values in zip(chosen.features, rows.T, strict=True):
        kept = values.copy()
        values[:] = kept[order]
        drop = score - _score(model, rows, targets) if np.ptp(kept) else 0.0
        values[:] = kept
        items.append(FeatureImportance(feature=column.name, drop=drop))
    items.sort(key=lambda item: -item.drop)
    return Importance(
        target=model.spec.target,
        epoch=model.epoch,
        part=part,
        rows=len(which),
        score=score,
        items=items,
    )


def _score(model: FittedModel, rows: Floats, targets: np.ndarray) -> float:
    predicted = np.asarray(model.answer(rows)["predicted"])
    if model.chosen.classes:
        return float(np.mean(predicted == np.array(model.chosen.classes)[targets]))
    if not np.ptp(targets):  # nothing to explain
        return 0.0
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(1 - np.mean((predicted - targets) ** 2) / targets.var()))
