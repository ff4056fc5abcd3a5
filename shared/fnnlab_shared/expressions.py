"""Formulas as users type them, such as `x1^2 + x2^2 < 0.5`, on numbers or on NumPy columns.

simpleeval walks the tree, but only after every node has been found on the short list below. All
numbers are floats and nothing loops, so the work grows with a formula's length alone.
"""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

LONGEST = 300
Function = Callable[..., Any]

CONSTANTS = {"pi": np.pi, "e": np.e}
FUNCTIONS: dict[str, Function] = {
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "ln": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "floor": np.floor,
    "ceil": np.ceil,
    "min": np.minimum,
    "max": np.maximum,
    # Halves go away from 0, as at school.
    "round": lambda x, places: np.sign(x) * np.floor(abs(x) * 10**places + 0.5 + 1e-9) / 10**places,
}
# A fixed count, so that max(1,5) is refused and never taken for max(1.5).
TAKE_TWO = ("min", "max", "round")
ARITHMETIC: dict[type, Function] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
LOGIC: dict[type, Function] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}
NODES = (ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Call, ast.Name, ast.Load)
SIGNS = str.maketrans(
    {"^": "**", "÷": "/", "·": "*", "×": "*", "⋅": "*", "−": "-", "–": "-"}
    | {"≤": "<=", "≥": ">=", "≠": "!=", "π": "pi", "₁": "1", "₂": "2", ";": ", "}
)
WORDS = {"und": "and", "oder": "or", "nicht": "not"}
RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
THOUSANDS = re.compile(r"(?<![\w.,])[1-9]\d?\d?[.,]\d00(?!\w)")  # as decimals, its zeros are idle
DECIMAL_COMMA = re.compile(r"(?<![\w.])(\d+),(\d+)(,\d)?")


class Expression:
    """A comma within a number is a decimal comma. A semicolon, or any other comma, parts values.

    `functions` and `power` replace NumPy's, whose last bit differs between processors.
    """

    def __init__(
        self,
        text: str,
        names: Iterable[str],
        functions: Mapping[str, Function] = FUNCTIONS,
        power: Function = np.power,
    ) -> None:
        self._tree, self._functions, self._power = _parsed(text), functions, power
        nodes = list(ast.walk(self._tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        for node in nodes:
            _check(node, functions)
        used = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
        known = list(names)
        for unknown in sorted(used - {*known, *CONSTANTS}):
            raise Invalid(_("There is no variable {name!r}.", name=unknown), choices=known)
        self.names = used & set(known)

    @property
    def is_condition(self) -> bool:
        """Its value is 1 where it holds, and 0 elsewhere."""
        tree = self._tree
        return isinstance(tree, ast.Compare) or type(getattr(tree, "op", None)) in LOGIC

    def __call__(self, values: Mapping[str, Any]) -> Any:
        """Where it has no value, as for 1/0 or sqrt(-1), that is infinite or NaN."""
        given = CONSTANTS | {name: values[name] for name in self.names}
        names = {name: np.asarray(value, float) for name, value in given.items()}
        logic = {kind: _as_number(test) for kind, test in LOGIC.items()}
        operators = ARITHMETIC | logic | {ast.Pow: self._power}
        with np.errstate(all="ignore"):
            return _Columnwise(operators, dict(self._functions), names).eval("", self._tree)


class _Columnwise(SimpleEval):  # type: ignore[misc]
    """The library's own `and` and `a < b < c` stop early, which a column cannot do."""

    def _eval_boolop(self, node: ast.BoolOp) -> Any:
        return reduce(self.operators[type(node.op)], map(self._eval, node.values))

    def _eval_compare(self, node: ast.Compare) -> Any:
        sides = pairwise(map(self._eval, [node.left, *node.comparators]))
        tests = (self.operators[type(op)](*pair) for op, pair in zip(node.ops, sides, strict=True))
        return reduce(np.multiply, tests)


def _as_number(test: Function) -> Function:
    """1 or 0, and NaN if one of the sides has no value."""
    return lambda *sides: np.where(
        reduce(np.logical_or, map(np.isnan, sides)), np.nan, test(*sides)
    )


def _parsed(text: str) -> ast.expr:
    if len(text) > LONGEST:
        raise Invalid(_("A formula can have at most {limit} characters.", limit=LONGEST))
    if any(found[3] for found in DECIMAL_COMMA.finditer(text)):
        raise Invalid(_("These commas can be read in two ways. Part values with a semicolon."))
    if found := THOUSANDS.search(text):
        detail = _(
            "{number} can be read in two ways. Write it without a mark for thousands, or "
            "without the last zeros.",
            number=found[0],
        )
        raise Invalid(detail)
    text = re.sub("⁻?[⁰¹²³⁴-⁹]+", lambda power: f"^({power[0].translate(RAISED)})", text)
    text = " ".join(DECIMAL_COMMA.sub(r"\1.\2", text).translate(SIGNS).split()).removeprefix("=")
    text = re.sub(r"\w+", lambda word: WORDS.get(word[0], word[0]), text)
    text = re.sub(r"(?<![<>=!])=(?!=)", "==", text)
    # Quotes and comments never reach the parser, nor does 2x, at which it may print a warning.
    if re.search(r"[^\w .,()+*/<>=!-]|(?<!\w)\d+\.?(e[-+]?\d+)?(?!e[-+]?\d)[^\W\d]", text):
        raise _unreadable()
    try:
        return ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        raise _unreadable() from None


def _check(node: ast.AST, functions: Mapping[str, Function]) -> None:
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        node.value = np.float64(node.value)  # type: ignore[arg-type]
    elif not isinstance(node, (*NODES, *ARITHMETIC, *LOGIC)):
        raise _unreadable()
    if not isinstance(node, ast.Call):
        return
    if not isinstance(node.func, ast.Name):
        raise _unreadable()
    name = node.func.id
    if name not in functions:
        raise Invalid(_("There is no function {name!r}.", name=name), choices=list(functions))
    if name in TAKE_TWO and len(node.args) != 2:
        raise Invalid(_("{name} takes two values, as in {name}(a; 2).", name=name))
    if name not in TAKE_TWO and len(node.args) != 1:
        raise Invalid(_("{name} takes one value, as in {name}(a).", name=name))


def _unreadable() -> Invalid:
    return Invalid(_("This formula cannot be read. Write it like 2*a^2 + sqrt(b)/(1 - c)."))
