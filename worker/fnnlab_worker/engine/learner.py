"""What training and solving have in common: a stack of networks, their rows, and a meter."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.network import Network
from fnnlab_shared.maths.penalties import Penalty
from fnnlab_shared.maths.weights import Weights
from fnnlab_shared.packing import Arrays
from fnnlab_worker.engine.meter import Meter


class Learner(ABC):
    """Call `meter.measure` and `train` in turn, once each for an epoch. Either can be interrupted.

    The members of a stack share what `Cost.shape` lists. Their data, seeds, rates and penalties
    may differ.
    """

    steps_per_epoch: int

    def __init__(self, members: Sequence[Examples], *, loss_only: bool = False) -> None:
        first, sizes = members[0].spec, members[0].layer_sizes
        self.loss, self.steps = first.loss, 0
        self.stack = Weights(sizes, (len(members),), first.dtype)
        for run, member in enumerate(members):
            member.start(self.stack.of(run))
        self.settings = [member.spec.training for member in members]
        self.penalty = Penalty(
            self.stack,
            l1=[each.l1 for each in self.settings],
            l2=[each.l2 for each in self.settings],
            on_bias=[each.penalize_bias for each in self.settings],
        )
        self.parts = []
        for part, size in enumerate(members[0].part_sizes.values()):
            if size:
                inputs, targets = zip(*(member.part(part) for member in members), strict=True)
                self.parts.append((_stacked(inputs), _stacked(targets)))
        self.rows = self.parts[0][0].shape[1]
        self.batch_size = min(first.training.batch_size or self.rows, self.rows)
        functions = first.architecture.activation, first.architecture.output
        self.network = cache(
            lambda rows, stack: Network(sizes, *functions, rows, stack, first.dtype)
        )
        self.meter = Meter(
            self.stack,
            self.parts,
            self.network,
            self.loss,
            loss_only=loss_only,
            with_gradient=not loss_only or self.batch_size == self.rows,
        )

    @property
    def epoch(self) -> int:
        """The number of passes completed."""
        return self.steps // self.steps_per_epoch

    @property
    def mid_epoch(self) -> bool:
        return self.steps % self.steps_per_epoch > 0

    @abstractmethod
    def train(self, deadline: float) -> bool:
        """Take steps, at least one, until the epoch ends (True) or the deadline passes (False)."""

    @abstractmethod
    def _memory(self) -> np.ndarray:
        """What else it remembers, (runs, …)."""

    def save(self, run: int) -> Arrays:
        own = {name: array[run] for name, array in self._arrays().items()}
        return own | {"position": np.array([self.steps, self.meter.done])}

    def restore(self, run: int, saved: Arrays) -> None:
        """The runs of a stack must all have been saved at the same position."""
        for name, array in self._arrays().items():
            array[run] = saved[name]
        self.steps, self.meter.done = saved["position"].tolist()

    def _arrays(self) -> Arrays:
        return {"weights": self.stack.flat, "memory": self._memory(), **self.meter.state()}


def _stacked(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0][None] if len(arrays) == 1 else np.stack(arrays)  # one may be too large to copy
