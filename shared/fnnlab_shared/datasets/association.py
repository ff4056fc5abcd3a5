"""How much a column or two say about the target, before any training.

What is found here goes into a spec, so it rests on counts and ranks alone: whole numbers, which
every processor adds up alike.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from fnnlab_shared.datasets.table import Column
from fnnlab_shared.maths.arrays import Integers
from fnnlab_shared.maths.seeds import sample

MOST_ROWS = 2000
MOST_PAIRED = 24  # features; of a wider table, those that say most alone
FEWEST_ROWS = 20  # in fewer, two columns can agree by chance


def is_copy(feature: Column, target: Column, classes: bool) -> bool:
    """It is the target again, or has a name of its own for each class: 1 and 0 as yes and no."""
    if len(feature.tally[0]) != len(target.tally[0]):
        return False
    both = ~np.isnan(feature.values) & ~np.isnan(target.values)
    ours, theirs = feature.values[both], target.values[both]
    if not classes:
        return len(ours) >= FEWEST_ROWS and np.array_equal(ours, theirs)
    values, groups = np.unique(ours, return_inverse=True)
    pairs = np.unique(groups * len(ours) + np.unique(theirs, return_inverse=True)[1])
    repeat = len(ours) >= max(FEWEST_ROWS, 4 * len(values))
    return repeat and len(pairs) == len(values) == len(target.tally[0])


def telling_pair(features: Sequence[Column], target: Column, classes: bool) -> list[str]:
    """The two features that together say most. Those of an XOR say nothing alone."""
    rows = sample(np.flatnonzero(~np.isnan(target.values)), MOST_ROWS)
    values = target.values[rows]
    goal = np.unique(values, return_inverse=True)[1] if classes else ranks(values)
    count = min(max(math.isqrt(len(rows) // 8), 3), 8)
    bins = [_binned(column, rows, count) for column in features]
    alone = [_explained(each, goal, classes) for each in bins]
    best = sorted(range(len(features)), key=lambda at: -alone[at])[:MOST_PAIRED]

    def merit(pair: tuple[int, int]) -> float:
        first, second = pair
        both = bins[first] * (int(bins[second].max()) + 1) + bins[second]
        return _explained(both, goal, classes) + (alone[first] + alone[second]) / 10

    return [features[at].name for at in max(combinations(best, 2), key=merit)]


def ranks(values: np.ndarray) -> Integers:
    """How many values are smaller than each. Gaps come last."""
    found: Integers = np.searchsorted(np.sort(wide := values.astype(float)), wide)
    return found


def _binned(column: Column, rows: Integers, count: int) -> Integers:
    values = column.values[rows].astype(float)
    distinct, positions = np.unique(values, return_inverse=True)
    as_they_are = len(distinct) <= (count**2 if column.labels else count)
    return positions if as_they_are else -(-ranks(values) * count // len(rows))


def _explained(bins: Integers, goal: Integers, classes: bool) -> float:
    """The share of the target's spread that lies between the bins, less what chance gives."""
    sizes, rows = np.bincount(bins), len(goal)
    if classes:  # each class is a column of 0 and 1
        width = int(goal.max()) + 1
        sums = np.bincount(bins * width + goal, minlength=len(sizes) * width).reshape(-1, width)
        squares = rows
    else:
        sums, squares = np.bincount(bins, goal).astype(int)[:, None], int((goal**2).sum())
    used = sizes > 0
    within = squares - math.fsum(((sums**2).sum(axis=1)[used] / sizes[used]).tolist())
    total, free = squares - int((sums.sum(axis=0) ** 2).sum()) / rows, rows - int(used.sum())
    return 1 - (within / free) / (total / (rows - 1)) if total and free else 0.0
