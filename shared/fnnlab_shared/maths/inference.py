"""Running a trained network over any number of rows, a cache-sized block at a time."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers, zeros
from fnnlab_shared.maths.losses import Classifier
from fnnlab_shared.maths.network import Network
from fnnlab_shared.maths.weights import Weights

SIGNALS_IN_CACHE = 65_536
FEWEST_ROWS = 256  # below this, wide layers spend their time fetching weights


def blocks(rows: int, sizes: Sequence[int]) -> list[slice]:
    """Cut the rows into about equal blocks whose signals fit into the processor's cache."""
    count = -(-rows // max(FEWEST_ROWS, SIGNALS_IN_CACHE // sum(sizes[1:])))
    length = -(-rows // count) if count else 1
    return [slice(start, min(start + length, rows)) for start in range(0, rows, length)]


class Predictor:
    """One network. Inputs are (rows, inputs + 1): encoded, and with a last column of ones."""

    def __init__(self, weights: Weights, activation: str, output: str) -> None:
        self.weights, self.output, self.dtype = weights, output, weights.flat.dtype
        # It must not refer to `self`, or the buffers would stay until the garbage is collected.
        self._network = cache(
            lambda rows: Network(weights.sizes, activation, output, rows, dtype=weights.flat.dtype)
        )

    def predict(self, inputs: Floats) -> tuple[Floats, Floats, Integers]:
        """Logits and outputs, (units, rows), and each row's class. Two classes get two outputs."""
        logits, outputs = (zeros((self.weights.sizes[-1], len(inputs)), self.dtype) for _ in "zp")
        classes = np.zeros(len(inputs), np.min_scalar_type(len(logits)))
        for block, network in self._forward(inputs):
            logits[:, block], outputs[:, block] = network.logits, network.output.p
            if isinstance(network.output, Classifier):
                network.output.decide(classes[block])
        if self.output == "sigmoid":
            outputs = np.concatenate([1 - outputs, outputs])
        return logits, outputs, classes

    def hidden(self, inputs: Floats) -> list[Floats]:
        """What each hidden layer gives, (units, rows)."""
        layers = [zeros((units, len(inputs)), self.dtype) for units in self.weights.sizes[1:-1]]
        for block, network in self._forward(inputs):
            for gathered, layer in zip(layers, network.hidden, strict=True):
                gathered[:, block] = layer.outputs
        return layers

    def losses(self, inputs: Floats, targets: np.ndarray, loss: str) -> Floats:
        losses: Floats = zeros((len(inputs),), self.dtype)
        for block, network in self._forward(inputs):
            output = network.output
            output.compare(output.targets(targets[block], self.weights.sizes[-1], self.dtype))
            output.loss(loss, losses[None, block])
        return losses

    def _forward(self, inputs: Floats) -> Iterator[tuple[slice, Network]]:
        for block in blocks(len(inputs), self.weights.sizes):
            network = self._network(block.stop - block.start)
            with np.errstate(all="ignore"):
                network.forward(self.weights, inputs[block].T.astype(self.dtype, copy=False))
            yield block, network
