"""The latest epochs' measurements. Copying one takes a microsecond, and they are read in bulk."""

from dataclasses import dataclass

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.weights import Weights
from fnnlab_worker.engine.learner import Learner

MOST_EPOCHS = 128
MOST_BYTES = 4_000_000


@dataclass(frozen=True)
class Readings:
    """One run's. Each is (epochs, …)."""

    weights: Floats
    decisions: Integers
    sums: Floats  # (epochs, parts, scores); for a classifier the last counts the rows got right
    penalty: Floats
    dead_share: Floats
    norms: Floats  # (epochs, layers)


class Logbook:
    def __init__(self, learner: Learner) -> None:
        self.learner, self.count = learner, 0
        sources = [learner.stack.flat, *learner.meter.state().values()]
        self.room = min(max(MOST_BYTES // sum(each.nbytes for each in sources), 1), MOST_EPOCHS)
        self.columns = [(np.empty((self.room, *a.shape), a.dtype), a) for a in sources]

    def note(self) -> None:
        for column, source in self.columns:
            column[self.count] = source
        self.count += 1

    def take(self) -> list[Readings]:
        """For each run, what was noted since the last call. It holds until the next `note`."""
        learner, count, self.count = self.learner, self.count, 0
        weights, sums, gradients, decisions = (column[:count] for column, _ in self.columns)
        if decisions.size:
            starts = learner.meter.starts
            right = [
                np.count_nonzero(
                    decisions[..., start:stop] == labels.astype(decisions.dtype), axis=-1
                )
                for start, stop, (_, labels) in zip(starts, starts[1:], learner.parts, strict=False)
            ]
            sums = np.concatenate([sums, np.stack(right, axis=-1)[..., None]], axis=-1)
        sizes = learner.stack.sizes
        layers = Weights(sizes, gradients.shape[:-1], flat=gradients).layers
        squares = np.stack([np.square(each).sum(axis=(-2, -1)) for each in layers], axis=-1)
        # A unit is dead if neither its bias nor any of its weights has a gradient.
        dead = np.zeros(weights.shape[:2])
        for layer in layers[:-1]:
            suspects = layer[..., -1] == 0
            suspects[suspects] = ~layer[suspects].any(axis=-1)
            dead += suspects.sum(axis=-1)
        columns: tuple[np.ndarray, ...] = (
            weights,
            decisions,
            sums.astype(float),
            learner.penalty.value(weights),
            dead / max(sum(sizes[1:-1]), 1),
            np.sqrt(squares, dtype=float) / learner.rows,
        )
        return [Readings(*(each[:, run] for each in columns)) for run in range(weights.shape[1])]
