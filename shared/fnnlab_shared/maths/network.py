"""One step of training: forward, backward, step. And measuring how good the network is.

Results are written into arrays that are there already. So `matmul(z, W, a)` stands for z = W a,
`assign(a, f, z)` for a = f(z), and `multiply(d, f, z)` for d = d · f(z).
"""

from collections.abc import Sequence
from typing import NamedTuple

from fnnlab_shared.maths.activations import Activation
from fnnlab_shared.maths.arrays import (
    Floats,
    Formula,
    add_matmul,
    assign,
    matmul,
    multiply,
    same,
)
from fnnlab_shared.maths.losses import Loss, Output
from fnnlab_shared.maths.optimisers import Optimiser
from fnnlab_shared.maths.penalties import Penalty


class Layers(NamedTuple):
    weights: list[Floats]  # W of each layer, (units, inputs + 1): the last column is the bias
    activation: Activation
    output: Output


class Signals(NamedTuple):
    """What passes through the layers for some data rows. Each row is a column here."""

    a: list[Floats]  # what goes into each layer, with a last line of ones for the bias
    z: list[Floats]  # its weighted sums
    delta: list[Floats]  # its error signal δ = ∂loss/∂z
    p: Floats  # the network's outputs
    y: Floats  # the targets
    share: Floats  # what each row counts in a mean: 1 / rows, or 0 in a spare column


class Descent(NamedTuple):
    """How the weights are moved. `w` to `v` have a number for each weight, in one line."""

    loss: Loss
    optimiser: Optimiser
    rate: float
    gradient: list[Floats]  # ∂loss/∂W of each layer
    w: Floats  # the same memory as the layers' weights
    g: Floats  # and as `gradient`
    pull: Floats  # of the L2 penalty
    m: Floats  # what the optimiser remembers
    v: Floats
    l1: Penalty
    l2: Penalty
    decay: float = 0.0  # the share of the first rate that each step takes off


def forward(layers: Layers, signals: Signals) -> None:
    """From the inputs a[0] to the outputs p."""
    weights, a, z = layers.weights, signals.a, signals.z
    last = len(weights) - 1
    for n in range(last):
        matmul(z[n], weights[n], a[n])  # z = W a
        assign(a[n + 1][:-1], layers.activation.value, z[n])  # a = f(z)
    matmul(z[last], weights[last], a[last])
    assign(signals.p, layers.output.value, z[last])


def backward(layers: Layers, signals: Signals, descent: Descent) -> None:
    """From the error at the outputs to the gradient, to which these rows' share is added."""
    weights, a, z, delta = layers.weights, signals.a, signals.z, signals.delta
    last = len(weights) - 1
    assign(delta[last], descent.loss.signal, signals.p, signals.y)  # δ at the outputs
    multiply(delta[last], same, signals.share)  # the loss is a mean over the rows
    for n in range(last, 0, -1):
        matmul(delta[n - 1], weights[n][:, :-1].T, delta[n])  # one layer down, δ = Wᵀ δ
        multiply(delta[n - 1], layers.activation.slope, z[n - 1], a[n][:-1])  # times f′(z)
    for n in range(last + 1):
        add_matmul(descent.gradient[n], delta[n], a[n].T)  # ∂loss/∂W = δ aᵀ


def step(descent: Descent, t: int) -> None:
    """Move the weights against the gradient, for the t-th time."""
    w, g, pull, m, v = descent.w, descent.g, descent.pull, descent.m, descent.v
    rate, l1, l2 = descent.rate * (1 - descent.decay * (t - 1)), descent.l1, descent.l2
    if l2.strength[0]:  # the run has this penalty
        assign(pull, l2.effect, w, l2.strength)
    assign((w, m, v), descent.optimiser.update, w, g, pull, m, v, rate, t)
    if l1.strength[0]:
        assign(w, l1.effect, w, l1.strength, rate)


def measure(signals: Signals, scores: Sequence[Formula], each_row: Floats, means: Floats) -> None:
    """After a forward pass, add these rows' share to the mean of each score, such as the loss."""
    for n in range(len(scores)):
        assign(each_row[n], scores[n], signals.z[-1], signals.p, signals.y)
    add_matmul(means, each_row, signals.share[:, None])
