"""A price on large weights: l2/2 · Σ w² + l1 · Σ |w|."""

from collections.abc import Sequence

import numpy as np

from fnnlab_shared.maths.arrays import Floats, constant
from fnnlab_shared.maths.weights import Weights


class Penalty:
    """For a stack. `l1`, `l2` and `on_bias` have one entry for each run."""

    def __init__(
        self, weights: Weights, l1: Sequence[float], l2: Sequence[float], on_bias: Sequence[bool]
    ) -> None:
        self.w = weights.flat
        self.has_l1, self.has_l2 = any(l1), any(l2)
        counted = weights.zeros_like()
        for layer in counted.layers:
            layer[..., :-1] = 1
            layer[..., -1] = np.reshape(on_bias, (-1, 1))
        self.l1 = counted.flat * np.array(l1, self.w.dtype)[:, None]
        self.l2 = counted.flat * np.array(l2, self.w.dtype)[:, None]
        self.spare = counted.flat

    def value(self, w: Floats) -> Floats:
        """(…, runs, weights) → (…, runs)"""
        if not (self.has_l1 or self.has_l2):
            return np.zeros(w.shape[:-1], w.dtype)
        total: Floats = ((self.l2 / 2 * np.abs(w) + self.l1) * np.abs(w)).sum(axis=-1)
        return total

    def prepare(self, gradient: Weights, rate: float | Floats) -> None:
        """For the steps that follow."""
        self.g = gradient.flat.reshape(self.w.shape)
        self.reach = self.l1 * constant(rate, self.w)
        self.reach_below = -self.reach

    def add_gradient(self) -> None:
        # L2 adds l2 · w.
        self.g += np.multiply(self.l2, self.w, out=self.spare)

    def shrink(self) -> None:
        # L1 moves each weight towards zero by rate · l1 after the step, but never past it.
        # A gradient step would overshoot, and no weight would ever be exactly zero.
        pull = np.minimum(self.w, self.reach, out=self.spare)
        self.w -= np.maximum(pull, self.reach_below, out=pull)
