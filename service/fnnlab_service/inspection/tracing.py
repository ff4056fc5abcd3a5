"""One step of training on one row, in float64, with every number that the engine's maths makes."""

from typing import Any

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.network import Layers, Signals, backward, forward, step
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.maths.weights import count_weights, layers_of
from fnnlab_shared.models.network import Network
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
    network = Network(examples, "float64")
    network.start()
    layers, signals, descent = network.layers, network.signals(rows=1), network.descent()
    inputs, targets = examples.rows(which, np.float64)
    signals.a[0][:], signals.y[:], signals.share[:] = inputs.T, network.wanted(targets, float).T, 1

    def loss() -> float:
        forward(layers, signals)
        return float(descent.loss.value(signals.z[-1], signals.p, signals.y)[0])

    loss_before = loss()
    backward(layers, signals, descent)
    shown = [_layer(layers, signals, n, name) for n, name in enumerate(spec.activations)]
    step(descent, t=1)
    gradient = layers_of(descent.g + descent.pull, examples.layer_sizes)
    for layer, g, updated in zip(shown, gradient, layers.weights, strict=True):
        layer |= {"gradient": (g + 0.0).tolist(), "after": updated.tolist()}
    losses = {"loss": loss_before, "loss_after": loss()}
    if not np.isfinite([*losses.values(), descent.w.sum(), descent.g.sum()]).all():
        raise Invalid(_("These values are too large to compute with."), field="network")
    about = {"spec": spec, "row": row, "input_names": examples.input_names, "layers": shown}
    about["next_row"] = int(chosen.source_rows[(which[0] + 1) % len(chosen.source_rows)]) + 1
    return about | losses | {"classes": chosen.classes, "target": _listed(signals.y)}


def _layer(layers: Layers, signals: Signals, n: int, activation: str) -> dict[str, Any]:
    w, z, is_last = layers.weights[n], signals.z[n], n == len(layers.weights) - 1
    a = signals.p if is_last else signals.a[n + 1][:-1]
    return {
        "activation": activation,
        "inputs": _listed(signals.a[n][:-1]),
        "before": {"weights": w[:, :-1].tolist(), "bias": w[:, -1].tolist()},
        "z": _listed(z),
        "a": _listed(a),
        "slope": None if is_last else _listed(np.ones_like(z) * layers.activation.slope(z, a)),
        "signal": _listed(signals.delta[n]),
    }


def _listed(values: np.ndarray) -> list[float]:
    return list((values.ravel() + 0.0).tolist())  # + 0.0 turns −0 into 0
