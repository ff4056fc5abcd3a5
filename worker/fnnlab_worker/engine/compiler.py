"""Gives Numba the compiled forms of maths/arrays.py, and compiles functions that use them.

Compiled code cannot hold Python's functions or lists. So a formula becomes its number in
`FORMULAS`, and a list of matrices becomes a table of their addresses.
"""

import operator
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global

from fnnlab_shared.maths import arrays, losses
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.penalties import L1, L2
from fnnlab_worker.engine import arithmetic
from fnnlab_worker.engine.cache import using_cache
from fnnlab_worker.engine.lanes import VECTOR, Lanes, spread, vector_of

TINY = 1e-30  # smaller results are stored as 0: near float32's limit, processors are very slow
OPTIONS = {"_nrt": False, "error_model": "numpy"}  # nothing is allocated, and nothing raises

_RECORDS = [*ACTIVATIONS.values(), *losses.OUTPUTS.values(), *OPTIMISERS.values(), L1, L2]
_RECORDS += [loss for suited in losses.LOSSES.values() for loss in suited.values()]
_FIELDS = [losses.absolute_error, *(field for record in _RECORDS for field in record)]
FORMULAS: list[Any] = list(dict.fromkeys(filter(callable, _FIELDS)))


class Memory:
    """An array, as the code that is being written sees it."""

    def __init__(self, context: Any, code: Any, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, code, value)
        self.code, self.shape = code, cgutils.unpack_tuple(code, array.shape)
        self._about = context, code, kind, array

    def pointer(self, *index: Any) -> Any:
        return cgutils.get_item_pointer(*self._about, index[-len(self.shape) :])

    def load(self, *index: Any, kind: Any = VECTOR) -> Any:
        return self.code.load(self.code.bitcast(self.pointer(*index), kind.as_pointer()), align=4)

    def store(self, vector: Any, *index: Any) -> None:
        place = self.code.bitcast(self.pointer(*index), vector.type.as_pointer())
        self.code.store(vector, place, align=4)


def _evaluate(code: Any, formula: Any, outs: list[Memory], arguments: Any, times: bool) -> None:
    """16 columns at a time, line by line. An array of one line is the same in every line."""
    one = cgutils.intp_t(1)
    matrices = [each for each in arguments if isinstance(each, Memory) and len(each.shape) == 2]
    units = matrices[0].shape[0] if matrices else one
    for [column] in arithmetic.pieces(code, outs[0].shape[-1], [1], arrays.LANES):

        def lanes(each: Any, column: Any = column) -> Any:
            is_array = isinstance(each, Memory)
            return Lanes(code, units, lambda unit: each.load(unit, column) if is_array else each)

        results = formula(*map(lanes, arguments))
        results = results if isinstance(results, tuple) else [results]
        results = [lanes(outs[0]) * results[0]] if times else results
        with cgutils.for_range(code, outs[0].shape[0] if len(outs[0].shape) == 2 else one) as line:
            flushed = [np.where(abs(each) < TINY, 0, each) for each in results]
            for out, vector in zip(outs, [vector_of(f, line.index) for f in flushed], strict=False):
                out.store(vector, line.index, column)


def _by_formula(code: Any, out: Any, number: Any, *arguments: Any, times: bool = False) -> None:
    """A loop for each formula that takes so many arguments, and a jump to the one that is meant."""
    outs = out if isinstance(out, list) else [out]
    given = [each if isinstance(each, Memory) else spread(code, each) for each in arguments]
    if number is arrays.same:  # the one formula that is named, and not taken from a record
        _evaluate(code, number, outs, given, times)
        return
    for place, formula in enumerate(FORMULAS):
        if formula.__code__.co_argcount == len(arguments):
            with code.if_then(code.icmp_signed("==", number, number.type(place))):
                _evaluate(code, formula, outs, given, times)


def _opened(context: Any, code: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        parts = zip(kind, cgutils.unpack_tuple(code, value), strict=True)
        return [_opened(context, code, *part) for part in parts]
    if isinstance(kind, types.Array):
        return Memory(context, code, kind, value)
    return kind.typing_key if isinstance(kind, types.Function) else value


def _provide(function: Callable[..., None], write: Callable[..., None]) -> None:
    """In compiled code, `function` calls a routine that `write` writes, once for all callers."""

    @infer_global(function)
    class _Typing(AbstractTemplate):
        def generic(self, kinds: Any, _named: Any) -> Any:
            return types.void(*map(types.unliteral, kinds))

    @extending.lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, caller: Any, signature: Any, given: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in given])
        name = context.mangler(function.__name__, signature.args)
        routine = cgutils.get_or_insert_function(caller.module, kind, name)
        if routine.is_declaration:
            routine.linkage, code = "internal", ir.IRBuilder(routine.append_basic_block())
            routine.attributes.add("noinline")
            write(code, *map(partial(_opened, context, code), signature.args, routine.args))
            code.ret_void()
        caller.call(routine, given)
        return context.get_dummy_value()


_provide(arrays.assign, _by_formula)
_provide(arrays.multiply, partial(_by_formula, times=True))
_provide(arrays.matmul, arithmetic.matmul)
_provide(arrays.add_matmul, arithmetic.add_matmul)
_provide(arrays.take, arithmetic.take)
extending.register_jitable(arrays.same)


class Matrices(NamedTuple):
    table: int  # the address of a line for each matrix: its own address, and its shape
    length: int


class MatricesType(types.Type):
    """Not one of Numba's tuples, whose `[0]` would be the first field."""


MATRICES, PAIR = MatricesType("matrices"), types.UniTuple(types.intp, 2)
MATRIX = types.Array(types.float32, 2, "C")
extending.typeof_impl.register(Matrices)(lambda *_: MATRICES)
extending.register_model(MatricesType)(lambda models, _: models.lookup(PAIR))
extending.unbox(MatricesType)(lambda _, value, unboxer: unboxer.unbox(PAIR, value))
extending.type_callable(len)(lambda _: lambda kind: types.intp if kind == MATRICES else None)
extending.lower_builtin(len, MATRICES)(lambda _, code, __, given: code.extract_value(given[0], 1))
extending.type_callable(operator.getitem)(
    lambda _: lambda kind, n: MATRIX if kind == MATRICES else None
)


@extending.lower_builtin(operator.getitem, MATRICES, types.Integer)
def _matrix(context: Any, code: Any, _signature: Any, given: Any) -> Any:
    (table, length), n = cgutils.unpack_tuple(code, given[0]), given[1]
    n = code.select(code.icmp_signed("<", n, n.type(0)), code.add(n, length), n)
    line = code.gep(code.inttoptr(table, ir.ArrayType(n.type, 3).as_pointer()), [n])
    address, *shape = cgutils.unpack_tuple(code, code.load(line))
    matrix, size = context.make_array(MATRIX)(context, code), n.type(4)
    data, strides = code.inttoptr(address, matrix.data.type), [code.mul(shape[1], size), size]
    context.populate_array(
        matrix, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
    )
    return matrix._getvalue()


def _lowered(value: Any, kept: list[Any]) -> Any:
    """As compiled code takes it. Whatever is known only by its address is `kept` alive."""
    if callable(value):
        return FORMULAS.index(value)
    if hasattr(value, "_fields"):
        return type(value)(*(_lowered(field, kept) for field in value))
    if not isinstance(value, list):
        return value if isinstance(value, np.ndarray | int | float) else None  # a title, say
    if callable(value[0]):
        return np.array([FORMULAS.index(formula) for formula in value])
    assert all(each.flags.c_contiguous and each.dtype == np.float32 for each in value)
    table = np.array([(each.ctypes.data, *each.shape) for each in value], np.intp)
    kept += [value, table]
    return Matrices(table.ctypes.data, len(value))


def _inlined(function: Any) -> Any:
    """A copy with the loop's other functions as part of it, which compiles several times faster."""
    called = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    copies = {
        name: numba.njit(_inlined(each), inline="always")
        for name, each in called.items()
        if isinstance(each, FunctionType) and each.__module__ != arrays.__name__
    }
    return FunctionType(function.__code__, function.__globals__ | copies)


_ready: dict[Callable[..., None], Any] = {}


def compiled(function: Callable[..., None], *first: Any) -> Callable[..., None]:
    """Like `partial(function, *first)`, but in machine code, unless NUMBA_DISABLE_JIT is set."""
    if numba.config.DISABLE_JIT:
        return partial(function, *first)
    kept: list[Any] = []
    lowered = [_lowered(each, kept) for each in first]

    def call(*rest: Any, _kept: Any = kept) -> None:
        if function not in _ready:
            with using_cache():
                ready = numba.njit(_inlined(function), cache=True, nogil=True, **OPTIONS)
                ready.compile(tuple(map(numba.typeof, (*lowered, *rest))))
                ready.disable_compile()
            _ready[function] = ready
        _ready[function](*lowered, *rest)

    return call
