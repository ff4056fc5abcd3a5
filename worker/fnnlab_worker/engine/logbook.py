"""The latest epochs' measurements. Copying one takes a microsecond, and they are read in bulk."""

from dataclasses import dataclass

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers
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
        weights, sums, gradients, alive, decisions = (column[:count] for column, _ in self.columns)
        if decisions.size:
            starts = learner.meter.starts
            right = [
                np.count_nonzero(
                    decisions[..., start:stop] == labels.astype(decisions.dtype), axis=-1
                )
                for start, stop, (_, labels) in zip(starts, starts[1:], learner.parts, strict=False)
            ]
            sums = np.concatenate([sums, np.stack(right, axis=-1)[..., None]], axis=-1)
        layers = np.split(gradients, learner.stack.starts[1:-1], axis=-1)
        squares = np.stack([np.square(each).sum(axis=-1) for each in layers], axis=-1)
        columns: tuple[np.ndarray, ...] = (
            weights,
            decisions,
            sums.astype(float),
            learner.penalty.value(weights),
            np.count_nonzero(~alive, axis=-1) / max(alive.shape[-1], 1),
            np.sqrt(squares, dtype=float) / learner.rows,
        )
        return [Readings(*(each[:, run] for each in columns)) for run in range(weights.shape[1])]
