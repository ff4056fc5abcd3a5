"""Networks set by hand, and the traced step."""

import copy

import numpy as np
import pytest

from fnnlab.errors import Invalid

# Two half-planes, x₁ > 0 and x₂ > 0, and a third and a fourth for their corners.
XOR_BY_HAND = [
    {"weights": [[1, 0], [0, 1]], "bias": [0, 0]},
    {"weights": [[1, 1], [1, 1]], "bias": [-0.5, -1.5]},
    {"weights": [[0, 0], [1, -1]], "bias": [0.5, 0]},
]


def test_heaviside_units_set_by_hand_solve_xor_and_cannot_be_trained(client):
    spec = {
        "dataset": "xor",
        "generator": {"noise": 0},
        "normalize": "none",
        "architecture": {"hidden": [2, 2], "activation": "heaviside"},
        "initial_weights": XOR_BY_HAND,
    }
    result = client.evaluate(spec)
    assert result.accuracy == 1
    signs = np.outer(result.grid.y, result.grid.x)
    assert result.argmax == (signs < 0).astype(int).tolist()
    with pytest.raises(Invalid, match="no slope"):
        client.submit(spec)
    run = client.train(spec, architecture={"activation": "sigmoid"})
    assert run.weights(0).layers[1].bias.tolist() == [-0.5, -1.5]
    assert run.metrics().train.loss[0] == pytest.approx(
        client.evaluate(spec, architecture={"activation": "sigmoid"}).loss
    )


@pytest.mark.parametrize(
    ("dataset", "loss", "activation"),
    [
        ("penguins", "cce", "relu"),
        ("penguins", "mse", "tanh"),
        ("moons", "bce", "sigmoid"),
        ("plane", "mse", "leaky_relu"),
    ],
)
def test_a_trace_agrees_with_finite_differences_and_with_itself(client, dataset, loss, activation):
    spec = {
        "dataset": dataset,
        "loss": loss,
        "training": {"optimizer": "sgd", "learning_rate": 0.1},
    }
    spec["architecture"] = {"hidden": [3, 2], "activation": activation}
    trace = client.trace(spec, row=58)
    start = [layer.before.model_dump() for layer in trace.layers]

    def slope(layer, unit, column):
        losses = []
        for step in (1e-6, -1e-6):
            moved = copy.deepcopy(start)
            if column < len(moved[layer]["weights"][unit]):
                moved[layer]["weights"][unit][column] += step
            else:
                moved[layer]["bias"][unit] += step
            losses.append(client.trace(spec, row=58, initial_weights=moved).loss)
        return (losses[0] - losses[1]) / 2e-6

    for index, layer in enumerate(trace.layers):
        gradient = np.array(layer.gradient)
        weights = np.column_stack([layer.before.weights, layer.before.bias])
        if 0 not in layer.z:  # ReLU has no slope to measure at its kink
            measured = [slope(index, *place) for place in np.ndindex(gradient.shape)]
            assert gradient.ravel() == pytest.approx(measured, abs=1e-7)
        assert layer.z == pytest.approx(weights @ [*layer.inputs, 1])
        assert gradient == pytest.approx(np.outer(layer.signal, [*layer.inputs, 1]))
        assert np.array(layer.after) == pytest.approx(weights - 0.1 * gradient)
    assert trace.loss_after < trace.loss


def test_a_trace_starts_where_a_run_of_the_same_seed_does(client):
    run, trace = client.train("xor"), client.trace("xor", row=7)
    assert trace.layers[-1].a == pytest.approx(run.rows(0, row=7).rows[0].outputs, abs=1e-6)
    with pytest.raises(Invalid, match="no complete row 4"):
        client.trace("penguins", row=4)


def test_a_preview_shows_the_points_before_and_after_scaling(http):
    reply = http.post("/networks/preview", json={"dataset": "penguins-sex"}).json()
    assert (min(reply["points"]["y"]), max(reply["points"]["y"])) == (172, 231)
    assert reply["scaled"]["y"] == pytest.approx((np.array(reply["points"]["y"]) - 201.5) / 29.5)


def test_the_sweep_and_the_logistic_curve_pass_through_single_answers(client):
    reply = client.softmax([2, 0], target=0, range=4)
    assert reply.logistic.probability == pytest.approx(0.880797, abs=1e-6)
    for at in (0, 30, 80):
        single = client.softmax([reply.sweep.logit[at], 0], target=0)
        assert reply.sweep.cce[at] == pytest.approx(single.cce.loss)
        assert reply.sweep.mse_gradient[at] == pytest.approx(single.mse.gradient[0])
