"""The data points that are drawn on a heatmap, and what its axes mean."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import TRAIN, UNUSED
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.seeds import sample

MOST_POINTS = 2000  # more would only hide the heatmap


@dataclass(frozen=True, eq=False)
class Points:
    row: Integers  # counted from 1 over the source's data rows
    x: Floats
    y: Floats
    target: np.ndarray  # positions in the run's classes, or for regression the values
    held_out: NDArray[np.bool_]
    categories: list[list[str] | None]  # for each axis, the labels that 0, 1, … stand for
    fixed: dict[str, str | float]  # where the features stay that are not on an axis

    @classmethod
    def of(cls, examples: Examples) -> "Points":
        chosen, spec = examples.selection, examples.spec
        rows = sample(np.flatnonzero(examples.parts < UNUSED), MOST_POINTS)
        axes = [spec.features.index(name) for name in spec.heatmaps.axes]
        x, *y = (chosen.inputs[rows, axis].astype(float) for axis in axes)
        return cls(
            row=chosen.source_rows[rows] + 1,
            x=x,
            y=y[0] if y else np.zeros(len(rows)),
            target=chosen.targets[rows],
            held_out=examples.parts[rows] != TRAIN,
            categories=[list(chosen.features[axis].labels or ()) or None for axis in axes],
            fixed=fixed_features(examples),
        )

    @property
    def span(self) -> tuple[float, float]:
        return self.target.min(), self.target.max()

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> Self:
        arrays: list[Any] = [
            np.array(reply[name]) for name in ("row", "x", "y", "target", "held_out")
        ]
        return cls(*arrays, *(reply[name] for name in ("categories", "fixed")))


def fixed_features(examples: Examples) -> dict[str, Any]:
    pairs = zip(examples.selection.features, examples.typical, strict=True)
    return {
        c.name: c.shown(value) for c, value in pairs if c.name not in examples.spec.heatmaps.axes
    }
