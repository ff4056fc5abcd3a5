"""The known kernels. Each takes points (m, features) and (n, features), and gives (m, n)."""

import numpy as np

from fnnlab_shared.maths.arrays import Floats


def kernel_matrix(
    kind: str, a: Floats, b: Floats, gamma: float, degree: int, coef0: float
) -> Floats:
    if kind == "rbf":  # e^(−γ |x − x′|²), and |x − x′|² = |x|² − 2 x·x′ + |x′|²
        a, b = a - b[0], b - b[0]  # far from the origin, that sum would cancel
        squares = (a**2).sum(axis=1)[:, None] - 2 * a @ b.T + (b**2).sum(axis=1)
        return np.asarray(np.exp(-gamma * np.maximum(squares, 0)))
    products: Floats = a @ b.T
    if kind == "polynomial":  # (γ x·x′ + c)^d
        return (gamma * products + coef0) ** degree
    if kind == "sigmoid":  # tanh(γ x·x′ + c), which is often used as a kernel and is none
        return np.tanh(gamma * products + coef0)
    return products  # linear: x·x′
