"""The k training rows that lie nearest to a point, by Euclidean distance.

Distances that agree as float32, to about seven digits, are equal. The earlier row then comes first.
A quick search only proposes candidates, so the result does not depend on which search is used.
"""

from functools import cached_property
from typing import Any

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers

PAIRS_AT_ONCE = 500_000
MOST_TREE_INPUTS = 8  # with more, a k-d tree has to look at nearly every row
FEWEST_TREE_ROWS, FEWEST_TREE_POINTS = 1000, 200
TIED = 1e-6


def suits_a_tree(rows: int, inputs: int) -> bool:
    return inputs <= MOST_TREE_INPUTS and rows >= FEWEST_TREE_ROWS


class Nearest:
    def __init__(self, rows: Floats, k: int) -> None:
        self.k, self.kept = k, _without_late_twins(rows, k)
        self.centre = np.sort(rows[:: len(rows) // 100 + 1], axis=0)
        self.centre = self.centre[len(self.centre) // 2]
        # A power of two changes no digit, and keeps the squares within the range of a float32.
        self.unit = np.ldexp(1.0, np.frexp(np.abs(rows - self.centre).max())[1])
        self.rows = self._placed(rows[self.kept])

    def to(self, points: Floats) -> Integers:
        """(points, k): positions among the rows, the nearest first."""
        points = self._placed(points)
        found, unsure = np.zeros((len(points), self.k), int), np.arange(len(points))
        if suits_a_tree(*self.rows.shape) and len(points) >= FEWEST_TREE_POINTS:
            distances, found = self._tree.query(points, self.k + 1)
            is_close = distances[:, :-1] >= distances[:, 1:] * (1 - TIED)
            found, unsure = found[:, :-1], np.flatnonzero(is_close.any(axis=1))
            # Ties among the first k only need putting in order.
            inside, unsure = unsure[~is_close[unsure, -1]], unsure[is_close[unsure, -1]]
            asking = np.arange(len(inside)).repeat(self.k)
            found[inside] = self._first(points[inside], asking, found[inside].ravel())
        step = max(1, PAIRS_AT_ONCE // len(self.rows), min(64, len(points)))
        for start in range(0, len(unsure), step):
            some = unsure[start : start + step]
            found[some] = self._first(points[some], *self._candidates(points[some]))
        return self.kept[found]

    def _placed(self, points: Floats) -> Floats:
        placed: Floats = np.nan_to_num((points - self.centre) / self.unit)
        return placed.clip(-1e15, 1e15)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.rows, leafsize=24, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _rough(self) -> Floats:
        """−2 r and (1 − slack) |r|² of each row r. Rows of NaN fill it up to whole bundles."""
        bundles = min(max(8 * self.k, len(self.rows) // 64), len(self.rows))
        size = -(-len(self.rows) // bundles)
        rough = np.full((size * bundles, self.rows.shape[1] + 1), np.nan, np.float32)
        rough[: len(self.rows), :-1] = -2 * self.rows
        rough[: len(self.rows), -1] = (1 - self._slack) * (self.rows**2).sum(axis=1)
        return rough.reshape(size, bundles, -1)

    @property
    def _slack(self) -> float:
        """More than rounding to float32 can do to a sum over the inputs."""
        return 2e-7 * (int(self.rows.shape[1]) + 8)

    def _candidates(self, points: Floats) -> tuple[Integers, Integers]:
        """Pairs of a point and a row, among which are each point's nearest.

        |p − r|² = |p|² − 2 p·r + |r|² is one matrix product. The rows are dealt into bundles: k of
        those have a row within the k-th smallest of their minima, so no further row can count.
        """
        size, bundles, width = self._rough.shape
        with_ones = np.column_stack([points, np.ones(len(points))]).astype(np.float32)
        rough = with_ones @ self._rough.reshape(-1, width).T
        minima = np.fmin.reduce(rough.reshape(-1, size, bundles), axis=1)
        reach = np.partition(minima, self.k - 1, axis=1)[:, self.k - 1]
        reach += self._slack * (16 * (points**2).sum(axis=1) + 8 * np.abs(reach))
        return np.divmod(np.flatnonzero(rough <= reach[:, None]), rough.shape[1])

    def _first(self, points: Floats, asking: Integers, candidates: Integers) -> Integers:
        """Of each point's candidates, the k nearest by their exact distance."""
        squares = np.zeros(len(asking))
        for start in range(0, len(asking), step := PAIRS_AT_ONCE // points.shape[1] // 8 + 1):
            some = slice(start, start + step)
            gaps = points.take(asking[some], axis=0) - self.rows.take(candidates[some], axis=0)
            squares[some] = np.einsum("ij,ij->i", gaps, gaps)
        # A positive float's bits are in the order of its values, so one integer sorts by both.
        keys = squares.astype(np.float32).view(np.int32).astype(int) << 32 | candidates
        counts = np.bincount(asking, minlength=len(points))
        lines = np.full((len(points), counts.max(initial=self.k)), np.iinfo(int).max)
        lines[np.arange(lines.shape[1]) < counts[:, None]] = keys
        lines.sort(axis=1)
        return lines[:, : self.k] & 0xFFFFFFFF


def _without_late_twins(rows: Floats, k: int) -> Integers:
    """Of equal rows, only the first k can be anybody's neighbours. Categories make many."""
    marks = rows @ np.sqrt(np.arange(2, rows.shape[1] + 2) * np.pi % 1)
    if len(rows) - len(np.unique(marks)) < len(rows) / 4:
        return np.arange(len(rows))
    order = np.argsort(marks, kind="stable")
    starts = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    places = np.arange(len(rows))
    return np.sort(order[places - np.maximum.accumulate(places * starts) < k])
