"""Activation functions, each with its derivative directly below it.

`forward` turns the weighted sums z into outputs a, in place. Every derivative here can be written
in terms of a alone, so z need not be kept.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from fnnlab_shared.maths.arrays import Floats, constant, zeros_like


class Activation(ABC):
    silences_half: ClassVar[bool] = False  # decides between He and Glorot initial weights

    def __init__(self, outputs: Floats, signal: Floats) -> None:
        self.a, self.signal = outputs, signal
        self.one = constant(1, outputs)
        self.zero = constant(0, outputs)
        self.slope: NDArray[Any] = zeros_like(outputs)

    @abstractmethod
    def forward(self) -> None:
        """a = f(z)"""

    @abstractmethod
    def derivative(self) -> None:
        """slope = f′(z)"""

    def backward(self) -> None:
        """signal ·= f′(z)"""
        self.derivative()
        self.signal *= self.slope


class ReLU(Activation):
    silences_half = True

    def __init__(self, outputs: Floats, signal: Floats) -> None:
        super().__init__(outputs, signal)
        self.floor = zeros_like(outputs)  # NumPy vectorises max(array, array) only
        # NumPy is twice as fast at the derivative if a number's bits are read as a whole number.
        # That is 0 only for 0, and times 1 it stays as it is.
        bits = np.dtype(f"u{outputs.itemsize}")
        self.a_bits, self.signal_bits = outputs.view(bits), signal.view(bits)
        self.slope = self.slope.view(bits)

    def forward(self) -> None:
        # max(z, 0)
        np.maximum(self.a, self.floor, out=self.a)

    def derivative(self) -> None:
        # 1 where z > 0, else 0
        np.sign(self.a_bits, out=self.slope)

    def backward(self) -> None:
        self.derivative()
        self.signal_bits *= self.slope


class LeakyReLU(Activation):
    silences_half = True
    LEAK = 0.01

    def __init__(self, outputs: Floats, signal: Floats) -> None:
        super().__init__(outputs, signal)
        self.leak = constant(self.LEAK, outputs)
        self.rise = self.one - self.leak

    def forward(self) -> None:
        # max(z, 0.01 z)
        leaked = np.multiply(self.a, self.leak, out=self.slope)
        np.maximum(self.a, leaked, out=self.a)

    def derivative(self) -> None:
        # 1 where z > 0, else 0.01
        slope = np.greater(self.a, self.zero, out=self.slope)
        slope *= self.rise
        slope += self.leak


class Tanh(Activation):
    def forward(self) -> None:
        np.tanh(self.a, out=self.a)

    def derivative(self) -> None:
        # 1 − a²
        squared = np.square(self.a, out=self.slope)
        np.subtract(self.one, squared, out=self.slope)


class Sigmoid(Activation):
    def forward(self) -> None:
        # 1 / (1 + e^−z). Where e^−z overflows to infinity, the quotient is rightly 0.
        a = np.negative(self.a, out=self.a)
        np.exp(a, out=a)
        a += self.one
        np.divide(self.one, a, out=a)

    def derivative(self) -> None:
        # a (1 − a)
        slope = np.subtract(self.one, self.a, out=self.slope)
        slope *= self.a


class Linear(Activation):
    def forward(self) -> None:
        """a = z"""

    def derivative(self) -> None:
        # 1
        self.slope.fill(1)


class Heaviside(Activation):
    def forward(self) -> None:
        # 1 where z > 0, else 0
        np.greater(self.a, self.zero, out=self.a)

    def derivative(self) -> None:
        # 0 wherever it exists, which is why such a network cannot be trained
        self.slope.fill(0)


ACTIVATIONS: dict[str, type[Activation]] = {
    "relu": ReLU,
    "leaky_relu": LeakyReLU,
    "tanh": Tanh,
    "sigmoid": Sigmoid,
    "linear": Linear,
    "heaviside": Heaviside,
}
