"""Bringing features to a common size: the network sees (x − offset) / scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fnnlab_shared.maths.arrays import Floats

FURTHEST = 6  # with "tempered", no training value ends up further from 0
SILENCING = 1e30  # a scale that makes any value 0


@dataclass(frozen=True)
class Scaling:
    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, method: str, rows: Floats) -> "Scaling":
        """`rows` is (rows, features). Pass training rows only, or the held-out ones leak in."""
        if method == "none":
            return cls(np.zeros(rows.shape[1]), np.ones(rows.shape[1]))
        if method == "common":  # for pixels: one scale for all, and 0 stays 0
            largest = max(-rows.min(), rows.max()) or 1
            return cls(np.zeros(rows.shape[1]), np.full(rows.shape[1], float(largest)))
        low, high = rows.min(axis=0), rows.max(axis=0)
        if method == "tempered":
            # As "standard", but a pixel that is nearly always 0 must not shout when it is not.
            # One that never varied in training has weights that learnt nothing, so it is silenced.
            offset, deviation = _moments(rows, np.maximum(-low, high))
            reach = np.maximum(high - offset, offset - low)
            scale = np.maximum(deviation, reach / FURTHEST)
            return cls(offset, np.where((high > low) & (scale > 0), scale, SILENCING))
        if method == "minmax":  # onto [−1, 1]
            offset, scale = (high + low) / 2, (high - low) / 2
        else:  # mean 0, standard deviation 1
            offset, scale = _moments(rows, np.maximum(-low, high))
        return cls(offset, np.where(high > low, scale, 1.0))  # a constant feature becomes 0

    def apply(self, rows: Floats, columns: Any = ...) -> Floats:
        """`columns` says which features `rows` holds, if not all."""
        scaled: Floats = (rows - self.offset[columns]) / self.scale[columns]
        return scaled

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.scale + self.offset


def _moments(rows: Floats, largest: Floats) -> tuple[Floats, Floats]:
    """Mean and deviation. In units of a power of two, no square overflows and no bit changes."""
    unit = np.ldexp(np.ones_like(largest), np.frexp(largest)[1] - 1)
    work = rows / unit
    work -= (mean := work.mean(axis=0))
    return mean * unit, np.sqrt(np.square(work, out=work).mean(axis=0)) * unit
