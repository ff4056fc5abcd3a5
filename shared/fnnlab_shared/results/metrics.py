"""Per-epoch metrics: stored as one row of float32 for each epoch, so that a cursor is an offset."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.maths.arrays import Floats, Formula, Integers
from fnnlab_shared.maths.losses import LOSSES, absolute_error, squared_error
from fnnlab_shared.specs.run import RunSpec

SCORES = {"classification": ("cce", "mse", "accuracy"), "regression": ("mse", "rmse", "mae", "r2")}
SCORES["autoencoder"] = SCORES["regression"]
STORED_TYPE = np.dtype("<f4")


@dataclass(frozen=True)
class MetricLayout:
    """The columns: the scores of each part, penalty, dead share, each layer's gradient norm."""

    loss: str  # the score that is trained on
    scores: tuple[str, ...]
    parts: tuple[str, ...]
    layers: int
    formulas: list[Formula]  # what is measured of each row. The first is the task's usual loss

    @classmethod
    def of(cls, spec: RunSpec) -> "MetricLayout":
        sizes = (1, spec.split.validates, spec.split.test and spec.split.score_test)
        parts = tuple(part for part, size in zip(PARTS, sizes, strict=True) if size)
        losses, scores = LOSSES[spec.architecture.output], SCORES[spec.task]
        usual, own = next(iter(losses.values())).value, spec.row_loss
        formulas = [usual, squared_error if spec.task == "classification" else absolute_error]
        if own in formulas:  # so BCE is stored as "cce": it is the cross entropy of two classes
            loss = scores[formulas.index(own)]
        else:
            loss, scores, formulas = "loss", (*scores, "loss"), [*formulas, own]
        layers = len(spec.architecture.hidden) + 1 if spec.takes("architecture") else 0
        return cls(loss, scores, parts, layers, formulas)

    def rows_of(self, examples: Examples) -> list[tuple[Floats, np.ndarray]]:
        """The inputs and targets of each of the parts."""
        return [examples.part(PARTS.index(part)) for part in self.parts]

    @property
    def row_bytes(self) -> int:
        return (len(self.parts) * len(self.scores) + 2 + self.layers) * STORED_TYPE.itemsize

    @staticmethod
    def rows(scores: Floats, penalty: Floats, dead_share: Floats, norms: Floats) -> Floats:
        """Scores are (epochs, parts, scores) and norms (epochs, layers)."""
        columns = np.column_stack((scores.reshape(len(scores), -1), penalty, dead_share, norms))
        largest = np.finfo(STORED_TYPE).max
        stored: Floats = columns.clip(-largest, largest).astype(STORED_TYPE)
        return stored

    def read(self, stored: bytes, first_epoch: int) -> dict[str, Any]:
        """Stored rows → a series for each metric, arranged as the API sends them."""
        rows = np.frombuffer(stored, STORED_TYPE).reshape(-1, self.row_bytes // 4)
        series = iter(np.ascontiguousarray(rows.T))
        metrics: dict[str, Any] = {"epoch": first_epoch + np.arange(len(rows))}
        metrics |= dict.fromkeys(PARTS)
        for part in self.parts:
            scores = {name: next(series) for name in self.scores}
            metrics[part] = {"loss": scores[self.loss], **scores}
        metrics |= {"penalty": next(series), "dead_share": next(series)}
        return metrics | {"gradient_norms": list(series)}


class PartMetrics(dict[str, Floats]):
    """`loss` and the task's scores, by key or as attributes: `metrics.train.accuracy`."""

    def __getattr__(self, name: str) -> Floats:
        if name not in self:
            raise AttributeError(f"This run has no {name}; it has {', '.join(self)}.")
        return self[name]


@dataclass(frozen=True, eq=False)
class Metrics:
    """An array for each metric, with an entry for each epoch in `epoch`."""

    epoch: Integers
    train: PartMetrics
    validation: PartMetrics | None
    test: PartMetrics | None
    penalty: Floats
    dead_share: Floats
    gradient_norms: Floats  # (layers, epochs)

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> Self:
        def part(name: str) -> Any:
            scores = reply[name]
            return scores and PartMetrics({k: np.array(v, float) for k, v in scores.items()})

        others = (np.array(reply[n], float) for n in ("penalty", "dead_share", "gradient_norms"))
        return cls(np.array(reply["epoch"], int), *map(part, PARTS), *others)

    @property
    def parts(self) -> dict[str, PartMetrics]:
        return {name: part for name in PARTS if (part := getattr(self, name))}
