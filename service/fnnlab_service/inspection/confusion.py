"""Which classes a network mixes up, at any epoch."""

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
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
    models = [model, *(reader.model(epoch, reader.stored("weights", epoch)) for epoch in others)]
    return Confusions(frames=[_frame(each, classes) for each in models])


def _frame(model: FittedModel, classes: int) -> ConfusionFrame:
    parts = []
    for part in (name for name in reversed(PARTS) if model.examples.part_sizes[name]):
        which, counts = model.select(part=part), np.zeros((classes, classes), int)
        for start in range(0, len(which), ROWS_AT_ONCE):
            inputs, targets = model.examples.rows(which[start : start + ROWS_AT_ONCE])
            np.add.at(counts, (targets, model.predictor.predict(inputs)[2]), 1)
        if len(which):  # test rows may be set aside
            parts.append(
                Confusion(
                    part=part,
                    confusion=counts.tolist(),
                    accuracy=counts.trace() / len(which),
                    recall=diagonal_shares(counts.tolist()),
                    precision=diagonal_shares(counts.T.tolist()),
                )
            )
    return ConfusionFrame(epoch=model.epoch, parts=parts)
