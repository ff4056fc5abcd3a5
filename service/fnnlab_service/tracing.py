"""One step of training on one row, in float64, with every number that the engine's maths makes."""

from typing import Any

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.network import Network
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.penalties import Penalty
from fnnlab_shared.maths.weights import Weights, count_weights
from fnnlab_shared.specs.limits import at_most

MOST_WEIGHTS = 2000


def trace(examples: Examples, row: int) -> dict[str, Any]:
    spec, chosen, training = examples.spec, examples.selection, examples.spec.training
    at_most(MOST_WEIGHTS, count_weights(examples.layer_sizes), _("weights"), "architecture.hidden")
    which = np.flatnonzero(chosen.source_rows + 1 == row)
    if not len(which):
        raise Invalid(_("There is no complete row {row:,}.", row=row), field="row")
    if training.optimizer not in OPTIMISERS:
        detail = _("An exact solution has no steps to follow.")
        raise Invalid(detail, field="training.optimizer", choices=list(OPTIMISERS))
    stack = Weights(examples.layer_sizes, (1,), np.float64)
    weights, shape = stack.of(0), spec.architecture
    examples.start(weights)
    network = Network(weights.sizes, shape.activation, shape.output, rows=1, dtype=np.float64)
    inputs, targets = examples.rows(which, np.float64)
    x, y = inputs.T, network.output.targets(targets, weights.sizes[-1], np.float64)

    def loss() -> float:
        network.forward(weights, x)
        network.output.compare(y)
        return network.output.loss(spec.loss, np.empty((1, 1))).item()

    loss_before, gradient = loss(), weights.zeros_like()
    signal = network.output.gradient(spec.loss)
    network.backward(signal, gradient)
    penalty = Penalty(stack, [training.l1], [training.l2], [training.penalize_bias])
    penalty.prepare(gradient, training.learning_rate)
    penalty.add_gradient()
    layers = _layers(network, weights, signal, gradient)
    for layer, name in zip(layers, spec.activations, strict=True):
        layer["activation"] = name

    OPTIMISERS[training.optimizer](weights.flat, training.learning_rate).step(gradient.flat, 1)
    penalty.shrink()
    for layer, updated in zip(layers, weights.layers, strict=True):
        layer["after"] = updated.tolist()
    losses = {"loss": loss_before, "loss_after": loss()}
    if not np.isfinite([*losses.values(), weights.flat.sum(), gradient.flat.sum()]).all():
        raise Invalid(_("These values are too large to compute with."), field="network")
    about = {"spec": spec, "row": row, "input_names": examples.input_names}
    return about | losses | {"classes": chosen.classes, "target": _listed(y), "layers": layers}


def _layers(network: Network, weights: Weights, signal: Floats, gradient: Weights) -> list[Any]:
    below = [network.inputs, *(layer.outputs_and_one for layer in network.hidden)]
    found: list[tuple[Floats, Any, Floats]]
    found = [(each.outputs, each.activation.slope, each.signal) for each in network.hidden]
    found.append((network.output.p, None, signal))
    return [
        {
            "inputs": _listed(inputs)[:-1],
            "before": {"weights": w[:, :-1].tolist(), "bias": w[:, -1].tolist()},
            "z": _listed(w @ inputs),  # the forward pass has written a over it
            "a": _listed(a),
            "slope": None if slope is None else _listed(slope),
            "signal": _listed(delta),
            "gradient": (g + 0.0).tolist(),
        }
        for w, g, inputs, (a, slope, delta) in zip(
            weights.layers, gradient.layers, below, found, strict=True
        )
    ]


def _listed(values: np.ndarray) -> list[float]:
    return list((values.ravel() + 0.0).tolist())  # + 0.0 turns −0 into 0, and True into 1
