"""What simpler models score on the same rows: always guessing, and a linear model.

They use LAPACK, so their last digits may differ between processors. No training depends on them.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import PARTS, TRAIN
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.scaling import Scaling

MOST_STEPS, FEWEST_STEPS = 40, 6
MOST_PRODUCTS = 6.5e8  # of all steps together; a large table gets fewer steps
SETTLED = 2e-3  # a step that gains less than this share of the loss is the last
ROWS_IN_CACHE = 256
REMEMBERED = 8  # steps, from which L-BFGS estimates the curvature


def yardsticks(examples: Examples) -> dict[str, dict[str, float]]:
    """For each part that has rows, its fields of the summary."""
    if examples.spec.task == "autoencoder":
        return {}
    plain = len(examples.encoding.sources)  # derived features would make it more than linear
    with np.errstate(all="ignore"):
        # Scaled one by one, the pixels at the rim would be learnt by heart.
        method = "common" if examples.spec.normalize == "common" else "tempered"
        design = _design(method, examples.part(TRAIN)[0][:, :plain])
        parts = {
            name: (design(examples.part(at)[0]), examples.part(at)[1])
            for at, name in enumerate(PARTS)
            if examples.part_sizes[name]
        }
        training, targets = parts["train"]
        if not np.isfinite(training).all():
            return {}
        if not (classes := len(examples.selection.classes)):
            weights = _least_squares(training, targets.ravel())
            return {name: _r2(x @ weights, y.ravel()) for name, (x, y) in parts.items()}
        commonest = np.bincount(targets).argmax()
        weights = _softmax_regression(training, targets, classes).astype(training.dtype)
        return {
            name: {
                "majority_accuracy": float(np.mean(y == commonest)),
                "linear_accuracy": float(np.mean((weights @ x.T).argmax(axis=0) == y)),
            }
            for name, (x, y) in parts.items()
        }


def _design(method: str, training: Floats) -> Callable[[Floats], Floats]:
    """However the run scales its inputs, these get a common size, and a last column of ones."""
    scaling = Scaling.fit(method, training)
    offset, scale = scaling.offset.astype(training.dtype), scaling.scale.astype(training.dtype)

    def design(inputs: Floats) -> Floats:
        scaled = np.ones((len(inputs), len(offset) + 1), np.float32)
        for start in range(0, len(inputs), ROWS_IN_CACHE):
            rows = slice(start, start + ROWS_IN_CACHE)
            scaled[rows, :-1] = (inputs[rows, : len(offset)] - offset) / scale
        return scaled

    return design


def _least_squares(x: Floats, y: Floats) -> Floats:
    """With a penalty that matters only where the columns are about as many as the rows."""
    wide, mean = x.astype(float), y.mean(dtype=float)
    penalty = np.eye(x.shape[1]) * x.shape[1] / len(x)
    weights: Floats = np.linalg.solve(wide.T @ wide + penalty, wide.T @ (y - mean))
    weights[-1] += mean
    return weights


def _r2(predicted: Floats, y: Floats) -> dict[str, float]:
    r2 = 1 - np.mean((predicted - y) ** 2) / y.var(dtype=float) if np.ptp(y) else 0.0
    return {"linear_r2": float(r2)} if np.isfinite(r2) else {}


def _softmax_regression(x: Floats, labels: Integers, classes: int) -> Floats:
    """The (classes, inputs) weights with the least Σ cross entropy + Σ w² / 2, by L-BFGS."""
    rows, counted = np.arange(len(x)), np.append(np.ones(x.shape[1] - 1), 0)  # not the bias

    def judge(weights: Floats) -> tuple[float, Floats]:
        z = weights.astype(x.dtype) @ x.T
        z -= z.max(axis=0)
        p = np.exp(np.maximum(z, -40))  # smaller numbers are slow, and change nothing
        sums = p.sum(axis=0)
        loss = (np.log(sums) - z[labels, rows]).sum(dtype=float) + (weights**2 @ counted).sum() / 2
        p /= sums
        p[labels, rows] -= 1
        return float(loss), p @ x + weights * counted

    # The curvature is about a multiple of XᵀX, so with its inverse a few steps are enough.
    inverse = np.linalg.inv((x.T @ x).astype(float) / (4 * classes) + np.eye(x.shape[1]))
    weights: Floats = np.zeros((classes, x.shape[1]))
    loss, gradient = judge(weights)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=REMEMBERED)
    for _ in range(int(np.clip(MOST_PRODUCTS / (x.size * classes), FEWEST_STEPS, MOST_STEPS))):
        step = -_direction(gradient, history, inverse)
        while (new := judge(weights + step))[0] > loss and np.abs(step).max() > 1e-6:
            step /= 4
        if np.vdot(step, change := new[1] - gradient) > 0:
            history.append((step, change))
        weights, gain, (loss, gradient) = weights + step, loss - new[0], new
        if gain < SETTLED * loss and len(history) > 2:
            break
    return weights


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats]], inverse: Floats) -> Floats:
    """The gradient times the inverse curvature that the last steps suggest."""
    shares = []
    for step, change in reversed(history):
        shares.append(np.vdot(step, gradient) / np.vdot(step, change))
        gradient = gradient - shares[-1] * change
    direction: Floats = gradient @ inverse
    if history:
        step, change = history[-1]
        direction *= np.vdot(step, change) / np.vdot(change, change @ inverse)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += step * (share - np.vdot(change, direction) / np.vdot(step, change))
    return direction
