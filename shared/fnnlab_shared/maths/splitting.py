"""How mixed a group of rows is, and what a decision tree gains by asking about one feature.

`counts` is (classes, groups): how many rows of each class a group has.
"""

from typing import Any, NamedTuple

import numpy as np

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.arrays import Floats, Formula, Integers

EQUAL = 1e-10  # gains that lie closer differ only by rounding


class Criterion(NamedTuple):
    title: str
    impurity: Formula  # of each group, from p, the shares of its classes


CRITERIA = {
    "entropy": Criterion(marked("Entropy"), lambda p: -(p * np.log2(p + (p == 0))).sum(axis=0)),
    "gini": Criterion(marked("Gini impurity"), lambda p: 1 - (p**2).sum(axis=0)),
    "error": Criterion(marked("Share misclassified"), lambda p: 1 - p.max(axis=0)),
}


def impurity(counts: np.ndarray, criterion: str) -> Any:
    return CRITERIA[criterion].impurity(counts / np.maximum(counts.sum(axis=0), 1)) + 0.0


class Tally(NamedTuple):
    """A group for each value that a feature has in each leaf, by leaf and then by value."""

    leaves: Integers
    values: Integers  # as ranks among the feature's values
    counts: Floats

    @classmethod
    def of(cls, leaves: Integers, ranks: Integers, labels: Integers, classes: int) -> "Tally":
        """From each row's leaf, value and class. One sort of one number puts them in order."""
        low, middle = classes.bit_length(), int(ranks.max()).bit_length()
        keys = np.sort((leaves << middle | ranks) << low | labels, axis=None)
        groups = keys >> low
        starts = np.append(True, groups[1:] != groups[:-1])
        groups = groups[starts]
        places = (keys & (1 << low) - 1) * len(groups) + starts.cumsum() - 1
        counts = np.bincount(places, minlength=classes * len(groups)).reshape(classes, -1)
        return cls(groups >> middle, groups & (1 << middle) - 1, counts.astype(float))

    @property
    def firsts(self) -> Integers:
        """Each leaf's first group."""
        return np.flatnonzero(np.append(True, self.leaves[1:] != self.leaves[:-1]))

    def gains(self, is_category: bool, criterion: str) -> Floats:
        """For each group: the leaf's impurity less the mean of its branches', weighed by rows.

        A number is cut in two above the group's value. A category gets a branch for each value.
        It is −∞ where there would be only one branch.
        """

        def weighed(counts: Floats) -> Any:
            return counts.sum(axis=0) * impurity(counts, criterion)

        firsts = self.firsts
        sizes = np.diff(firsts, append=len(self.leaves))
        whole = np.add.reduceat(self.counts, firsts, axis=1)
        if is_category:
            after = np.where(sizes > 1, np.add.reduceat(weighed(self.counts), firsts), np.inf)
            after = after.repeat(sizes)
        else:
            below = self.counts.cumsum(axis=1) - (whole.cumsum(axis=1) - whole).repeat(sizes, 1)
            after = weighed(below) + weighed(whole.repeat(sizes, axis=1) - below)
            after[firsts + sizes - 1] = np.inf
        gains: Floats = (weighed(whole).repeat(sizes) - after) / whole.sum(axis=0).repeat(sizes)
        return gains

    def best(self, gains: Floats) -> Integers:
        """Each leaf's group with the largest gain. Of equal ones, that with the lowest value."""
        firsts = self.firsts
        top = np.maximum.reduceat(gains, firsts).repeat(np.diff(firsts, append=len(gains)))
        good = np.flatnonzero(gains >= top - EQUAL)
        return good[np.searchsorted(good, firsts)]


def between(low: Floats, high: Floats) -> Floats:
    """The threshold lies halfway, unless no number does."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def ranks_of(codes: Integers) -> tuple[Integers, Integers]:
    """As `np.unique` with its inverse. Small numbers are counted, which is quicker than sorting."""
    if codes.max(initial=0) > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[codes]
