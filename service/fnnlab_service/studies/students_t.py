"""How sure a difference between two settings is."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from fnnlab_shared.maths.arrays import Floats

CONFIDENCE = 0.95
EXACT = 1e-12  # a smaller error is rounding
ROUNDING = 1e-6  # of a float32 score

Scores = Mapping[int, float]  # by repeat


@cache
def student_t(freedom: int, confidence: float = CONFIDENCE) -> float:
    """The t for which Student's distribution has so much of its mass between −t and t."""
    # With t = √ν tan θ, the density is proportional to cos θ to the power ν − 1.
    edges = np.linspace(0, np.pi / 2, 20_001)
    mass = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)))
    return float(np.sqrt(freedom) * np.tan(np.interp(confidence * mass[-1], mass, edges)))


def margin(differences: Floats, folds: int | None, confidence: float = CONFIDENCE) -> float:
    """Half the width of the confidence interval for the mean of paired differences.

    Folds share training rows, so they are not independent. Nadeau and Bengio (2003) widen the
    interval by the ratio of validation rows to training rows.
    """
    share = 1 / len(differences) + (1 / (folds - 1) if folds else 0)
    return student_t(len(differences) - 1, confidence) * float(
        np.sqrt(differences.var(ddof=1) * share)
    )


def differ(one: Scores, other: Scores, folds: int | None = None, tries: int = 1) -> bool:
    """Beyond rounding and, if there are repeats, beyond chance.

    Among many comparisons one will stand out by luck, so the 5% are shared out over `tries`.
    """
    gaps = np.array([one[at] - other[at] for at in one if at in other])
    if not len(gaps) or abs(gaps.mean()) <= ROUNDING * max(map(abs, one.values())):
        return False
    return len(gaps) == 1 or bool(
        abs(gaps.mean()) > margin(gaps, folds, 1 - (1 - CONFIDENCE) / tries)
    )


def any_differ(settings: Sequence[Scores], folds: int | None = None) -> bool:
    """Whether any stands apart from the first, which is the best."""
    best, *others = settings
    return any(differ(best, other, folds) for other in others)


def logarithms(errors: Scores) -> Scores:
    """A few wild fits would drown every difference, so errors are also compared by their ratios."""
    return {at: float(np.log(error + EXACT)) for at, error in errors.items()}
