"""Principal components: the directions in which the rows vary most."""

import numpy as np

from fnnlab_shared.maths.arrays import Floats

ROUNDING = 1e-12  # an eigenvalue this far below the largest is 0


def largest_first(symmetric: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues, and the eigenvectors as columns."""
    values, vectors = np.linalg.eigh(symmetric)
    return np.where(values > ROUNDING * max(values[-1], 0), values, 0)[::-1], vectors[:, ::-1]


def upright(vectors: Floats) -> Floats:
    """An eigenvector's sign is arbitrary. Each column gets its largest entry positive."""
    largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=0)[None], axis=0)
    return vectors * np.where(largest < 0, -1.0, 1.0)


def centred_kernel(kernel: Floats, means: Floats) -> Floats:
    """The kernel of points from which the fitted rows' mean is taken, in the feature space.

    `kernel` is (points, fitted rows), and `means` are the column means of the fitted rows' own.
    """
    shifted = kernel - means
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted


def refine(symmetric: Floats, basis: Floats) -> tuple[Floats, Floats, Floats]:
    """One round of subspace iteration, which finds the first eigenvectors of a large matrix.

    Returns the best eigenvalues and eigenvectors within `basis`, and the matrix times those.
    """
    basis = np.linalg.qr(basis)[0]
    image = symmetric @ basis
    values, turn = largest_first(basis.T @ image)
    return values, basis @ turn, image @ turn


def angles_between(a: Floats, b: Floats) -> Floats:
    """The principal angles, in degrees, between the spans of two sets of orthonormal columns."""
    return np.asarray(np.degrees(np.arccos(np.linalg.svd(a.T @ b, compute_uv=False).clip(0, 1))))
