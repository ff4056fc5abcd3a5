"""Datasets from a formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fnnlab_service.classroom.lesson_file import read_lesson
from fnnlab_service.classroom.variants import Variant
from fnnlab_shared.datasets.catalogue import built_in
from fnnlab_shared.datasets.formulas import PORTABLE, Formula
from fnnlab_shared.errors import Invalid
from fnnlab_shared.expressions import FUNCTIONS
from fnnlab_shared.maths import portable
from fnnlab_shared.specs.limits import Limits
from tests.training import plan


def drawn(formula, **generator):
    made = plan(dataset="formula", generator={"formula": formula, **generator})
    return made, *(column.values for column in made.table.columns)


def test_a_condition_draws_two_classes_and_its_noise_moves_the_points():
    made, x1, x2, y = drawn("x1^2 + x2^2 < 0.5", noise=0, size=900)
    assert (made.spec.task, made.data.classes, len(y)) == ("classification", ["0", "1"], 900)
    np.testing.assert_array_equal(y, x1**2 + x2**2 < 0.5)
    _, moved, _, same = drawn("x1^2 + x2^2 < 0.5", noise=0.2, size=900)
    assert np.std(moved - x1) == pytest.approx(0.2, rel=0.1)
    np.testing.assert_array_equal(same, y)
    assert drawn("(x1 > 0) + (x2 > 0)")[0].data.classes == ["0", "1", "2"]


@pytest.mark.parametrize("text", ["sin(3*x1)", "y = sin(3·x)", "f(x) = SIN(X*3,0)", "sin(3*x₁)"])
def test_a_value_is_a_regression_on_the_features_that_it_names(text):
    made, x1, y = drawn(text, noise=0.1)
    assert (made.spec.task, made.spec.features) == ("regression", ["x1"])
    assert np.std(y - np.sin(3 * x1)) == pytest.approx(0.1, rel=0.1)


def test_small_values_are_not_rounded_away():
    _, x1, y = drawn("x1 / 1000000", noise=0)
    np.testing.assert_allclose(y, x1 / 1e6)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("ln(x1)", "At x1 = -0."),
        ("9^9^9^9 * x1", "too large"),
        ("x1 > 2", "nothing to learn"),
        ("3", "nothing to learn"),
        ("x3", "no variable"),
        ("", "cannot be read"),
        ("x1.real", "cannot be read"),
    ],
)
def test_a_refusal_names_the_formula_and_the_cause(formula, words):
    with pytest.raises(Invalid, match=words) as refusal:
        drawn(formula)
    assert refusal.value.field == "generator.formula"


def test_a_long_formula_gets_fewer_rows_and_no_other_dataset_takes_one():
    with pytest.raises(Invalid, match="over the limit"):
        drawn("sin(x1) + " * 25 + "x2", size=200_000)
    with pytest.raises(Invalid, match="formula"):
        plan(dataset="moons", generator={"formula": "x1"})


@given(st.floats(-50, 50), st.sampled_from([-3, -1, 0, 0.5, 1.7, 2, 3, 21]))
def test_the_portable_functions_are_those_of_numpy(x, y):
    with np.errstate(all="ignore"):
        for name, function in FUNCTIONS.items():
            values = np.array([x, 2])[: 2 if name in ("min", "max", "round") else 1]
            np.testing.assert_allclose(PORTABLE[name](*values), function(*values), 1e-12, 1e-13)
        for exponent in (np.float64(y), np.array([y])):
            found, right = portable.power(np.array([x]), exponent), np.power([x], exponent)
            np.testing.assert_allclose(
                abs(found) if x == 0 else found, abs(right) if x == 0 else right, 1e-11, 1e-300
            )


def test_x_is_short_for_x1_and_never_part_of_another_name():
    x1, x2 = np.array([[0.5, -1], [0.25, 1]])
    found = Formula("max(x; x2) + exp(x) + x³ + x2²")(x1, x2)
    np.testing.assert_allclose(found, np.maximum(x1, x2) + np.exp(x1) + x1**3 + x2**2)


def test_a_lessons_variables_go_into_its_formula():
    lesson = read_lesson("""id = "own"
title = "Own"
variables.a.one_of = [-0.5]
experiments.e.spec = { dataset = "formula", generator.formula = "x1 - {{a}}^2 > -{{a}}" }
steps = [{ title = "One" }]""")
    request = Variant(lesson, "0", Limits(), built_in).request("e", None, {})
    x1 = np.array([0.7, 0.8])
    assert Formula(request.generator.formula)(x1, x1).tolist() == [0, 1]
