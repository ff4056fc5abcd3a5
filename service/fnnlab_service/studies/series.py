"""A study's learning curves, and its coefficients."""

from collections.abc import Iterable

import numpy as np

from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.store.store import Store
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.study import Band, Coefficients, Curve

MOST_EPOCHS = 150


def curves(store: Store, results: StudyResults, settings: Iterable[int]) -> list[Curve]:
    """A run that stopped early counts with its last value from there on."""
    found, metric = [], results.study.design.metric
    for at in settings:
        runs = list(results.finished(at).values())
        if not runs:
            continue
        last = max(run.state.epoch for run in runs)
        epochs = np.unique(np.rint(np.linspace(0, 1, MOST_EPOCHS) ** 2 * last).astype(int))
        values: dict[str, list[np.ndarray]] = {}
        for run in runs:
            metrics = RunReader(store, run).metrics()
            for part in filter(metrics.get, PARTS):
                values.setdefault(part, []).append(metrics[part][metric].take(epochs, mode="clip"))
        bands = {part: _band(np.array(each, float)) for part, each in values.items()}
        found.append(Curve(setting=at, epoch=epochs.tolist(), **bands))
    return found


def _band(values: np.ndarray) -> Band:
    deviation = values.std(axis=0, ddof=1).tolist() if len(values) > 1 else None
    return Band(mean=values.mean(axis=0).tolist(), deviation=deviation)


def coefficients(store: Store, results: StudyResults) -> Coefficients:
    """Of each setting's first finished run."""
    inputs, settings, weights, biases = None, [], [], []
    readers: dict[str, RunReader] = {}
    for at in range(len(results.settings)):
        for run in list(results.finished(at).values())[:1]:
            # Along a path only the penalty differs, so the rows are prepared once.
            reader = RunReader(store, run)
            alike = readers.setdefault(
                reader.spec.model_dump_json(exclude={"training": {"l1", "l2"}}), reader
            )
            model = alike.model(run.state.epoch, reader.stored("weights", run.state.epoch))
            inputs = inputs or model.examples.input_names
            [layer, *more] = model.network.weights.layers
            if more or len(layer) > 1 or model.examples.input_names != inputs:
                raise _no_coefficients()
            settings.append(at)
            weights.append(layer[0, :-1].tolist())
            biases.append(float(layer[0, -1]))
    if inputs is None:
        raise _no_coefficients()
    return Coefficients(inputs=inputs, settings=settings, weights=weights, bias=biases)


def _no_coefficients() -> NotFound:
    return NotFound(
        _("Only runs with the same inputs, one output and no hidden layer have a path.")
    )
