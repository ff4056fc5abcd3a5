"""A network with no hidden layer that is solved, and not trained: the `exact` optimiser."""

import numpy as np

from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.maths.least_squares import ROWS_AT_ONCE, Problem, absorb
from fnnlab_shared.models.model import Effort, SelfFitting, Size
from fnnlab_shared.models.network import Network
from fnnlab_shared.packing import Arrays

SECONDS_PER_FACTORED_NUMBER = 1e-10  # of a QR decomposition, times its columns
SECONDS_PER_CUBED_COLUMN = 5e-10  # of an SVD


class LeastSquares(Network, SelfFitting):
    """Its one epoch reads the rows, a block at a time, and then solves."""

    @classmethod
    def effort(cls, size: Size) -> Effort:
        solving = 1e-4 + size.inputs**3 * SECONDS_PER_CUBED_COLUMN
        rounds = 2 * size.inputs if size.spec.training.l1 else 1
        reading = 2 * size.rows * size.inputs**2 * SECONDS_PER_FACTORED_NUMBER
        return Effort(
            row_seconds=1e-8 + 2e-10 * size.inputs,
            fitting_seconds=reading + rounds * solving,
            step_seconds=solving,  # it takes the rows in blocks, but cannot split a decomposition
            saved_bytes=8 * (size.inputs + 1),
            working_bytes=8 * (size.inputs + 4) ** 2,
        )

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
