"""Dealing the training rows out in mini-batches."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.losses import OUTPUTS
from fnnlab_shared.maths.seeds import BatchOrder

GATHERED_NUMBERS = 65_536  # many small batches are copied in one go, but no more than stays cached

Pairs = Iterable[tuple[Floats, Floats]]  # inputs and targets, each (units, rows) or a stack of them


class Batches:
    """`inputs` is (runs, rows, inputs + 1), and `targets` (runs, rows, …)."""

    def __init__(
        self,
        inputs: Floats,
        targets: np.ndarray,
        output: str,
        units: int,
        size: int,
        seeds: Sequence[int],
    ) -> None:
        self.runs, self.rows, width = inputs.shape
        self.inputs, self.targets = (
            inputs.reshape(-1, width),
            targets.reshape(-1, *targets.shape[2:]),
        )
        self.as_y, self.units, self.size = OUTPUTS[output].targets, units, size
        self.seeds, self.orders = seeds, {seed: BatchOrder(seed, self.rows) for seed in seeds}
        self.starts = self.rows * np.arange(self.runs)[:, None]
        self.rows_at_once = size * max(1, GATHERED_NUMBERS // (self.runs * size * (width + units)))

    def of_epoch(self, epoch: int, skip: int) -> Iterator[tuple[int, Pairs]]:
        """Some batches at a time, with how many rows each has, after the first `skip`."""
        orders = {seed: order.of(epoch) for seed, order in self.orders.items()}
        order = np.array([orders[seed] for seed in self.seeds])
        order += self.starts
        whole = self.rows - self.rows % self.size
        for start in range(skip * self.size, whole, self.rows_at_once):
            chosen = order[:, start : min(start + self.rows_at_once, whole)]
            yield self.size, self._gather(chosen.reshape(self.runs, -1, self.size).swapaxes(0, 1))
        if whole < self.rows:  # the rows left over make a smaller, last batch
            yield self.rows - whole, self._gather(order[None, :, whole:])

    def _gather(self, rows: Integers) -> Pairs:
        """`rows` is (batches, runs, size)."""
        count, runs, size = rows.shape
        rows = rows.reshape(count, runs * size)
        inputs = self.inputs.take(rows, axis=0)
        y = self.as_y(self.targets.take(rows, axis=0), self.units, inputs.dtype)
        if runs > 1:  # y keeps the runs side by side, as the network's outputs do
            inputs = inputs.reshape(count, runs, size, -1)
            y = y.reshape(count, -1, runs, size).swapaxes(1, 2)
        return zip(inputs.mT, y, strict=True)
