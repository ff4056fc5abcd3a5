"""A network with no hidden layer that is solved, and not trained: the `exact` optimiser."""

import numpy as np

from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.maths.least_squares import ROWS_AT_ONCE, Problem, absorb
from fnnlab_shared.models.model import SelfFitting
from fnnlab_shared.models.network import Network
from fnnlab_shared.packing import Arrays


class LeastSquares(Network, SelfFitting):
    """Its one epoch reads the rows, a block at a time, and then solves."""

    def start(self) -> None:
        super().start()
        columns = self.weights.sizes[0] + 2
        self.arrays |= {"triangle": np.zeros((columns, columns)), "rows read": np.array(0)}

    def fit(self) -> bool:
        (inputs, targets), settings = self.examples.part(TRAIN), self.spec.training
        weights, triangle, read = self.arrays.values()
        if read < len(inputs):
            rows = slice(int(read), int(read) + ROWS_AT_ONCE)
            triangle[:] = absorb(triangle, inputs[rows], targets[rows])
            weights[:] = 0  # where the lasso starts
            read += ROWS_AT_ONCE
            return False
        if not np.isfinite(np.square(triangle).sum()):  # so the run ends as diverged
            weights[:] = np.nan
            return True
        problem = Problem(triangle, len(inputs), settings.l1, settings.l2, settings.penalize_bias)
        weights[:], done = (
            problem.lasso_step(weights) if settings.l1 else (problem.least_squares(), True)
        )
        return done

    def restore(self, arrays: Arrays) -> None:
        for name, own in self.arrays.items():  # in place, as the layers are views of the weights
            own[...] = arrays[name]

    def own_metrics(self) -> Arrays:
        (inputs, targets), weights = self.examples.part(TRAIN), self.weights.flat
        gradient = (inputs @ weights - targets) @ inputs / len(inputs)
        return {"penalty": self.penalty(weights), "norms": np.linalg.norm([gradient], axis=1)}
