"""The numbers that a network learns, and where they start."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.arrays import Floats, Stack, zeros


def count_weights(sizes: Sequence[int]) -> int:
    """Weights and biases of a network whose layers, inputs first, have these sizes."""
    return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


def group(start: int, stop: int) -> int | slice:
    """Some runs of a stack. A single one is taken out of it, which is faster."""
    return start if stop - start == 1 else slice(start, stop)


class Weights:
    """All weights and biases of a network, or of a stack of them. A gradient has the same form.

    `flat` holds them in one line, so that an optimiser updates every layer at once. `layers` are
    views of the same memory, each (units, inputs + 1), with the bias as the last column.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        stack: Stack = (),
        dtype: DTypeLike = np.float32,
        flat: Floats | None = None,
    ) -> None:
        self.sizes, self.stack = tuple(sizes), stack
        self.starts = [count_weights(sizes[: index + 1]) for index in range(len(sizes))]
        self.flat: Floats = zeros((*stack, self.starts[-1]), dtype) if flat is None else flat
        self.layers = [
            self.flat[..., start:stop].reshape(*stack, units, -1)
            for (start, stop), units in zip(pairwise(self.starts), sizes[1:], strict=True)
        ]
        self.transposed = [layer.mT for layer in self.layers]

    def zeros_like(self) -> "Weights":
        return Weights(self.sizes, self.stack, self.flat.dtype)

    def of(self, runs: int | slice) -> "Weights":
        """A view of some of a stack's networks."""
        return Weights(self.sizes, self.flat[runs].shape[:-1], flat=self.flat[runs])

    def put(self, layers: Iterable[tuple[ArrayLike, ArrayLike]]) -> None:
        """Set a network by hand, from the weights and the bias of each layer."""
        for layer, (weights, bias) in zip(self.layers, layers, strict=True):
            layer[:, :-1], layer[:, -1] = weights, bias

    def draw(self, activation: str, random: np.random.Generator) -> None:
        """Start a network at random, with signals that neither grow nor fade with depth."""
        for layer in self.layers:
            weights = layer[:, :-1]
            units, inputs = weights.shape
            if ACTIVATIONS[activation].silences_half and layer is not self.layers[-1]:
                variance = 2 / inputs  # He: twice as strong, as half of the signal is cut off
            else:
                variance = 2 / (inputs + units)  # Glorot
            weights[:] = random.normal(0, np.sqrt(variance), weights.shape)
