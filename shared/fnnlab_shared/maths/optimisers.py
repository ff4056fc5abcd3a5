"""Ways to turn a gradient into a step.

Each takes the weights w, the loss's gradient g and the L2 penalty's `pull`, two numbers m and v
that it may remember for each weight, the learning rate, and the step's number t, counted from 1.
It gives the new w, m and v.
"""

from typing import Any, NamedTuple

import numpy as np

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.arrays import Floats, Formula


class Optimiser(NamedTuple):
    title: str
    update: Formula
    usual: dict[str, float]  # the settings that it comes with


def sgd(w: Floats, g: Floats, pull: Floats, m: Floats, v: Floats, rate: float, t: int) -> Any:
    return w - rate * (g + pull), m, v


def momentum(w: Floats, g: Floats, pull: Floats, m: Floats, v: Floats, rate: float, t: int) -> Any:
    m = 0.9 * m + (g + pull)
    return w - rate * m, m, v


def adam(w: Floats, g: Floats, pull: Any, m: Floats, v: Floats, rate: float, t: int) -> Any:
    """Kingma and Ba, 2015. It divides by the usual size of g, so a weak signal is amplified."""
    m = 0.9 * m + 0.1 * (g + pull)
    v = 0.999 * v + 0.001 * (g + pull) ** 2
    m_fix, v_fix = 1 / (1 - 0.9**t), 1 / (1 - 0.999**t)  # both means began at 0
    return w - rate * m_fix * m / (np.sqrt(v_fix * v) + 1e-8), m, v


def adamw(w: Floats, g: Floats, pull: Floats, m: Floats, v: Floats, rate: float, t: int) -> Any:
    """Loshchilov and Hutter, 2019. The penalty shrinks w directly, and Adam does not rescale it."""
    return adam(w - rate * pull, g, 0, m, v, rate, t)


OPTIMISERS = {
    "sgd": Optimiser(marked("Gradient descent"), sgd, usual={"learning_rate": 0.5}),
    "momentum": Optimiser(marked("Momentum"), momentum, usual={"learning_rate": 0.1}),
    "adam": Optimiser(marked("Adam"), adam, usual={"learning_rate": 0.01}),
    "adamw": Optimiser(marked("AdamW"), adamw, usual={"learning_rate": 0.01, "l2": 0.01}),
}
