"""Turns a NumPy formula into machine code, by calling it with stand-ins that note each operation.

Only operations are used whose rounding IEEE 754 fixes, so every processor gives the same bits.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from fnnlab_shared.maths.arrays import LANES

VECTOR, WHOLE = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


def call(code: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(VECTOR, [VECTOR] * len(vectors))
    function = cgutils.get_or_insert_function(code.module, kind, f"llvm.{name}.v{LANES}f32")
    return code.call(function, vectors)


def spread(code: Any, number: Any) -> Any:
    """The same number in every lane."""
    convert = code.sitofp if isinstance(number.type, ir.IntType) else code.fptrunc
    number = convert(number, VECTOR.element)
    first = code.insert_element(VECTOR(None), number, ir.IntType(32)(0))
    return code.shuffle_vector(first, first, WHOLE(None))


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda code, a, b: code.uitofp(code.fcmp_ordered(sign, a, b), VECTOR)


INSTRUCTIONS: dict[Any, Callable[..., Any]] = {
    np.add: lambda code, a, b: code.fadd(a, b),
    np.subtract: lambda code, a, b: code.fsub(a, b),
    np.multiply: lambda code, a, b: code.fmul(a, b),
    np.divide: lambda code, a, b: code.fdiv(a, b),
    np.negative: lambda code, a: code.fneg(a),
    np.absolute: lambda code, a: call(code, "fabs", a),
    np.sqrt: lambda code, a: call(code, "sqrt", a),
    np.greater: _comparison(">"),
    np.less: _comparison("<"),
    np.where: lambda code, test, a, b: code.select(code.fcmp_ordered("!=", test, VECTOR(0)), a, b),
}
COMPOSED: dict[Any, Callable[..., Any]] = {}  # NumPy's functions in terms of those: arithmetic.py


class Lanes(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for 16 columns of a signal. `at(unit)` writes the code for one line of them."""

    def __init__(self, code: Any, units: Any, at: Callable[[Any], Any]) -> None:
        self.code, self.units, self.at = code, units, cache(at)

    def apply(self, instruction: Callable[..., Any], *operands: Any) -> "Lanes":
        def at(unit: Any) -> Any:
            return instruction(self.code, *(vector_of(each, unit) for each in operands))

        return Lanes(self.code, self.units, at)

    def __array_ufunc__(self, function: Any, _method: str, *operands: Any, **_: Any) -> Any:
        if function in COMPOSED:
            return COMPOSED[function](*operands)
        return self.apply(INSTRUCTIONS[function], *operands)

    def __array_function__(self, function: Any, _types: Any, operands: Any, _: Any) -> Any:
        return self.apply(INSTRUCTIONS[function], *operands)

    def _fold(self, combine: Callable[..., Any], start: float) -> "Lanes":
        """A loop over the units, from the first to the last."""
        code = self.code
        total = cgutils.alloca_once_value(code, VECTOR(start))
        so_far = Lanes(code, self.units, lambda _: code.load(total))
        with cgutils.for_range(code, self.units) as loop:
            code.store(combine(so_far, self).at(loop.index), total)
        result = code.load(total)
        return Lanes(code, self.units, lambda _: result)

    def sum(self, axis: int) -> "Lanes":
        return self._fold(np.add, 0)

    def mean(self, axis: int) -> Any:
        return self.sum(axis) / self._counting(lambda _: self.units)

    def max(self, axis: int) -> "Lanes":
        return self._fold(np.maximum, -np.inf)

    def argmax(self, axis: int) -> "Lanes":
        places: Any = np.where(self < self.max(axis), np.inf, self._counting(lambda unit: unit))
        return Lanes._fold(places, np.minimum, np.inf)

    def _counting(self, number: Callable[[Any], Any]) -> Any:
        return Lanes(self.code, self.units, lambda unit: spread(self.code, number(unit)))


def vector_of(operand: Any, unit: Any) -> Any:
    return operand.at(unit) if isinstance(operand, Lanes) else VECTOR(float(operand))
