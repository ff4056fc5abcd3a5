"""Measuring a stack of networks exactly, over every row, in blocks that can be interrupted."""

from collections.abc import Callable, Sequence
from time import monotonic

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Stack, zeros_like
from fnnlab_shared.maths.inference import blocks
from fnnlab_shared.maths.losses import Classifier
from fnnlab_shared.maths.network import Network
from fnnlab_shared.maths.weights import Weights, group
from fnnlab_shared.packing import Arrays

Part = tuple[Floats, np.ndarray]  # inputs (runs, rows, inputs + 1) and targets (runs, rows, …)

SIGNALS_AT_ONCE = 130_000  # so many runs are measured together as fit into the processor's cache
NARROW = 16  # inputs. So few are multiplied faster if each lies in one line.


class Meter:
    """Sums two scores over each part, and for the training part the gradient.

    That gradient is also the whole of a full-batch step, so measuring costs such a run little.
    The scores are cross entropy and squared error, or for values squared and absolute error.
    With `loss_only`, nothing is summed but the training part's own loss.
    """

    def __init__(
        self,
        weights: Weights,
        parts: Sequence[Part],
        network: Callable[[int, Stack], Network],
        loss: str,
        *,
        loss_only: bool,
        with_gradient: bool,
    ) -> None:
        runs, sizes = len(weights.flat), weights.sizes
        self.weights, self.network = weights, network
        self.loss, self.loss_only, self.with_gradient = loss, loss_only, with_gradient
        self.sums: Floats = np.zeros((runs, len(parts), 1 if loss_only else 2), weights.flat.dtype)
        self.gradient, self.block_gradient = weights.zeros_like(), weights.zeros_like()
        # For a classifier, the class that it gives each row, part after part.
        self.starts = np.cumsum([0, *(inputs.shape[1] for inputs, _ in parts)]).tolist()
        classifies = parts[0][1].dtype.kind in "iu"
        self.decisions = np.zeros(
            (runs, self.starts[-1] * classifies), np.min_scalar_type(sizes[-1])
        )
        self.blocks: list[list[Block]] = []
        for part, data in enumerate(parts[:1] if loss_only else parts):
            for rows in blocks(data[0].shape[1], sizes):
                together = max(1, SIGNALS_AT_ONCE // ((rows.stop - rows.start) * sum(sizes[1:])))
                groups = [group(run, min(run + together, runs)) for run in range(0, runs, together)]
                self.blocks.append([Block(self, part, data, rows, each) for each in groups])
        self.done = 0  # blocks of the current measurement

    def state(self) -> Arrays:
        """Each is (runs, …)."""
        return {
            "sums": self.sums,
            "gradient": self.gradient.flat,
            "decisions": self.decisions,
        }

    def measure(self, deadline: float) -> bool:
        """Go on until all blocks are done (True) or the deadline has passed (False)."""
        while True:
            for block in self.blocks[self.done]:
                block.measure()
            self.done = (self.done + 1) % len(self.blocks)
            if self.done == 0:
                return True
            if monotonic() > deadline:
                return False


class Block:
    """Some rows of one part for some of the runs, with views of where their results go."""

    def __init__(self, meter: Meter, part: int, data: Part, rows: slice, runs: int | slice) -> None:
        self.loss, self.loss_only, self.first = meter.loss, meter.loss_only, rows.start == 0
        self.differentiates = part == 0 and meter.with_gradient
        self.weights, sizes = meter.weights.of(runs), meter.weights.sizes
        self.network = meter.network(rows.stop - rows.start, self.weights.stack)
        self.inputs = data[0][runs, rows].mT
        if sizes[0] <= NARROW:
            self.inputs = np.ascontiguousarray(self.inputs)
        self.targets: Floats = zeros_like(self.network.logits)
        self.targets[...] = self.network.output.targets(
            data[1][runs, rows], sizes[-1], self.inputs.dtype
        )
        self.sums = meter.sums[runs, part]
        self.scores: Floats = zeros_like(self.targets, units=self.sums.shape[-1])
        self.each_score = np.split(self.scores, self.sums.shape[-1], axis=-2)
        self.decisions = meter.decisions[runs, meter.starts[part] :][..., rows]
        # The first block writes the totals, and each further one adds its own to them.
        self.total_gradient = meter.gradient.flat[runs]
        self.gradient = (meter.gradient if self.first else meter.block_gradient).of(runs)

    def measure(self) -> None:
        self.network.forward(self.weights, self.inputs)
        self.network.output.compare(self.targets)
        self._score()
        if self.differentiates:
            self.network.backward(self.network.output.gradient(self.loss), self.gradient)
            if not self.first:
                self.total_gradient += self.gradient.flat

    def _score(self) -> None:
        output, scores = self.network.output, self.each_score
        if self.loss_only:
            output.loss(self.loss, scores[0])
        elif isinstance(output, Classifier):
            output.cross_entropy(scores[0])
            output.mse(scores[1])
            output.decide(self.decisions)
        else:
            output.mse(scores[0])
            output.absolute_error(scores[1])
        if self.first:
            np.add.reduce(self.scores, axis=-1, out=self.sums)
        else:
            self.sums += np.add.reduce(self.scores, axis=-1)
