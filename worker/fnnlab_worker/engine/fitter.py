"""Fitting a model in short stretches, between which it can be saved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.models.model import SelfFitting
from fnnlab_shared.packing import Arrays
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.results.metrics import MetricLayout
from fnnlab_worker.engine.compiler import compiled

BLOCK_SECONDS = 0.01  # as estimated
MOST_BLOCK_VALUES = 100_000


@dataclass(frozen=True)
class Readings:
    """Of some epochs in a row. Each is (epochs, …)."""

    saved: Sequence[np.ndarray] | np.ndarray  # the model, with the bytes that a frame stores
    decisions: list[np.ndarray]  # for each part, the class given to each row
    means: Floats  # (epochs, parts, the layout's formulas)
    penalty: Floats
    dead_share: Floats
    norms: Floats  # (epochs, layers)
    is_last: bool = False  # the model is complete, however many epochs were allowed


class PlainFitter:
    """For a model that fits itself. It is measured by asking it about every row."""

    def __init__(self, model: SelfFitting) -> None:
        self.model, self.layout = model, MetricLayout.of(model.spec)
        self.parts = self.layout.rows_of(model.examples)
        model.compiled = compiled
        model.start()
        cost = Cost.of(model.examples)
        quick = int(BLOCK_SECONDS / cost.forward_seconds(1))
        rows = max(1, min(quick, MOST_BLOCK_VALUES // (cost.classes + 4)))
        self.blocks = [
            (part, slice(start, start + rows))
            for part, (inputs, _) in enumerate(self.parts)
            for start in range(0, len(inputs), rows)
        ]
        self.measured = np.array(0)  # blocks of this epoch. After the last, the next is fitted
        self.means = np.zeros((len(self.parts), len(self.layout.formulas)))
        self.decisions = np.zeros((len(self.parts), max(len(y) for _, y in self.parts)), np.uint16)

    def advance(self, seconds: float, last_epoch: int) -> Readings | None:
        """Do a short piece of work. There are readings if that completes an epoch."""
        if self.measured == len(self.blocks):
            if self.model.fit():
                self.measured[()], self.means[:] = 0, 0
            return None
        part, rows = self.blocks[int(self.measured)]
        inputs, targets = self.parts[part]
        answers = self.model.predict(inputs[rows])
        compared = self.model.compared(answers, targets[rows])
        self.means[part] += [each(*compared).sum() / len(inputs) for each in self.layout.formulas]
        self.decisions[part, rows][: len(answers.classes)] = answers.classes
        self.measured += 1
        if self.measured < len(self.blocks):
            return None
        own = {"penalty": 0, "dead_share": 0, "norms": np.zeros(self.layout.layers)}
        return Readings(
            [np.frombuffer(self.model.save(), np.uint8)],
            [self.decisions[None, n, : len(y)] for n, (_, y) in enumerate(self.parts)],
            self.means[None],
            **{name: np.array([each]) for name, each in (own | self.model.own_metrics()).items()},
            is_last=self.model.is_complete,
        )

    def save(self) -> Arrays:
        own = {"measured": self.measured, "means": self.means, "decisions": self.decisions}
        return own | {f"model {name}": each for name, each in self.model.arrays.items()}

    def restore(self, saved: Arrays) -> None:
        self.measured, self.means, self.decisions = (
            saved[name].copy() for name in ("measured", "means", "decisions")
        )
        self.model.restore({k[6:]: v for k, v in saved.items() if k.startswith("model ")})
