"""Compiled forms of exp, log and matmul, in which every rounding is fixed.

NumPy and BLAS choose their routines, and so the order of their sums, by the processor.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from fnnlab_shared.maths.arrays import LANES
from fnnlab_worker.engine.lanes import COMPOSED, VECTOR, WHOLE, call, spread

LN2_HIGH, LN2_LOW = 0.693359375, -2.12194440e-4  # ln 2 in two parts: k times the first is exact
ROUNDER = 1.5 * 2**23  # a sum with this has no bits left for a fraction
PROCESSOR = cpu_target.target_context.codegen().magic_tuple()
REGISTERS = 24 if "+avx512f" in PROCESSOR[2] else 6  # for sums. It changes the speed, not the bits


def _fma(a: Any, b: Any, c: Any) -> Any:
    """a b + c, rounded once."""
    return a.apply(lambda code, *vectors: call(code, "fma", *vectors), a, b, c)


def _series(x: Any, factors: Sequence[float]) -> Any:
    return reduce(lambda total, factor: _fma(x, total, factor), reversed(factors))


def _exp_less(x: Any, less: float) -> Any:
    """e^x = 2^k e^r, where r = x − k ln 2 is small enough for Taylor's series."""
    x = np.minimum(np.maximum(x, -80), 80)
    rounded = _fma(x, 1.44269504, ROUNDER + 127)  # its last bits are the exponent of 2^k
    k = rounded - (ROUNDER + 127)
    r = _fma(k, -LN2_LOW, _fma(k, -LN2_HIGH, x))
    power = x.apply(lambda c, v: c.bitcast(c.shl(c.bitcast(v, WHOLE), WHOLE(23)), VECTOR), rounded)
    return _fma(power, r * _series(r, [1 / math.factorial(n) for n in range(1, 8)]), power - less)


def _log(x: Any) -> Any:
    """ln x = k ln 2 + ln m, where m = x / 2^k is near 1, and ln m = 2 artanh((m − 1) / (m + 1))."""

    def exponent(code: Any, vector: Any) -> Any:  # 0x3F3504F3 are the bits of √½
        return code.ashr(code.sub(code.bitcast(vector, WHOLE), WHOLE(0x3F3504F3)), WHOLE(23))

    def mantissa(code: Any, vector: Any) -> Any:
        shift = code.shl(exponent(code, vector), WHOLE(23))
        return code.bitcast(code.sub(code.bitcast(vector, WHOLE), shift), VECTOR)

    k, m = x.apply(lambda code, v: code.sitofp(exponent(code, v), VECTOR), x), x.apply(mantissa, x)
    s = (m - 1) / (m + 1)
    return _fma(k, 0.693147181, s * _series(s * s, [2 / n for n in (1, 3, 5, 7, 9)])) + (x - x)


def _power(a: Any, b: Any) -> Any:
    return math.prod([a] * (b - 1), start=a) if isinstance(b, int) else np.exp(b * math.log(a))


COMPOSED.update(
    {
        np.maximum: lambda a, b: np.where(a < b, b, a),
        np.minimum: lambda a, b: np.where(a > b, b, a),
        np.power: _power,
        np.exp: lambda x: _exp_less(x, 0),
        np.expm1: lambda x: _exp_less(x, 1),
        np.tanh: lambda x: (grown := np.expm1(2 * x)) / (grown + 2),
        np.log: _log,
        np.log1p: lambda x: _log(1 + x) + (x - (1 + x - 1)) / (1 + x),  # and what 1 + x has lost
    }
)


def pieces(code: Any, total: Any, sizes: Sequence[int], stride: int = 1) -> Iterator[list[Any]]:
    """Loops over 0, stride, … up to `total`, taking as many at a time as are still left."""
    done = total.type(0)
    for size in sizes:
        step = total.type(size * stride)
        stop = code.sub(total, code.urem(code.sub(total, done), step))
        with cgutils.for_range_slice(code, done, stop, step) as (start, _):
            yield [code.add(start, total.type(n * stride)) for n in range(size)]
            body = code.block
        once = code.module.add_metadata(["llvm.loop.unroll.disable"])
        node = ir.MDValue(code.module, [once], name=str(len(code.module.metadata)))
        node.operands = (node, once)
        body.terminator.set_metadata("llvm.loop", node)
        done = stop


def _sums(code: Any, a: Any, b: Any, down: Any, across: Any, stride: int) -> list[Any]:
    """Σ a[i, k] b[k, j] for each i and j of a tile, in order of k, kept in registers."""
    sums = [[cgutils.alloca_once_value(code, VECTOR(0)) for _ in across] for _ in down]
    for [k] in pieces(code, a.shape[1], [1], stride):
        rights = [b.load(k, j) for j in across]
        for i, line in zip(down, sums, strict=True):
            left = a.load(i, k) if stride > 1 else spread(code, code.load(a.pointer(i, k)))
            for right, total in zip(rights, line, strict=True):
                code.store(call(code, "fma", left, right, code.load(total)), total)
    return [code.load(total) for line in sums for total in line]


def _unzip(code: Any, vectors: list[Any], level: int) -> list[list[Any]]:
    """Of each two vectors the even lanes, and the odd. Levels 0 and 1 stay within four lanes."""
    evens = [q + b + i for q in (0, 4, 8, 12) for b in (0, 16) for i in (0, 2)]
    if level > 1:
        evens = [q + i for q in (0, 8, 16, 24) for i in range(4)]
    masks = evens, [lane + (4 if level > 1 else 1) for lane in evens]
    pairs = list(zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False))
    return [[code.shuffle_vector(a, b, WHOLE(mask)) for a, b in pairs] for mask in masks]


def matmul(code: Any, out: Any, a: Any, b: Any) -> None:
    """A tile of `out` at a time: some of its lines, and some vectors along them."""
    for across in pieces(code, out.shape[1], [4, 2, 1] if REGISTERS > 6 else [1], LANES):
        fitting = [n for n in (8, 6, 4, 3, 2, 1) if n * len(across) <= REGISTERS]
        for down in pieces(code, out.shape[0], fitting):
            sums = _sums(code, a, b, down, across, 1)
            for place, total in zip(product(down, across), sums, strict=True):
                out.store(total, *place)


def add_matmul(code: Any, out: Any, a: Any, b: Any) -> None:
    """Here the vectors lie along the depth. The lanes' own sums are then added in pairs."""
    for down in pieces(code, out.shape[0], [4, 3, 1] if REGISTERS > 6 else [1]):
        for across in pieces(code, out.shape[1], [4, 3, 2, 1]):
            sums = _sums(code, a, b, down, across, LANES)
            for level in range(4):
                sums = list(map(code.fadd, *_unzip(code, sums, level)))
            for n, i in enumerate(down):
                lanes = list(range(n * len(across), (n + 1) * len(across)))
                mask = type(WHOLE)(WHOLE.element, len(lanes))(lanes)
                line = code.shuffle_vector(sums[0], sums[0], mask)
                out.store(code.fadd(out.load(i, across[0], kind=line.type), line), i, across[0])


def take(code: Any, out: Any, table: Any, rows: Any) -> None:
    """Turns squares of 16 by 16 over, and copies the columns that are left one by one."""
    last = code.sub(rows.shape[0], rows.shape[0].type(1))
    for [start] in pieces(code, out.shape[1], [1], LANES):
        places = [code.add(start, start.type(n)) for n in range(LANES)]
        within = [code.select(code.icmp_signed("<", n, last), n, last) for n in places]
        chosen = [code.load(rows.pointer(n)) for n in within]
        for lines in pieces(code, out.shape[0], [LANES, 1]):
            if len(lines) == 1:
                vectors = [VECTOR(0)]
                for n, row in enumerate(chosen):
                    number = code.load(table.pointer(row, lines[0]))
                    vectors = [code.insert_element(vectors[0], number, WHOLE.element(n))]
            else:
                vectors = [table.load(row, lines[0]) for row in chosen]
                for level in range(4):
                    vectors = [each for half in _unzip(code, vectors, level) for each in half]
            for line, vector in zip(lines, vectors, strict=True):
                out.store(vector, line, start)
