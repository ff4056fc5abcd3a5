"""What is kept of one run's epochs, the best that it has done so far, and where it ends."""

import json
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.packing import Arrays
from fnnlab_shared.results.metrics import MetricLayout
from fnnlab_worker.engine.fitter import Readings

BLOWN_UP = 500  # times the first loss: far above any spike that a useful run recovers from
KEPT, LATEST = "kept ", ("saved", "penalty", "dead_share")


@dataclass
class Landmarks:
    """All that has to be remembered of earlier epochs. -1 stands for "not yet"."""

    latest_epoch: int = -1
    best_epoch: int = -1
    best_correct: int = -1
    best_validation_epoch: int = -1
    best_validation_loss: float = math.inf
    ceiling: float = math.inf
    diverged: bool = False
    ended: bool = False


class History:
    def __init__(self, examples: Examples) -> None:
        self.examples, self.layout = examples, MetricLayout.of(examples.spec)
        self._targets = [targets for _, targets in self.layout.rows_of(examples)]
        self.part_rows = np.array([len(each) for each in self._targets])
        self.classifies = bool(examples.selection.classes)
        self.marks = Landmarks()
        self.latest: Arrays = {}  # of the latest good epoch; and `best`, the best one's model
        self.rows: list[bytes] = []

    @property
    def first_perfect_epoch(self) -> int | None:
        return self.marks.best_epoch if self.marks.best_correct == self.part_rows[0] else None

    def review(self, readings: Readings) -> None:
        """Keep the epochs that follow the latest one, as far as the run is to go."""
        marks, first = self.marks, self.marks.latest_epoch + 1
        scores, good = self._scores(readings), self._count_good(readings)
        kept = self._count_before_stop(scores[:good], first)
        marks.diverged = not marks.ended and good < len(scores)
        marks.latest_epoch += kept
        is_last = readings.is_last or marks.latest_epoch == self.examples.spec.last_epoch
        marks.ended |= marks.diverged or is_last
        if not kept:
            return
        if self.classifies:
            correct = np.rint(scores[:kept, 0, 2] * self.part_rows[0])
            if correct[best := int(correct.argmax())] > marks.best_correct:
                marks.best_epoch, marks.best_correct = first + best, int(correct[best])
        others = readings.penalty, readings.dead_share, readings.norms
        self.rows.append(MetricLayout.rows(scores, *others)[:kept].tobytes())
        found = {"scores": scores} | {name: getattr(readings, name) for name in LATEST}
        self.latest |= {name: np.array(each[kept - 1]) for name, each in found.items()}
        self.latest["decisions"] = np.concatenate([each[kept - 1] for each in readings.decisions])
        if marks.best_validation_epoch >= first:
            self.latest["best"] = np.array(readings.saved[marks.best_validation_epoch - first])

    def kept_models(self) -> list[tuple[int, np.ndarray]]:
        """The latest one and the best on the validation part, with their epochs."""
        epochs = {"saved": self.marks.latest_epoch, "best": self.marks.best_validation_epoch}
        return [(epoch, self.latest[name]) for name, epoch in epochs.items() if epoch >= 0]

    def _count_good(self, readings: Readings) -> int:
        # The first score is the judge. For a classifier that is the cross entropy, whichever loss
        # it trains on, since its squared error can never exceed 1.
        judge = readings.means[:, 0, 0]
        if self.marks.latest_epoch < 0:
            self.marks.ceiling = BLOWN_UP * max(float(judge[0]), 1)
        total = readings.means.sum(axis=(1, 2)) + readings.penalty + readings.norms.sum(axis=1)
        good = np.isfinite(total) & (judge <= self.marks.ceiling)
        return len(good) if good.all() else int(good.argmin())

    def _count_before_stop(self, scores: Floats, first: int) -> int:
        """Follows the validation loss. Early stopping can end the run among these epochs."""
        if "validation" not in self.layout.parts:
            return len(scores)
        marks, patience = self.marks, self.examples.spec.training.patience or math.inf
        losses = scores[:, 1, self.layout.scores.index(self.layout.loss)].tolist()
        for epoch, loss in enumerate(losses, first):
            if epoch < self.examples.spec.kind.first_epoch:
                continue
            if loss < marks.best_validation_loss:
                marks.best_validation_epoch, marks.best_validation_loss = epoch, loss
            elif epoch - marks.best_validation_epoch >= patience:
                marks.ended = True
                return epoch + 1 - first
        return len(scores)

    def _scores(self, readings: Readings) -> Floats:
        """The layout's, (epochs, parts, scores)."""
        usual, second, *own = np.moveaxis(readings.means, -1, 0)
        if self.classifies:
            pairs = zip(readings.decisions, self._targets, strict=True)
            right = [(a == b.astype(a.dtype)).sum(axis=1, dtype=np.int32) for a, b in pairs]
            return np.stack([usual, second, np.transpose(right) / self.part_rows, *own], axis=-1)
        outputs = self.examples.layer_sizes[-1]
        unit = self.examples.target_scaling.scale if outputs == 1 else 1
        # Equal targets leave nothing to explain.
        r2 = np.where(self._variances > 0, 1 - 2 * usual / self._variances, 0)
        rmse, mae = np.sqrt(2 * usual / outputs) * unit, second / outputs * unit
        return np.stack([usual, rmse, mae, r2, *own], axis=-1)

    @cached_property
    def _variances(self) -> Floats:
        """Of each part's targets, summed over the outputs."""
        return np.array([(y - y[0]).var(axis=0, dtype=float).sum() for y in self._targets])

    def take_rows(self) -> bytes:
        """The epochs kept since the last call, in their stored form."""
        rows, self.rows = self.rows, []
        return b"".join(rows)

    def save(self) -> Arrays:
        marks = np.frombuffer(json.dumps(vars(self.marks)).encode(), np.uint8)
        return {"marks": marks} | {KEPT + name: each for name, each in self.latest.items()}

    def restore(self, saved: Arrays) -> None:
        self.marks = Landmarks(**json.loads(saved["marks"].tobytes()))
        self.latest = {k.removeprefix(KEPT): v for k, v in saved.items() if k.startswith(KEPT)}
