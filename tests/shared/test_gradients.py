import math
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_expit, log_softmax, softmax

from fnnlab_shared.maths import losses
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.network import backward, forward, step
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.weights import Weights
from fnnlab_shared.models.network import Network
from fnnlab_shared.specs.run import ActivationName, OptimizerName
from tests.training import examples

ORACLE = {
    "relu": lambda z: np.where(z > 0, z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "elu": lambda z: np.maximum(z, 0) + np.exp(np.minimum(z, 0)) - 1,
    "tanh": np.tanh,
    "sigmoid": expit,
    "linear": lambda z: z,
    "heaviside": lambda z: np.heaviside(z, 0),
}


LOSSES = {
    ("softmax", "cce"): lambda z, y: -log_softmax(z, axis=1)[np.arange(len(z)), y],
    ("softmax", "mse"): lambda z, y: (softmax(z, axis=1) - np.eye(3)[y]) ** 2 / 2,
    ("softmax", "smoothed_cce"): lambda z, y: -(np.eye(3)[y] * 0.9 + 0.1 / 3) * log_softmax(z, 1),
    ("sigmoid", "bce"): lambda z, y: -y * log_expit(z[:, 0]) - (1 - y) * log_expit(-z[:, 0]),
    ("sigmoid", "mse"): lambda z, y: (expit(z[:, 0]) - y) ** 2 / 2,
    ("linear", "mse"): lambda z, y: (z[:, 0] - y) ** 2 / 2,
}


def oracle_loss(weights, activation, loss, rows, labels):
    a = rows
    for layer in weights.layers:
        z = a @ layer[:, :-1].T + layer[:, -1]
        a = ORACLE[activation](z)
    return LOSSES[loss](z, labels).sum()


def test_the_spec_offers_exactly_what_the_maths_has():
    assert set(get_args(ActivationName)) == set(ACTIVATIONS) == set(ORACLE)
    assert set(LOSSES) == {(out, name) for out, each in losses.LOSSES.items() for name in each}
    assert set(get_args(OptimizerName)) == {*OPTIMISERS, "exact"}


@pytest.mark.parametrize("hidden", [(), (5,), (4, 1, 3)])
@pytest.mark.parametrize("loss", LOSSES, ids="-".join)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_gradients_match_central_differences_of_an_independent_loss(activation, loss, hidden):
    random = np.random.default_rng(3)
    (output, name), units = loss, 3 if loss[0] == "softmax" else 1
    rows, labels = random.normal(size=(7, 2)), random.integers(max(units, 2), size=7)
    data = examples(
        dataset={"softmax": "blobs", "sigmoid": "moons", "linear": "hills"}[output],
        generator={"classes": max(units, 2)},
        architecture={"hidden": list(hidden), "output": output},
        loss=name,
    )
    network = Network(data, "float64")
    layers = network.layers._replace(activation=ACTIVATIONS[activation])
    weights, signals, descent = network.weights, network.signals(7), network.descent()
    weights.flat[:] = random.normal(size=weights.flat.shape)
    signals.a[0][:-1], signals.y[:], signals.share[:] = rows.T, network.wanted(labels).T, 1
    forward(layers, signals)
    ours = descent.loss.value(signals.z[-1], signals.p, signals.y).sum()
    backward(layers, signals, descent)

    assert ours == pytest.approx(oracle_loss(weights, activation, loss, rows, labels))
    for index, middle in enumerate(weights.flat.tolist()):
        sides = []
        for nudge in (1e-6, -1e-6, 0):
            weights.flat[index] = middle + nudge
            sides.append(oracle_loss(weights, activation, loss, rows, labels))
        assert descent.g[index] == pytest.approx((sides[0] - sides[1]) / 2e-6, abs=1e-7)


@given(st.lists(st.floats(-1e4, 1e4), min_size=2, max_size=10))
def test_cross_entropy_stays_exact_however_wrong_the_network_is(logits):
    z, y = np.array(logits), np.eye(len(logits))[0]
    p = losses.softmax(z)
    assert p.sum() == pytest.approx(1)
    assert losses.LOSSES["softmax"]["cce"].value(z, p, y) == pytest.approx(-log_softmax(logits)[0])
    assert 0 <= losses.squared_error(z, p, y) <= 1


@given(st.floats(-1e4, 1e4))
def test_so_does_binary_cross_entropy(logit):
    z, y = np.full((1, 2), logit), np.array([[1.0, 0.0]])
    found = losses.LOSSES["sigmoid"]["bce"].value(z, expit(z), y)
    assert found == pytest.approx(-log_expit([logit, -logit]))


def linear_unit(weights, **training):
    network = Network(
        examples(dataset="plane", architecture={"hidden": []}, training=training), float
    )
    network.weights.flat[:] = weights
    return network, network.descent()


@pytest.mark.parametrize(("optimizer", "decay"), [("adam", 0), ("adamw", 0.3)])
def test_adam_and_adamw_take_the_steps_of_their_papers(optimizer, decay):
    _, descent = linear_unit(1.0, optimizer=optimizer, learning_rate=0.1, l2=decay)
    expected, m, v = 1.0, 0, 0
    for t, g in enumerate([0.5, -2e-8, 3.0, 1e-9], 1):
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        expected *= 1 - 0.1 * decay
        expected -= 0.1 * (m / (1 - 0.9**t)) / (math.sqrt(v / (1 - 0.999**t)) + 1e-8)
        descent.g[0] = g
        step(descent, t)
        assert descent.w[0] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("on_bias", "bias"), [(False, 2), (True, 1.55)])
def test_the_penalty_spares_the_bias_unless_asked_and_l1_stops_at_zero(on_bias, bias):
    settings = {"optimizer": "sgd", "learning_rate": 0.1, "penalize_bias": on_bias}
    network, descent = linear_unit([-2, 0.04, 2], l1=0.5, l2=2, **settings)
    assert network.penalty(network.weights.flat) == pytest.approx(4.0016 + 1.02 + 5 * on_bias)
    step(descent, 1)
    assert network.weights.flat.tolist() == [pytest.approx(-1.55), 0, pytest.approx(bias)]


@pytest.mark.parametrize(("activation", "variance"), [("relu", 2 / 300), ("tanh", 2 / 800)])
def test_initial_weights_are_he_or_glorot_to_suit_the_activation(activation, variance):
    weights = Weights((300, 500, 2))
    weights.draw(activation, np.random.default_rng(0))
    assert weights.layers[0][:, :-1].var() == pytest.approx(variance, rel=0.02)
    assert not weights.layers[0][:, -1].any()
