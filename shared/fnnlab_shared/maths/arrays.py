"""Array types, and memory laid out the way the processor likes it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Stack = tuple[int, ...]  # (runs,), or () for one network
Product = Callable[[Floats, Floats, Floats], object]  # a, b, and where a b is written

CACHE_LINE = 64


def zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector load has to fetch two lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def side_by_side(runs: int, units: int, rows: int, dtype: DTypeLike) -> NDArray[Any]:
    """(runs, units, rows), with one unit's rows of all runs next to each other in memory.

    A sum over the units then works on a few long lines, and not on many short ones.
    """
    return zeros((units, runs, rows), dtype).swapaxes(0, 1)


def zeros_like(signals: Floats, units: int | None = None) -> NDArray[Any]:
    """Laid out in the same way."""
    *stack, own_units, rows = signals.shape
    if stack and signals.strides[0] < signals.strides[1]:
        return side_by_side(stack[0], units or own_units, rows, signals.dtype)
    return zeros((*stack, units or own_units, rows), signals.dtype)


def constant(value: float | Floats, like: Floats) -> Floats:
    """A number in the precision of `like`. NumPy would convert a plain float on every call."""
    return np.array(value, like.dtype)


def thin_product(a: Floats, b: Floats, out: Floats) -> None:
    """For matrices that may be one row or column. `matmul` is slow for a column times a row."""
    (np.multiply if a.shape[-1] == 1 else np.matmul)(a, b, out)
