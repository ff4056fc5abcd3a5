"""Output layers and their losses, each loss with its gradient directly below it.

z are the logits, p the outputs, and y the targets. Losses are for each row, and gradients are with
respect to z.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import DTypeLike

from fnnlab_shared.maths.arrays import Floats, Integers, Product, constant, thin_product, zeros_like

UNITS = -2  # the axis of (units, rows) that the sums below run over


def add_units(terms: Floats, out: Floats) -> Floats:
    """Σ over the output units: (units, rows) → (1, rows)."""
    np.add.reduce(terms, UNITS, out=out, keepdims=True)
    return out


class Output(ABC):
    def __init__(self, logits: Floats, product: Product = thin_product) -> None:
        self.z, self.product = logits, product
        self.p, self.error, self.terms = (zeros_like(logits) for _ in range(3))
        self.half = constant(0.5, logits)

    @staticmethod
    def targets(values: np.ndarray, units: int, dtype: DTypeLike) -> Floats:
        """One value for each row, or with several units a line of them → y, (…, units, rows)."""
        return (values[..., None, :] if units == 1 else values.mT).astype(dtype, order="C")

    @abstractmethod
    def forward(self) -> Floats:
        """p from z."""

    def compare(self, y: Floats) -> None:
        """Hold p against the target. Every loss and every gradient starts from here."""
        self.y = y
        np.subtract(self.p, y, out=self.error)

    def mse(self, out: Floats) -> Floats:
        # ½ Σ (pᵢ − yᵢ)²
        add_units(np.square(self.error, out=self.terms), out)
        out *= self.half
        return out

    def absolute_error(self, out: Floats) -> Floats:
        # Σ |pᵢ − yᵢ|
        return add_units(np.abs(self.error, out=self.terms), out)

    @abstractmethod
    def mse_gradient(self) -> Floats:
        """The error p − y, passed back through the output function."""

    def loss(self, name: str, out: Floats) -> Floats:
        return self.mse(out)

    def gradient(self, name: str) -> Floats:
        return self.mse_gradient()


class Identity(Output):
    """For regression: the output is any number."""

    def forward(self) -> Floats:
        self.p = self.z
        return self.p

    def mse_gradient(self) -> Floats:
        # p − y
        return self.error


class Classifier(Output):
    @abstractmethod
    def decide(self, out: Integers) -> None:
        """The most probable class of each row; of equally probable ones, the first."""

    @abstractmethod
    def cross_entropy(self, out: Floats) -> Floats:
        """−ln of the probability given to the true class, computed from the logits."""

    def cross_entropy_gradient(self) -> Floats:
        # p − y, for softmax and for the logistic function alike: the logarithm undoes their slope.
        return self.error

    def loss(self, name: str, out: Floats) -> Floats:
        return self.mse(out) if name == "mse" else self.cross_entropy(out)

    def gradient(self, name: str) -> Floats:
        return self.mse_gradient() if name == "mse" else self.cross_entropy_gradient()


class Softmax(Classifier):
    """A unit for each class. y is 1 for the true class and 0 for the others."""

    def __init__(self, logits: Floats, product: Product = thin_product) -> None:
        super().__init__(logits, product)
        self.shifted = zeros_like(logits)
        self.totals, self.spare = zeros_like(logits), zeros_like(logits, units=1)
        classes = logits.shape[UNITS]
        self.ones = np.ones((classes, classes), logits.dtype)  # times this, each unit gets the sum
        self.countdown = np.arange(classes, dtype=np.min_scalar_type(classes))[::-1, None].copy()

    @staticmethod
    def targets(values: np.ndarray, units: int, dtype: DTypeLike) -> Floats:
        one_hot: Floats = (values[..., None, :] == np.arange(units)[:, None]).astype(dtype)
        return one_hot

    def forward(self) -> Floats:
        # pᵢ = e^zᵢ / Σ e^zⱼ. Subtracting the largest z changes no p, and nothing can overflow.
        self.shifted[...] = np.maximum.reduce(self.z, UNITS, out=self.spare, keepdims=True)
        np.subtract(self.z, self.shifted, out=self.shifted)  # faster than broadcasting
        np.exp(self.shifted, out=self.p)
        self.product(self.ones, self.p, self.totals)
        self.p /= self.totals
        return self.p

    def decide(self, out: Integers) -> None:
        # The shifted z is 0 where z is largest. `argmax` would make a call for every row.
        places_from_the_end = np.equal(self.shifted, 0).view(np.uint8) * self.countdown
        np.subtract(self.countdown[0], np.maximum.reduce(places_from_the_end, UNITS), out=out)

    def cross_entropy(self, out: Floats) -> Floats:
        # −Σ yᵢ ln pᵢ = ln Σ e^zⱼ − Σ yᵢ zᵢ, which stays exact when p is too small to store
        np.multiply(self.y, self.shifted, out=self.terms)
        np.log(self.totals[..., :1, :], out=out)
        out -= add_units(self.terms, self.spare)
        return out

    def mse_gradient(self) -> Floats:
        # pᵢ ((pᵢ − yᵢ) − Σ pⱼ (pⱼ − yⱼ)). The factor pᵢ comes from the softmax Jacobian,
        # and is why a confidently wrong network barely learns from this loss.
        np.multiply(self.p, self.error, out=self.terms)
        np.subtract(self.error, add_units(self.terms, self.spare), out=self.terms)
        self.terms *= self.p
        return self.terms


class Logistic(Classifier):
    """One unit for two classes. p is the probability of the second, and y is 0 or 1."""

    def forward(self) -> Floats:
        # 1 / (1 + e^−z)
        np.exp(np.negative(self.z, out=self.p), out=self.p)
        self.p += 1
        np.reciprocal(self.p, out=self.p)
        return self.p

    def decide(self, out: Integers) -> None:
        np.greater(self.z[..., 0, :], 0, out=out)

    def cross_entropy(self, out: Floats) -> Floats:
        # −(y ln p + (1 − y) ln(1 − p)) = ln(1 + e^∓z), with − where y is 1
        np.subtract(1, np.add(self.y, self.y, out=out), out=out)
        out *= self.z
        np.logaddexp(0, out, out=out)
        return out

    def mse_gradient(self) -> Floats:
        # (p − y) p (1 − p)
        np.subtract(1, self.p, out=self.terms)
        self.terms *= self.p
        self.terms *= self.error
        return self.terms


OUTPUTS: dict[str, type[Output]] = {"softmax": Softmax, "sigmoid": Logistic, "linear": Identity}
