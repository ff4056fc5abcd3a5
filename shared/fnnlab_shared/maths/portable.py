"""Sine and exp for making data. NumPy's own differ in their last bit from processor to processor.

These are Taylor's series, in operations whose rounding is the same everywhere.
"""

from math import factorial
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval


def sin_pi(x: Any) -> Any:
    """sin(π x)"""
    turns = np.rint(x)
    angle = np.pi * (x - turns)  # within ±π/2. Each half turn that is left out changes the sign
    series = polyval(angle * angle, [(-1) ** n / factorial(2 * n + 1) for n in range(12)])
    return (1 - 2 * (turns % 2)) * angle * series


def exp(x: Any) -> Any:
    doublings = np.rint(x / 0.6931471805599453)
    series = polyval(x - doublings * 0.6931471805599453, [1 / factorial(n) for n in range(15)])
    return np.ldexp(series, doublings.astype(np.int32))
