"""The `exact` optimiser. Its one epoch reads the rows, a block at a time, and then solves."""

from collections.abc import Sequence
from time import monotonic

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.least_squares import Problem, absorb
from fnnlab_shared.specs.cost import SOLVED_ROWS_AT_ONCE
from fnnlab_worker.engine.learner import Learner


class Solver(Learner):
    def __init__(self, members: Sequence[Examples], *, loss_only: bool = False) -> None:
        super().__init__(members, loss_only=loss_only)
        columns = self.stack.sizes[0] + 2
        self.triangles = np.zeros((len(members), columns, columns))
        self.steps_per_epoch = -(-self.rows // SOLVED_ROWS_AT_ONCE) + 1

    def train(self, deadline: float) -> bool:
        while not self.epoch:
            if self.steps < self.steps_per_epoch - 1:
                self._read_block()
            else:
                self.steps += all([self._solve(run) for run in range(len(self.triangles))])  # noqa: C419
            if monotonic() > deadline:
                return False
        return True

    def _read_block(self) -> None:
        rows = slice(self.steps * SOLVED_ROWS_AT_ONCE, (self.steps + 1) * SOLVED_ROWS_AT_ONCE)
        for triangle, inputs, targets in zip(self.triangles, *self.parts[0], strict=True):
            triangle[:] = absorb(triangle, inputs[rows], targets[rows])
        self.stack.flat.fill(0)  # where the lasso starts
        self.steps += 1

    def _solve(self, run: int) -> bool:
        """False if it needs more rounds. Further ones change nothing for a run that is done."""
        settings, weights = self.settings[run], self.stack.flat[run]
        if not np.isfinite(np.square(self.triangles[run]).sum()):  # so the run ends as diverged
            weights[:] = np.nan
            return True
        problem = Problem(
            self.triangles[run], self.rows, settings.l1, settings.l2, settings.penalize_bias
        )
        weights[:], done = (
            problem.lasso_step(weights) if settings.l1 else (problem.least_squares(), True)
        )
        return done

    def _memory(self) -> np.ndarray:
        return self.triangles
