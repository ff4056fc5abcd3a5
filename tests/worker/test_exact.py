"""The `exact` optimiser, against scikit-learn and exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge

from fnnlab.errors import Invalid
from tests.training import examples, plan, record

PENGUINS = {
    "dataset": "penguins-mass",
    "features": ["bill_length_mm", "flipper_length_mm", "year", "species", "sex"],
}
DATA = [
    PENGUINS,  # one-hot columns add up to the bias's
    PENGUINS | {"normalize": "none"},
    {"dataset": "hills", "derived": {"degree": 3}, "generator": {"size": 3000}},  # several blocks
    {"dataset": "hills", "derived": {"degree": 5}, "split": {"train": 9}},  # more weights than rows
    {"dataset": "digits", "task": "regression"},  # some pixels are always white
]


def solved(request, **training):
    data = examples(**request, training={"optimizer": "exact", **training})
    inputs, targets = data.part(0)
    return np.frombuffer(record(data)[0].frames[-1].weights), inputs[:, :-1], targets


def assert_same(weights, model):
    theirs = np.append(model.coef_, model.intercept_)
    np.testing.assert_allclose(weights, theirs, rtol=1e-6, atol=1e-7 * np.abs(theirs).max())


@pytest.mark.parametrize("request_", DATA)
def test_least_squares_is_linear_regression_with_the_smallest_weights(request_):
    weights, x, y = solved(request_)
    assert_same(weights, LinearRegression(tol=1e-12).fit(x, y))


@given(st.sampled_from(DATA), st.sampled_from([1e-6, 0.01, 5.0]))
def test_ridge(request, l2):
    weights, x, y = solved(request, l2=l2)
    assert_same(weights, Ridge(l2 * len(y), solver="svd").fit(x, y))
    with_bias = Ridge(l2 * len(y), solver="svd", fit_intercept=False).fit(
        np.c_[x, np.ones(len(y))], y
    )
    np.testing.assert_allclose(
        solved(request, l2=l2, penalize_bias=True)[0], with_bias.coef_, rtol=1e-5, atol=1e-7
    )


@given(
    st.sampled_from(DATA[2:]), st.sampled_from([0.001, 0.01, 0.1, 9.0]), st.sampled_from([0, 0.1])
)
def test_lasso_has_the_same_weights_and_the_same_exact_zeros(request, l1, l2):
    weights, x, y = solved(request, l1=l1, l2=l2)
    options = {"tol": 1e-14, "max_iter": 10**6}
    model = (
        ElasticNet(l1 + l2, l1_ratio=l1 / (l1 + l2), **options) if l2 else Lasso(l1, **options)
    ).fit(x, y)
    assert_same(weights, model)
    assert ((weights[:-1] == 0) == (model.coef_ == 0)).all()


@given(
    st.sampled_from([*DATA, {"dataset": "wave", "derived": {"degree": 20}}]),
    st.integers(1, 7),
    st.integers(0, 50),
)
def test_no_lasso_weight_can_be_improved(request, power, seed):
    """The conditions of Karush, Kuhn and Tucker, also where the weights are not unique."""
    weights, x, y = solved(request | {"seed": seed}, l1=(l1 := 10.0**-power))
    pull = x.T @ (y - x @ weights[:-1] - weights[-1]) / len(y)
    slack, moving = 1e-3 * l1 + 1e-11 * np.abs(x).max() * np.abs(y).max(), weights[:-1] != 0
    assert np.abs(pull).max() <= l1 + slack
    np.testing.assert_allclose(pull[moving], l1 * np.sign(weights[:-1][moving]), atol=slack)


def test_a_polynomial_of_degree_20_is_accurate_all_the_way_to_the_client(client):
    run = client.train(
        "wave", derived={"degree": 20}, generator={"size": 40}, training={"optimizer": "exact"}
    )
    rows, x = run.predictions(part="train"), np.linspace(-0.9, 0.9, 50)
    reference = np.polynomial.Chebyshev.fit(rows.inputs[:, 0], rows.target, 20)
    np.testing.assert_allclose(
        run.predict(x[:, None]).predicted, reference(x), rtol=1e-5, atol=1e-5
    )
    assert run.summary.train.rmse == pytest.approx(
        np.sqrt(np.mean((reference(rows.inputs[:, 0]) - rows.target) ** 2))
    )
    weights = run.weights()
    [layer], scaled = weights.layers, Fraction(weights.scaling.apply(np.array([0.5]))[0])
    value = sum(Fraction(w) * scaled ** (n + 1) for n, w in enumerate(layer.weights[0])) + Fraction(
        layer.bias[0]
    )
    assert np.abs(layer.weights).max() > 1e4
    assert weights.target_scaling.undo(float(value))[0] == pytest.approx(reference(0.5), abs=1e-5)


def test_only_a_linear_regression_can_be_solved():
    with pytest.raises(Invalid, match="holds classes"):
        plan(dataset="moons", training={"optimizer": "exact"})
    with pytest.raises(Invalid, match="no hidden layer"):
        plan(dataset="wave", architecture={"hidden": [3]}, training={"optimizer": "exact"})


def test_inputs_that_overflow_end_as_diverged(client):
    table = client.datasets.upload(np.linspace(1e17, 9e17, 40), np.linspace(0.5, 9.1, 40))
    run = client.train(
        table, normalize="none", derived={"degree": 20}, training={"optimizer": "exact"}
    )
    assert run.status == "diverged"


def test_the_equation_is_in_original_units(stack, client):
    metres = np.arange(20.0)
    price = 3 * metres + 10 - 4 * (np.arange(20) % 2)
    table = client.datasets.upload({"m": metres, "price": price + 0.5})
    run = client.train(
        table, features=["m"], target="price", split={"test": 0}, training={"optimizer": "exact"}
    )
    slope, intercept = np.polyfit(metres, price + 0.5, 1)
    assert f"price = {slope:.6g} · m + {intercept:.6g}" in stack.cli("show", run.id).stdout
