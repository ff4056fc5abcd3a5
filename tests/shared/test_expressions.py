import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fnnlab_shared.errors import Invalid
from fnnlab_shared.expressions import FUNCTIONS, Expression


def value(text, **names):
    return Expression(text, names)(names)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*a^2", 19),
        ("-a^2", -9),
        ("2^a^2", 512),
        ("2^-1", 0.5),
        ("2²³ + a⁴ ÷ 10⁻¹", 2**23 + 810),
        ("0,500 + 1,125 + 1000,500", 1002.125),
        ("= a² − 0,5·a", 7.5),
        ("1,5e2 + 1e-1", 150.1),
        ("max(1,5; 1)", 1.5),
        ("max(x1,5)", 5),
        ("min(1, 5)", 1),
        ("round(2,5; 0) + round(1.005; 2)", 4.01),
        ("-ln(1/e) + cos(π)", 0),
        ("(a > 1) + (a > 2) - (a = 3)", 1),
        ("1 < a < 2 oder nicht a ≥ 4", 1),
        ("-" * 299 + "a", -3),
    ],
)
def test_a_formula_means_what_it_does_at_school(text, expected):
    assert value(text, a=3, x1=2) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(t, "cannot be read") for t in ("", "a.real", "'a'", "[a]", "2a", "2(a)", "a # b", "1j")],
        *[(t, "cannot be read") for t in ("a if a else a", "True", "a << 9", "abs(*a)", "a, a")],
        ("open(a)", "no function 'open'"),
        ("b + 1", "no variable 'b'"),
        ("sin + 1", "no variable 'sin'"),
        ("max(1,5)", "two values"),
        ("sqrt(a; a)", "one value"),
        *[(t, "two ways") for t in ("max(1,5,2)", "1.000*a", "a/2,500")],
        ("a+" * 200 + "a", "at most 300"),
    ],
)
def test_all_but_arithmetic_is_refused_before_anything_is_computed(text, cause):
    with pytest.raises(Invalid, match=cause):
        Expression(text, ["a"])


@pytest.mark.parametrize("text", ["9^9^9^9", "1/0", "sqrt(-1)", "sqrt(-1) < 1", "(-8)^0,5"])
def test_what_has_no_value_is_not_finite(text):
    assert not math.isfinite(value(text))


def test_columns_are_worked_row_by_row():
    x1, x2 = np.random.default_rng(0).uniform(-1, 1, (2, 200))
    ring = Expression("0,2 < x1^2 + x2^2 < 0.5 and not x1 > 0", ["x1", "x2", "x3"])
    expected = [0.2 < a * a + b * b < 0.5 and a <= 0 for a, b in zip(x1, x2, strict=True)]
    assert ring({"x1": x1, "x2": x2}).tolist() == expected
    assert (ring.is_condition, ring.names) == (True, {"x1", "x2"})
    assert not Expression("2*(x1 > 0)", ["x1"]).is_condition


def test_the_caller_can_bring_its_own_functions():
    own = Expression("sin(3)^2", [], FUNCTIONS | {"sin": lambda x: x + 1}, lambda a, b: a * b)
    assert own({}) == 8


PIECES = [*"a1.,;()+-*/^<=e_ ", "9e99", "max", "round", "sin", " and ", "not ", "lambda"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_one_number_or_a_message(text):
    with suppress(Invalid):
        assert np.asarray(value(text, a=2)).dtype == float
