"""From a row's features to the network's inputs: one-hot, then scaling, then derived features."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import DTypeLike

from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.portable import sin_pi
from fnnlab_shared.maths.scaling import Scaling

ROWS_AT_ONCE = 4096
CACHED = 40_000  # numbers


def count_derived(numbers: int, degree: int, sine: bool) -> int:
    return math.comb(numbers + degree, degree) - 1 - numbers + numbers * sine


@dataclass(frozen=True, eq=False)
class Encoding:
    """A feature is a number, or the position of a category. Each gives one or more *columns*."""

    sources: Integers  # for each column, its feature
    categories: Floats  # for each column, the category that it marks, or NaN for a number
    scaling: Scaling  # for each column; a category's 0 or 1 stays as it is
    products: list[tuple[int, ...]]  # columns to multiply: (0, 0, 1) is x₁² x₂
    sines: list[int]  # columns that also enter as sin(π x)

    @classmethod
    def fit(
        cls, rows: Floats, is_category: Sequence[bool], normalize: str, degree: int, sine: bool
    ) -> "Encoding":
        """From the training rows. A category that they lack gets no column: it is all zeros."""
        marks = [np.unique(rows[:, i]) if flag else [np.nan] for i, flag in enumerate(is_category)]
        sources = np.repeat(np.arange(len(marks)), [len(each) for each in marks])
        categories = np.concatenate(marks)
        is_number, fitted = np.isnan(categories), Scaling.fit(normalize, rows)
        offset = np.where(is_number, fitted.offset[sources], 0.0)
        scale = np.where(is_number, fitted.scale[sources], 1.0)
        numbers = np.flatnonzero(is_number).tolist()
        products = [
            term for n in range(2, degree + 1) for term in combinations_with_replacement(numbers, n)
        ]
        return cls(sources, categories, Scaling(offset, scale), products, numbers * sine)

    @property
    def width(self) -> int:
        return len(self.sources) + len(self.products) + len(self.sines)

    def apply(self, rows: Floats, dtype: DTypeLike = np.float32) -> Floats:
        """(rows, features) → (rows, width + 1). The last input is 1: its weight is the bias."""
        inputs = np.ones((len(rows), self.width + 1), dtype)
        marking = ~np.isnan(self.categories)
        columns, at_once = len(self.sources), min(ROWS_AT_ONCE, CACHED // len(self.sources) + 1)
        with np.errstate(all="ignore"):  # whoever uses the inputs reports an overflow
            for start in range(0, len(rows), at_once):
                x = rows[start : start + at_once].take(self.sources, axis=1)
                x[:, marking] = np.rint(x[:, marking]) == self.categories[marking]
                inputs[start : start + at_once, :columns] = x = self.scaling.apply(x)
                made: dict[tuple[int, ...], Floats] = {}
                for term in self.products:  # each is an earlier one times a column
                    made[term] = made.get(term[:-1], x[:, term[0]]) * x[:, term[-1]]
                if derived := [*made.values(), *(sin_pi(x[:, self.sines].T) if self.sines else ())]:
                    inputs[start : start + at_once, columns:-1] = np.transpose(derived)
        return inputs

    def names(self, features: Sequence[str], labels: Sequence[Sequence[str] | None]) -> list[str]:
        names = []
        for source, category in zip(self.sources, self.categories, strict=True):
            known = labels[source]
            names.append(features[source] + (f" = {known[int(category)]}" if known else ""))
        products = [
            " · ".join(names[i] + f"^{n}" * (n > 1) for i, n in Counter(term).items())
            for term in self.products
        ]
        return [*names, *products, *(f"sin(π {names[i]})" for i in self.sines)]
