"""Linear regression, solved and not trained: least squares, ridge and lasso.

The normal equation squares the condition number, which loses every digit of a polynomial of degree
20. So the rows [X | y] are first reduced to a triangle [R | b] with |X w − y| = |R w − b|, by QR.
"""

import numpy as np

from fnnlab_shared.maths.arrays import Floats

ROWS_AT_ONCE = 1024
NOISE = 2e-14  # a singular value this far below the size of the inputs is rounding


def absorb(triangle: Floats, inputs: Floats, targets: Floats) -> Floats:
    """Take in more rows. Their last input is 1; in the triangle that column comes first."""
    rows = np.column_stack([inputs[:, -1], inputs[:, :-1], targets])
    return np.asarray(np.linalg.qr(np.vstack([triangle, np.nan_to_num(rows)]), mode="r"))


class Problem:
    """Minimise |X w − y|² / 2n + l2 |w|² / 2 + l1 Σ |w|. Weights come with the bias last."""

    def __init__(self, triangle: Floats, rows: int, l1: float, l2: float, on_bias: bool) -> None:
        # Only the first equation holds the bias. If that is free, it always makes this one true.
        self.first, self.start = triangle[0], 0 if on_bias else 1
        r, b = triangle[self.start : -1, self.start : -1], triangle[self.start : -1, -1]
        ridge = np.sqrt(rows * l2) * np.eye(len(b))[: len(b) if l2 else 0]  # one row for each w
        self.r, self.b = np.vstack([r, ridge]), np.append(b, np.zeros(len(ridge)))
        self.sizes = np.hypot(
            np.linalg.norm(triangle[:, self.start : -1], axis=0), np.sqrt(rows * l2)
        )
        self.sizes[self.sizes == 0] = 1
        self.price = rows * l1

    def least_squares(self) -> Floats:
        """Of all the best weights, the smallest."""
        u, s, vt = np.linalg.svd(self.r / self.sizes, full_matrices=False)
        real = s > NOISE
        w = vt[real].T @ (u.T[real] @ self.b / s[real]) / self.sizes
        # Along these directions the fit stays the same, so whatever w has of them is taken out.
        idle = np.linalg.qr(vt[~real].T / self.sizes[:, None])[0]
        return self._with_bias(w - idle @ (idle.T @ w))

    def lasso_step(self, weights: Floats) -> tuple[Floats, bool]:
        """One round of an active-set method that starts from zeros. True: the weights are the best.

        A weight stays exactly 0 while the pull of the errors on it is no more than its price.
        """
        w = np.roll(weights, 1)[self.start :]
        pull = self.r.T @ (self.b - self.r @ w)
        excess = np.where(w == 0, np.abs(pull) - self.price, 0) / self.sizes
        entering = excess.argmax()
        if excess[entering] > NOISE * np.linalg.norm(self.b):
            signs = np.sign(w)
            signs[entering] = np.sign(pull[entering])
            better = self._best_with(signs, w)
            if self._cost(better) < self._cost(w):
                return self._with_bias(better), False
        return self._with_bias(w), True

    def _best_with(self, signs: Floats, w: Floats) -> Floats:
        """Walk towards the best weights with these signs. One that reaches 0 on the way stays."""
        while (active := signs != 0).any():
            sizes, goal = self.sizes[active], np.zeros_like(w)
            u, s, vt = np.linalg.svd(self.r[:, active] / sizes, full_matrices=False)
            pulls = s * (u.T @ self.b) - self.price * vt @ (signs[active] / sizes)
            goal[active] = vt.T @ (pulls / (s**2 + NOISE**2)) / sizes
            crossing = np.flatnonzero(goal * signs < 0)
            if not len(crossing):
                return goal
            shares = w[crossing] / (w[crossing] - goal[crossing])
            w = w + shares.min() * (goal - w)
            w[crossing[shares.argmin()]] = signs[crossing[shares.argmin()]] = 0
        return w

    def _cost(self, w: Floats) -> float:
        return float(np.sum((self.r @ w - self.b) ** 2) / 2 + self.price * np.abs(w).sum())

    def _with_bias(self, w: Floats) -> Floats:
        if self.start:
            return np.append(w, (self.first[-1] - self.first[1:-1] @ w) / self.first[0])
        return np.roll(w, -1)
