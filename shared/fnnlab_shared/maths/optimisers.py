"""Three ways to turn a gradient g into a step."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from fnnlab_shared.maths.arrays import Floats, constant, zeros


class Optimiser(ABC):
    """`rate` is a number, or for a stack a column with one for each run."""

    memories: ClassVar[int]  # how many numbers it remembers for each weight

    def __init__(self, weights: Floats, rate: float | Floats) -> None:
        self.w, self.rate, self.pace = weights, rate, constant(rate, weights)
        self.memory: Floats = zeros((self.memories, *weights.shape), weights.dtype)
        self.change: Floats = zeros(weights.shape, weights.dtype)

    def step(self, gradient: Floats, number: int) -> None:
        """w −= rate · direction. Steps are numbered from 1."""
        self.w -= np.multiply(self.direction(gradient, number), self.pace, out=self.change)

    @abstractmethod
    def direction(self, g: Floats, number: int) -> Floats: ...


class SGD(Optimiser):
    memories = 0

    def direction(self, g: Floats, number: int) -> Floats:
        return g


class Momentum(Optimiser):
    memories = 1

    def __init__(self, weights: Floats, rate: float | Floats) -> None:
        super().__init__(weights, rate)
        self.velocity: Floats = self.memory[0]
        self.kept = constant(0.9, weights)

    def direction(self, g: Floats, number: int) -> Floats:
        # v = 0.9 v + g
        self.velocity *= self.kept
        self.velocity += g
        return self.velocity


class Adam(Optimiser):
    """Kingma and Ba, 2015. It divides by the usual size of g, so a weak signal is amplified."""

    memories = 2
    BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8

    def __init__(self, weights: Floats, rate: float | Floats) -> None:
        super().__init__(weights, rate)
        self.m: Floats = self.memory[0]
        self.v: Floats = self.memory[1]
        self.beta1, self.beta2 = constant(self.BETA1, weights), constant(self.BETA2, weights)
        self.epsilon = constant(0, weights)

    def direction(self, g: Floats, number: int) -> Floats:
        # Fading sums of g and of g²
        self.m *= self.beta1
        self.m += g
        self.v *= self.beta2
        self.v += np.square(g, out=self.change)
        # Dividing each by the sum of its fading factors gives the paper's means m̂ and v̂. That is
        # the same for every weight, so it goes into ε and the pace.
        m_count = (1 - self.BETA1**number) / (1 - self.BETA1)
        v_count_root = ((1 - self.BETA2**number) / (1 - self.BETA2)) ** 0.5
        self.epsilon[()] = self.EPSILON * v_count_root
        self.pace[()] = self.rate * (v_count_root / m_count)
        # m̂ / (√v̂ + ε)
        direction = np.sqrt(self.v, out=self.change)
        direction += self.epsilon
        np.divide(self.m, direction, out=direction)
        return direction


OPTIMISERS: dict[str, type[Optimiser]] = {"sgd": SGD, "momentum": Momentum, "adam": Adam}
