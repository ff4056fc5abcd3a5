"""Output functions and their losses, each loss with its derivative directly below it.

z are the logits, p the outputs and y the targets. For classes, y is 1 for the true one, else 0.
"""

from typing import Any, NamedTuple

import numpy as np

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.activations import ACTIVATIONS
from fnnlab_shared.maths.arrays import Floats, Formula


class Output(NamedTuple):
    value: Formula  # p, from z
    decide: Formula  # each row's most probable class; of equally probable ones, the first


class Loss(NamedTuple):
    title: str
    value: Formula  # of each row
    signal: Formula  # δ = ∂loss/∂z


def softmax(z: Floats) -> Any:
    powers = np.exp(z - z.max(axis=0))  # the shift changes no p, and nothing can overflow
    return powers / powers.sum(axis=0)


def log_softmax(z: Floats) -> Any:
    """ln p, which stays exact where p is too small to be stored."""
    shifted = z - z.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def log_sigmoid(z: Floats) -> Any:
    """The same for p = 1 / (1 + e^−z). And ln(1 − p) is this of −z."""
    return np.minimum(z, 0) - np.log1p(np.exp(-abs(z)))


def smoothed(y: Floats) -> Any:
    """A tenth of the target is spread over all classes, so that being certain never pays."""
    return 0.9 * y + 0.1 * y.mean(axis=0)


def squared_error(z: Floats, p: Floats, y: Floats) -> Any:
    return ((p - y) ** 2).sum(axis=0) / 2


def absolute_error(z: Floats, p: Floats, y: Floats) -> Any:
    return abs(p - y).sum(axis=0)


def first_largest(p: Floats) -> Any:
    """p.argmax(axis=0), which NumPy itself works out one column at a time."""
    countdown = np.arange(len(p), 0, -1, dtype=np.uint16)[:, None]
    return (len(p) - ((p == p.max(axis=0)) * countdown).max(axis=0, initial=1)).astype(int)


def is_wrong(z: Floats, p: Floats, y: Floats) -> Any:
    """1 or 0. It has no slope, so no network could be trained on it."""
    return 1.0 - y[first_largest(p), np.arange(y.shape[1])]


OUTPUTS = {
    "softmax": Output(softmax, decide=lambda z: z.argmax(axis=0)),
    # One unit for two classes: p is the probability of the second.
    "sigmoid": Output(ACTIVATIONS["sigmoid"].value, decide=lambda z: z.max(axis=0) > 0),
    "linear": Output(ACTIVATIONS["linear"].value, decide=lambda z: 0),
}

MSE = marked("Squared error (MSE)")

# For each output function, the losses that suit it. The first is the usual one.
LOSSES = {
    "softmax": {
        "cce": Loss(
            marked("Cross entropy (CCE)"),
            value=lambda z, p, y: (-y * log_softmax(z)).sum(axis=0),
            signal=lambda p, y: p - y,  # the logarithm undoes the slope of softmax
        ),
        "mse": Loss(
            MSE,
            value=squared_error,
            # The first factor is why a confidently wrong network barely learns from this loss.
            signal=lambda p, y: p * (p - y - (p * (p - y)).sum(axis=0)),
        ),
        "smoothed_cce": Loss(
            marked("Cross entropy with label smoothing"),
            value=lambda z, p, y: (-smoothed(y) * log_softmax(z)).sum(axis=0),
            signal=lambda p, y: p - smoothed(y),
        ),
    },
    "sigmoid": {
        "bce": Loss(
            marked("Binary cross entropy (BCE)"),
            value=lambda z, p, y: (-y * log_sigmoid(z) - (1 - y) * log_sigmoid(-z)).sum(axis=0),
            signal=lambda p, y: p - y,
        ),
        "mse": Loss(MSE, value=squared_error, signal=lambda p, y: (p - y) * p * (1 - p)),
    },
    "linear": {
        "mse": Loss(MSE, value=squared_error, signal=lambda p, y: p - y),
    },
}
