"""The few array operations that the network is written in. The worker has compiled forms of them.

Each writes into `out`, as making a new array would take longer than a small step of training.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Formula = Callable[..., Any]  # of arrays and numbers, in NumPy's terms

LANES = 16  # compiled code takes so many columns at once
CACHE_LINE = 64


def assign(out: Floats | tuple[Floats, ...], formula: Formula, *arguments: Any) -> None:
    """out = formula(arguments)"""
    if isinstance(out, tuple):
        for each, result in zip(out, formula(*arguments), strict=True):
            each[...] = result
    else:
        out[...] = formula(*arguments)


def multiply(out: Floats, formula: Formula, *arguments: Any) -> None:
    """out *= formula(arguments)"""
    out *= formula(*arguments)


def matmul(out: Floats, a: Floats, b: Floats) -> None:
    """out = a b"""
    np.matmul(a, b, out)


def add_matmul(out: Floats, a: Floats, b: Floats) -> None:
    """out += a b"""
    out += a @ b


def take(out: Floats, table: Floats, rows: Integers) -> None:
    """Some rows of a table become the columns of `out`. The last one fills any that are left."""
    out[...] = table[rows.take(np.arange(out.shape[1]), mode="clip")].T


def same(x: Floats) -> Floats:
    return x


def whole_lanes(columns: int) -> int:
    return -(-columns // LANES) * LANES


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Floats:
    """They start on a cache line, so that no vector has to be fetched from two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)
