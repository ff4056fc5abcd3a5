"""Functions for making data. NumPy's own differ in their last bit from processor to processor.

These are Taylor's series, in operations whose rounding is the same everywhere.
"""

from functools import reduce
from math import factorial
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

LN_2 = 0.6931471805599453


def sin_pi(x: Any) -> Any:
    """sin(π x)"""
    turns = np.rint(x)
    angle = np.pi * (x - turns)  # within ±π/2. Each half turn that is left out changes the sign
    series = polyval(angle * angle, [(-1) ** n / factorial(2 * n + 1) for n in range(12)])
    return (1 - 2 * (turns % 2)) * angle * series


def exp(x: Any) -> Any:
    x = np.clip(x, -800, 800)  # beyond which it is 0 or infinite anyway
    doublings = np.rint(np.nan_to_num(x) / LN_2)
    series = polyval(x - doublings * LN_2, [1 / factorial(n) for n in range(15)])
    return np.ldexp(series, doublings.astype(np.int32))


def ln(x: Any) -> Any:
    """x = m 2ⁿ with m near 1, and ln m = 2 (s + s³/3 + s⁵/5 + …) for s = (m − 1) / (m + 1)."""
    doublings = np.frexp(x * 0.7071067811865476)[1]
    m = np.ldexp(x, -doublings)
    s = (m - 1) / (m + 1)
    found = doublings * LN_2 + 2 * s * polyval(s * s, [1 / n for n in range(1, 23, 2)])
    return np.select([x == 0, x == np.inf, x > 0], [-np.inf, np.inf, found], np.nan)


def tanh(x: Any) -> Any:
    return 1 - 2 / (exp(2 * x) + 1)


def power(x: Any, y: Any) -> Any:
    if np.ndim(y) == 0 and y % 1 == 0 and abs(y) <= 16:  # so that 2^3 is exactly 8
        product = reduce(np.multiply, [x] * int(abs(y)), np.ones_like(x))
        return product if y >= 0 else 1 / product
    sign = np.where(x >= 0, 1, np.where(y % 1 == 0, 1 - 2 * (y % 2), np.nan))
    return np.where(y == 0, 1, sign * exp(y * ln(abs(x))))
