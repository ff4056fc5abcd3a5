"""The vote of the k nearest training rows. Nothing is learnt: epoch k only lets one more vote."""

import hashlib
from functools import cached_property

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.nearest import Nearest, suits_a_tree
from fnnlab_shared.models.model import Answers, Effort, SelfFitting, Size, from_shares
from fnnlab_shared.specs.limits import at_most

MOST_REMEMBERED = 40_000_000  # votes


class Neighbours(SelfFitting):
    """With k = 0 all rows vote, which is always guessing. In a tie, the first class wins."""

    def __init__(self, examples: Examples) -> None:
        super().__init__(examples)
        # Every epoch asks about the same rows and cells, so each is searched for once.
        self._voters: dict[bytes, Integers] = {}

    @classmethod
    def check(cls, size: Size) -> None:
        at_most(size.rows, size.spec.last_epoch, _("neighbours"), "model.k")

    @classmethod
    def effort(cls, size: Size) -> Effort:
        k, search = size.spec.last_epoch, size.rows * (6e-10 + 2e-11 * size.inputs)
        if suits_a_tree(size.rows, size.inputs):
            search = min(search, 1e-6 * 1.7**size.inputs)
        return Effort(
            row_seconds=2e-8 + 2e-9 * k + 1e-8 * size.classes,
            search_seconds=search + k * (1e-7 + 2e-9 * size.inputs),
            saved_bytes=80,
        )

    def start(self) -> None:
        self.arrays = {"k": np.array(0)}

    def fit(self) -> bool:
        self.arrays["k"] += 1
        return True

    @cached_property
    def nearest(self) -> Nearest:
        return Nearest(self.examples.part(TRAIN)[0][:, :-1], self.spec.last_epoch)

    def predict(self, inputs: Floats) -> Answers:
        k, classes = int(self.arrays["k"]), len(self.examples.selection.classes)
        if k:
            places = self._classes_near(inputs)[:k] * np.intp(len(inputs)) + np.arange(len(inputs))
            votes = np.bincount(places.ravel(), minlength=classes * len(inputs))
        else:
            votes = np.bincount(self.examples.part(TRAIN)[1], minlength=classes).repeat(len(inputs))
        return from_shares(votes.reshape(classes, -1) / (k or self.examples.part_sizes["train"]))

    def _classes_near(self, inputs: Floats) -> Integers:
        """(the largest k, rows)"""
        key = hashlib.sha256(np.ascontiguousarray(inputs).data).digest()
        if key not in self._voters:
            if sum(each.size for each in self._voters.values()) > MOST_REMEMBERED:
                self._voters.clear()
            labels = self.examples.part(TRAIN)[1].astype(np.uint16)
            self._voters[key] = labels.take(self.nearest.to(inputs[:, :-1]).T)
        return self._voters[key]

    def facts(self) -> dict[str, int]:
        return {"k": int(self.arrays["k"])}
