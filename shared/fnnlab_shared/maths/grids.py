"""The regular grid of inputs over which a heatmap is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fnnlab_shared.maths.arrays import Floats

MARGIN = 0.04  # of the data's range, so that no point sits on the edge of the picture


@dataclass(frozen=True, eq=False)
class Grid:
    """A plane through the features, in original units. With one axis it is one cell high."""

    axes: Sequence[int]  # the feature across, and the feature up
    x: Floats
    y: Floats
    typical: Floats  # where each feature stays if it is not an axis

    @classmethod
    def around(
        cls,
        rows: Floats,
        typical: Floats,
        axes: Sequence[int],
        is_category: Sequence[bool],
        side: int,
    ) -> "Grid":
        x, *y = (_axis(rows[:, axis], is_category[axis], side) for axis in axes)
        return cls(axes, x, y[0] if y else np.zeros(1), typical)

    def points(self) -> Floats:
        """(cells, features), with x changing fastest."""
        points = np.tile(self.typical, (len(self.y), len(self.x), 1))
        for axis, values in zip(self.axes, (self.x, self.y[:, None]), strict=False):
            points[..., axis] = values
        return points.reshape(-1, len(self.typical))


def _axis(values: Floats, is_category: bool, side: int) -> Floats:
    low, high = float(values.min()), float(values.max())
    margin = 0.49 if is_category else MARGIN * (high - low) or 1.0
    return np.linspace(low - margin, high + margin, side)
