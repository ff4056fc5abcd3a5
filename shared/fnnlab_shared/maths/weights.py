"""The numbers that a network learns, and where they start."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.arrays import Floats, whole_lanes, zeros


def count_weights(sizes: Sequence[int]) -> int:
    """Weights and biases of a network whose layers, inputs first, have these sizes."""
    return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


def layers_of(flat: Floats, sizes: Sequence[int]) -> list[Floats]:
    """Views (…, units, inputs + 1). The bias is the weight of a last input that is always 1."""
    starts = [count_weights(sizes[: n + 1]) for n in range(len(sizes))]
    return [
        flat[..., start:stop].reshape(*flat.shape[:-1], units, inputs + 1)
        for (start, stop), (inputs, units) in zip(pairwise(starts), pairwise(sizes), strict=True)
    ]


class Weights:
    """All weights and biases, as `layers` and as one `flat` line. A gradient has the same form."""

    def __init__(self, sizes: Sequence[int], dtype: DTypeLike = np.float32) -> None:
        self.sizes, count = tuple(sizes), count_weights(sizes)
        self.padded = zeros((whole_lanes(count),), dtype)
        self.flat = self.padded[:count]
        self.layers = layers_of(self.flat, sizes)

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
