"""A model can be fitted to examples, saved as arrays, and asked for outputs.

Heatmaps, predictions, confusion, studies and lessons know no more of it than that.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.losses import first_largest
from fnnlab_shared.packing import Arrays, pack, unpack
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.summary import PartSummary

LEAST_SHARE = 1e-4  # in place of 0, whose logarithm would make the cross entropy infinite


class Answers(NamedTuple):
    """Each has a column for each row that was asked about."""

    logits: Floats  # of a model that gives probabilities by other means, their logarithms
    outputs: Floats  # a probability for each class, or the scaled values
    classes: Integers  # zeros for values

    def at(self, columns: Integers) -> "Answers":
        columns = columns.astype(np.intp, copy=False)
        return Answers._make(each.take(columns, axis=-1) for each in self)


def from_shares(shares: Floats) -> Answers:
    """(classes, rows). Of equal shares, the first class wins."""
    return Answers(np.log(np.maximum(shares, LEAST_SHARE)), shares, first_largest(shares))


class Size(NamedTuple):
    spec: RunSpec
    inputs: int
    classes: int  # 0 for regression
    rows: int  # to train on


class Effort(NamedTuple):
    """What a model is estimated to cost on one core of a modest server."""

    row_seconds: float  # to answer for one row
    saved_bytes: int
    search_seconds: float = 0  # more for a row that it has not been asked about before
    fitting_seconds: float = 0  # of all epochs
    step_seconds: float = 0  # of the longest call of `fit`, unless it keeps that short by itself
    step_bytes: int = 0
    working_bytes: int = 0  # that a checkpoint holds besides what is saved


class Model(ABC):
    """Inputs are (rows, inputs + 1), as `Examples.rows` gives them, with a last column of ones."""

    def __init__(self, examples: Examples) -> None:
        self.examples, self.spec = examples, examples.spec
        self.arrays: Arrays = {}  # all that it has learnt, and that fitting needs to go on

    @abstractmethod
    def start(self) -> None:
        """Become the model of epoch 0."""

    @abstractmethod
    def predict(self, inputs: Floats) -> Answers: ...

    def save(self) -> bytes:
        """As a frame stores it."""
        return pack(self.arrays)

    def load(self, saved: bytes) -> None:
        self.arrays = unpack(saved)

    def weight_layers(self) -> list[tuple[Floats, str]]:
        """If it has any: (units, inputs + 1) with the bias last, and the activation."""
        return []

    @property
    def nonzero_weights(self) -> int:
        """Without the biases."""
        return sum(int(np.count_nonzero(layer[:, :-1])) for layer, _name in self.weight_layers())

    def facts(self) -> dict[str, int]:
        """For the summary."""
        return {}

    def advice(self, train: PartSummary, dead_share: float) -> list[str]:
        """What went wrong in fitting it, as stored messages."""
        return []

    def losses(self, inputs: Floats, targets: np.ndarray) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.spec.row_loss(*self.compared(self.predict(inputs), targets)))

    def compared(self, answers: Answers, targets: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """z, p and y, which is what a loss takes. A sigmoid's one p is the second class's."""
        return answers.logits, answers.outputs[-len(answers.logits) :], self.wanted(targets).T

    def wanted(self, targets: np.ndarray, dtype: DTypeLike | None = None) -> Floats:
        """y, (rows, output units): the outputs that would be perfect."""
        dtype = dtype or self.spec.dtype
        if self.spec.architecture.output == "softmax":
            return np.eye(len(self.examples.selection.classes), dtype=dtype).take(targets, axis=0)
        return np.column_stack([targets]).astype(dtype, order="C")


class SelfFitting(Model):
    """Any kind but the trained network. An epoch is a stage of the fit, such as a tree's depth."""

    # For a loop that NumPy cannot speed up. The worker puts its compiler here.
    compiled: Callable[..., Callable[..., None]] = staticmethod(partial)

    @classmethod
    def check(cls, size: Size) -> None:
        """Refuse settings that do not suit the data."""

    @classmethod
    @abstractmethod
    def effort(cls, size: Size) -> Effort: ...

    @abstractmethod
    def fit(self) -> bool:
        """Do a short piece of the next epoch's work. True: that epoch is complete."""

    @property
    def is_complete(self) -> bool:
        """More epochs would change nothing, so the run ends."""
        return False

    def restore(self, arrays: Arrays) -> None:
        """Go on from where `arrays` were after some call of `fit`."""
        self.arrays = {name: each.copy() for name, each in arrays.items()}

    def own_metrics(self) -> Arrays:
        """Any of `penalty`, `dead_share` and `norms` that this kind has."""
        return {}
