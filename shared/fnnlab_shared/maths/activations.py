"""Activation functions, each with its derivative directly below it."""

from typing import Any, NamedTuple

import numpy as np

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.arrays import Formula


class Activation(NamedTuple):
    title: str
    value: Formula  # a = f(z)
    slope: Formula  # f′(z), from z or from a, whichever is simpler
    onnx: tuple[str, dict[str, Any]] | None  # the operator in an exported model
    silences_half: bool = False  # then the initial weights are He's, and not Glorot's


ACTIVATIONS = {
    "relu": Activation(
        marked("ReLU"),
        value=lambda z: np.maximum(z, 0),
        slope=lambda z, a: np.where(a > 0, 1, 0),
        onnx=("Relu", {}),
        silences_half=True,
    ),
    "leaky_relu": Activation(
        marked("Leaky ReLU"),
        value=lambda z: np.maximum(z, 0.01 * z),
        slope=lambda z, a: np.where(a > 0, 1, 0.01),
        onnx=("LeakyRelu", {"alpha": 0.01}),
        silences_half=True,
    ),
    "elu": Activation(
        marked("ELU"),
        value=lambda z: np.where(z > 0, z, np.expm1(z)),  # e^z − 1
        slope=lambda z, a: np.where(z > 0, 1, a + 1),
        onnx=("Elu", {}),
        silences_half=True,
    ),
    "tanh": Activation(
        marked("tanh"),
        value=lambda z: np.tanh(z),
        slope=lambda z, a: 1 - a**2,
        onnx=("Tanh", {}),
    ),
    "sigmoid": Activation(
        marked("Sigmoid"),
        value=lambda z: 1 / (1 + np.exp(-z)),
        slope=lambda z, a: a * (1 - a),
        onnx=("Sigmoid", {}),
    ),
    "linear": Activation(
        marked("Linear"),
        value=lambda z: z,
        slope=lambda z, a: 1,
        onnx=("Identity", {}),
    ),
    "heaviside": Activation(
        marked("Heaviside (step)"),
        value=lambda z: np.where(z > 0, 1, 0),
        slope=lambda z, a: 0,  # which is why such a network cannot be trained
        onnx=None,
    ),
}
