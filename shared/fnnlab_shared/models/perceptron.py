"""One Heaviside unit that corrects itself row by row. With more than two classes, one for each."""

import math
from functools import cached_property

import numpy as np

from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.i18n import later, together
from fnnlab_shared.maths import seeds
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.losses import first_largest
from fnnlab_shared.maths.perceptron import (
    CORRECTIONS,
    LAST_WRONG,
    LEAPS,
    SEEN,
    SINGLE_STEPS,
    fires,
    learn,
)
from fnnlab_shared.models.model import Answers, Effort, SelfFitting, Size, from_shares
from fnnlab_shared.packing import Arrays
from fnnlab_shared.specs.summary import PartSummary

PRODUCTS_AT_ONCE = 5_000_000
# How far the search goes for a proof that no line will do.
MOST_SEARCHED_ROWS, MOST_SEARCHED_INPUTS, MOST_SEARCHED_UNITS = 2000, 100, 4
MOST_NAMED = 6


class Perceptron(SelfFitting):
    """Its first epochs are one correction each. The later ones leap over whole passes."""

    @classmethod
    def effort(cls, size: Size) -> Effort:
        weights = (size.inputs + 1) * (size.classes if size.classes > 2 else 1)
        return Effort(
            row_seconds=2e-8 + 5e-9 * size.classes + 5e-10 * weights,
            fitting_seconds=size.spec.training.epochs * size.rows * (1e-8 + 1e-9 * weights),
            saved_bytes=16 * weights + 8 * size.inputs + 400,
        )

    def start(self) -> None:
        weights = np.zeros(self.examples.layer_sizes[::-1] + np.array([0, 1]))
        for layer in self.spec.initial_weights or ():
            weights[:] = np.column_stack([layer.weights, layer.bias])
        self.arrays = {
            "weights": weights,
            "before": weights.copy(),  # at the end of the epoch before this one
            "wrong before": np.array(0),  # the tally's LAST_WRONG at that time
            "tally": np.zeros(3, int),
            "epoch": np.array(0),
            "begun": np.array(False),  # the next epoch
        }

    @cached_property
    def order(self) -> Integers:
        """Of the training rows, the same in every pass."""
        rows = self.examples.part_sizes["train"]
        return seeds.shuffled(self.spec.seed, rows) if self.spec.model.shuffle else np.arange(rows)

    @cached_property
    def lessons(self) -> tuple[Floats, Floats]:
        """The inputs in that order, and what each unit should give."""
        inputs, labels = self.examples.part(TRAIN)
        wanted = np.eye(len(self.examples.selection.classes))[:, -self.examples.layer_sizes[-1] :]
        return inputs.take(self.order, axis=0), wanted.take(labels[self.order], axis=0)

    def fit(self) -> bool:
        own, rows, training = self.arrays, len(self.order), self.spec.training
        weights, tally, epoch = own["weights"], own["tally"], int(own["epoch"]) + 1
        if not own["begun"]:
            own["before"][:], own["begun"][()] = weights, True
            own["wrong before"][()], own["stop"] = tally[LAST_WRONG], np.array(self._stop(epoch))
        most = epoch if epoch <= SINGLE_STEPS else -1
        stop = min(int(own["stop"]), tally[SEEN] + PRODUCTS_AT_ONCE // (weights.size + 8) + 1)
        rule = self.compiled(learn, weights, *self.lessons, np.zeros(len(weights)), tally)
        rule(training.learning_rate, int(stop), most)
        if tally[SEEN] == stop < own["stop"] and not self.has_converged:
            return False
        own["epoch"][()], own["begun"][()] = epoch, False
        if tally[SEEN] == training.epochs * rows and len(units := self._erring_units()):
            own |= self._search_for_a_clash(units)
        return True

    def _stop(self, epoch: int) -> int:
        """How many rows will have been seen when this epoch ends, at most."""
        rows, passes = len(self.order), self.spec.training.epochs
        if epoch > SINGLE_STEPS:
            planned = math.ceil(passes * (epoch - SINGLE_STEPS) ** 3 / LEAPS**3)
            passes = min(passes, max(planned, self.arrays["tally"][SEEN] // rows + 1))
        return int(passes * rows)

    def _erring_units(self) -> Integers:
        """Those with the most wrong rows come first."""
        inputs, wanted = self.lessons
        sums = inputs @ self.arrays["weights"].T
        wrong = (fires(sums, self.spec.training.learning_rate) != wanted).sum(axis=0)
        return np.argsort(-wrong, kind="stable")[: np.count_nonzero(wrong)]

    @property
    def has_converged(self) -> bool:
        tally = self.arrays["tally"]
        return bool(tally[SEEN] - tally[LAST_WRONG] >= self.examples.part_sizes["train"])

    @property
    def is_complete(self) -> bool:
        limit = self.spec.training.epochs * self.examples.part_sizes["train"]
        return self.has_converged or self.arrays["tally"][SEEN] == limit

    def _search_for_a_clash(self, units: Integers) -> Arrays:
        """Rows that prove that no line will do: a mean of some equals a mean of the others.

        A weighted sum is then the same for both means, so it cannot put them on two sides. There
        are such rows unless a line exists (Gordan's theorem). `clash` is empty if none were found.
        """
        from scipy.optimize import nnls

        (inputs, wanted), clash = self.lessons, np.zeros(0, int)
        some = seeds.sample(np.arange(len(inputs)), MOST_SEARCHED_ROWS)
        x = inputs[some] - inputs[some].mean(axis=0)
        x = np.column_stack([(x / (np.abs(x).max(axis=0) + 1e-300))[:, :-1], np.ones(len(x))])
        if x.shape[1] > MOST_SEARCHED_INPUTS or not np.isfinite(x).all():
            return {"clash": clash}
        for unit in units[:MOST_SEARCHED_UNITS]:
            signed = np.vstack([x.T * (2 * wanted[some, unit] - 1), np.ones(len(x))])
            shares, miss = nnls(signed, np.eye(len(signed))[-1], maxiter=100 * len(x))
            if miss < 1e-12:
                return {"clash": self.order[some[shares > 1e-12]], "clashing unit": np.array(unit)}
        is_whole = len(some) == len(inputs) and len(units) <= MOST_SEARCHED_UNITS
        return {"clash": clash, "separable": np.array(is_whole)}

    def predict(self, inputs: Floats) -> Answers:
        sums = self.arrays["weights"] @ inputs.T
        rate, sure = self.spec.training.learning_rate, np.eye(max(len(sums), 2))
        return from_shares(sure).at(first_largest(sums) if len(sums) > 1 else fires(sums[0], rate))

    def own_metrics(self) -> Arrays:
        return {"penalty": 0 * self.arrays["weights"].sum()}  # so that an overflow ends the run

    def weight_layers(self) -> list[tuple[Floats, str]]:
        return [(self.arrays["weights"], "heaviside")]

    def facts(self) -> dict[str, int]:
        tally, rows = self.arrays["tally"], self.examples.part_sizes["train"]
        return {
            "corrections": int(tally[CORRECTIONS]),
            "passes": math.ceil(tally[SEEN] / rows),
            "converged": int(self.is_complete and "clash" not in self.arrays),
        }

    def clashing_rows(self) -> tuple[Integers, Integers]:
        """Positions in the selection: the rows that the unit should not fire for, and should."""
        clash = np.flatnonzero(self.examples.parts == TRAIN)[self.arrays["clash"]]
        is_own = self.examples.selection.targets[clash] == self.own_class
        return np.sort(clash[~is_own]), np.sort(clash[is_own])

    @property
    def own_class(self) -> int:
        """That which the clashing unit stands for."""
        return int(self.arrays["clashing unit"]) if len(self.arrays["weights"]) > 1 else 1

    def advice(self, train: PartSummary, dead_share: float) -> list[str]:
        if "clash" not in self.arrays:
            return []
        chosen, passes = self.examples.selection, self.spec.training.epochs
        if len(self.arrays["clash"]):
            others, own = (
                ", ".join(map(str, chosen.source_rows[rows[:MOST_NAMED]] + 1))
                + ", …" * (len(rows) > MOST_NAMED)
                for rows in self.clashing_rows()
            )
            cause = later(
                "The perceptron can never finish: no straight line separates {name!r} from the "
                "rest. Some place lies both amid its row(s) {own} and amid the other row(s) "
                "{others}, and would have to be on both sides of the line.",
                name=chosen.classes[self.own_class],
                own=own,
                others=others,
            )
            step = later("Try a higher degree, or a network with a hidden layer.")
            return [together(cause, step)]
        stopped = later(
            "The perceptron was still learning after {passes:,} pass(es).", passes=passes
        )
        if self.arrays.get("separable"):
            step = later("A separating line exists, so with more epochs it would finish.")
        else:
            step = later("It finishes only if a straight line separates the classes.")
        return [together(stopped, step)]
