"""A user's formula in x1 and x2, evaluated with the same bits on every processor."""

import re
from typing import Any

import numpy as np

from fnnlab_shared.errors import Invalid
from fnnlab_shared.expressions import FUNCTIONS, Expression
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths import portable
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs.base import located

FIELD = "generator.formula"
LARGEST = 1e12
LEFT_SIDE = re.compile(r"^\s*(y|f\s*\([\w\s,;]*\))\s*=(?!=)")  # as in y = … or f(x) = …


def _round(x: Any, places: Any) -> Any:
    scale = portable.power(np.float64(10), places)
    return np.sign(x) * np.floor(abs(x) * scale + 0.5 + 1e-9) / scale


PORTABLE: dict[str, Any] = {
    name: FUNCTIONS[name] for name in ("abs", "sqrt", "floor", "ceil", "min", "max")
} | {
    "exp": portable.exp,
    "ln": portable.ln,
    "log2": lambda x: portable.ln(x) / portable.LN_2,
    "log10": lambda x: portable.ln(x) / 2.302585092994046,
    "sin": lambda x: portable.sin_pi(x / np.pi),
    "cos": lambda x: portable.sin_pi(x / np.pi + 0.5),
    "tanh": portable.tanh,
    "round": _round,
}


class Formula:
    """`x` is short for x1. A condition always has both features, so that it draws a region."""

    def __init__(self, text: str) -> None:
        text = re.sub(r"\bx(?![a-z0-9_₁₂])", "x1", LEFT_SIDE.sub("", text.lower()))
        with located(FIELD):
            self._expression = found = Expression(text, ["x1", "x2"], PORTABLE, portable.power)
        self.features = 2 if "x2" in found.names or found.is_condition else 1

    def __call__(self, *x: Floats) -> Floats:
        named = {f"x{n}": each for n, each in enumerate(x, 1)}
        y: Floats = np.broadcast_to(self._expression(named), x[0].shape) + 0.0
        for row in np.flatnonzero(~(np.abs(y) <= LARGEST))[:1]:
            place = "; ".join(f"{name} = {number(each[row], 'g')}" for name, each in named.items())
            detail = _(
                "At {place} the formula has no value, or one that is too large. It needs one "
                "everywhere from −1 to 1.",
                place=place,
            )
            raise Invalid(detail, field=FIELD)
        if y.min() == y.max():
            detail = _(
                "The formula gives the same at every point from −1 to 1, so there is nothing to "
                "learn."
            )
            raise Invalid(detail, field=FIELD)
        return y
