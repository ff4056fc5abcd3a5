"""Prices on large weights, each with what it does to a step directly below it."""

from typing import Any, NamedTuple

import numpy as np

from fnnlab_shared.maths.arrays import Formula


class Penalty(NamedTuple):
    value: Formula  # of each weight
    effect: Formula
    strength: Any = None  # a run's l1 or l2 for each weight, and 0 for a bias that is spared


L2 = Penalty(
    value=lambda w, l2: l2 / 2 * w**2,
    effect=lambda w, l2: l2 * w,  # its derivative, which pulls w towards 0
)
L1 = Penalty(
    value=lambda w, l1: l1 * abs(w),
    # The new w: rate · l1 nearer to 0, but not past it. A step along the derivative would
    # overshoot, and no weight would ever be exactly 0.
    effect=lambda w, l1, rate: w - np.maximum(np.minimum(w, rate * l1), -rate * l1),
)
