"""Which classes a network mixes up, at any epoch."""

from typing import Any

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Integers
from fnnlab_shared.maths.encoding import ROWS_AT_ONCE
from fnnlab_shared.planning.cost import SECONDS_PER_CALL, Cost
from fnnlab_shared.specs.captions import Confusion, ConfusionFrame, Confusions
from fnnlab_shared.specs.summary import diagonal_shares

QUICK_SECONDS, MOST_CELLS = 0.02, 50_000


def confusions(reader: RunReader, model: FittedModel) -> Confusions:
    """With an ended run's other frames if they are quick to score, so a slider need not ask."""
    classes = len(model.chosen.classes)
    if not classes:
        raise Invalid(_("Only a classification has a confusion matrix."))
    others = [epoch for epoch in reader.own_frames() if epoch != model.epoch]
    seconds = SECONDS_PER_CALL + Cost.of(model.examples).forward_seconds(len(model.examples.parts))
    is_quick = len(others) * seconds < QUICK_SECONDS and len(others) * classes**2 < MOST_CELLS
    others *= is_quick and reader.run.state.ended
    stored = zip(others, reader.each_stored("weights", others), strict=True)
    models = [model, *(reader.model(epoch, weights) for epoch, weights in stored)]
    frames = [ConfusionFrame(epoch=each.epoch, parts=[]) for each in models]
    for part in reversed(PARTS):
        if len(which := model.select(part=part)):  # test rows may be set aside
            for frame, counts in zip(frames, _counts(models, which, classes), strict=True):
                frame.parts.append(_confusion(part, counts))
    return Confusions(frames=frames)


def _counts(models: list[FittedModel], which: Integers, classes: int) -> Integers:
    """(models, true class, predicted class)"""
    counts = np.zeros((len(models), classes**2), int)
    for start in range(0, len(which), ROWS_AT_ONCE):
        inputs, targets = models[0].examples.rows(which[start : start + ROWS_AT_ONCE])
        for model, cells in zip(models, counts, strict=True):
            pairs = classes * targets.astype(int) + model.predictor.predict(inputs)[2]
            cells += np.bincount(pairs, minlength=classes**2)
    return counts.reshape(-1, classes, classes)


def _confusion(part: Any, counts: Integers) -> Confusion:
    return Confusion(
        part=part,
        confusion=counts.tolist(),
        accuracy=counts.trace() / counts.sum(),
        recall=diagonal_shares(counts.tolist()),
        precision=diagonal_shares(counts.T.tolist()),
    )
