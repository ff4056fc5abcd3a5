"""How sure a difference between two settings is."""

from functools import cache

import numpy as np

from fnnlab_shared.maths.arrays import Floats

CONFIDENCE = 0.95


@cache
def student_t(freedom: int) -> float:
    """The t for which Student's distribution has 95% of its mass between −t and t."""
    # With t = √ν tan θ, the density is proportional to cos θ to the power ν − 1.
    edges = np.linspace(0, np.pi / 2, 20_001)
    mass = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)))
    return float(np.sqrt(freedom) * np.tan(np.interp(CONFIDENCE * mass[-1], mass, edges)))


def margin(differences: Floats, folds: int | None) -> float:
    """Half the width of the confidence interval for the mean of paired differences.

    Folds share training rows, so they are not independent. Nadeau and Bengio (2003) widen the
    interval by the ratio of validation rows to training rows.
    """
    share = 1 / len(differences) + (1 / (folds - 1) if folds else 0)
    return student_t(len(differences) - 1) * float(np.sqrt(differences.var(ddof=1) * share))
