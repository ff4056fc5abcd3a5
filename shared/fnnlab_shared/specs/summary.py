"""What a run came to."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from fnnlab_shared.specs.base import Reply

Status = Literal["queued", "running", "finished", "diverged", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


class PartSummary(Reply):
    """A classifier has `cce` to `recall`; a regression has `rmse` to `linear_r2`."""

    rows: int
    loss: float = Field(
        description="Mean over the rows, without the penalty. The share of wrong rows, for a kind "
        "of model that minimises no loss."
    )
    total_loss: float = Field(description="Sum over the rows.")
    mse: float = Field(description="For regression, on the scaled target.")
    cce: float | None = Field(None, description="For a sigmoid output, this is the BCE.")
    accuracy: float | None = None
    confusion: list[list[int]] | None = Field(None, description="[true class][predicted class]")
    baseline_accuracy: float | None = Field(None, description="Of the nearest class mean.")
    majority_accuracy: float | None = Field(
        None, description="Of always guessing the commonest training class."
    )
    linear_accuracy: float | None = Field(
        None, description="Of a softmax regression on the same training rows."
    )
    precision: list[float | None] | None = Field(
        None, description="For each class, the share of its predictions that are right."
    )
    recall: list[float | None] | None = Field(
        None, description="For each class, the share of its rows that are found."
    )
    rmse: float | None = Field(None, description="In the target's original units.")
    mae: float | None = Field(None, description="In the target's original units.")
    r2: float | None = None
    linear_r2: float | None = Field(None, description="Of a line fitted to the same training rows.")

    @model_validator(mode="after")
    def _from_confusion(self) -> Self:
        if self.confusion and self.recall is None:
            self.recall = diagonal_shares(self.confusion)
            self.precision = diagonal_shares(list(zip(*self.confusion, strict=True)))
        return self

    @property
    def score(self) -> float:
        """Accuracy or R²: 1 is perfect."""
        return self.accuracy or self.r2 or 0.0


def diagonal_shares(rows: Sequence[Sequence[int]]) -> list[float | None]:
    return [row[at] / sum(row) if any(row) else None for at, row in enumerate(rows)]


class Summary(Reply):
    """The state at the last good epoch."""

    epoch: int
    train: PartSummary
    validation: PartSummary | None = None
    test: PartSummary | None = None
    first_perfect_epoch: int | None = Field(description="First with 100% training accuracy.")
    best_accuracy: float | None = Field(description="The highest training accuracy of any epoch.")
    best_epoch: int | None = Field(description="The first epoch that reached it.")
    best_validation_epoch: int | None = Field(description="With the lowest validation loss.")
    stopped_early: bool
    penalty: float
    dead_share: float
    nonzero_weights: int = Field(description="Without the biases.")
    model: dict[str, int] = Field(
        {},
        description="A perceptron's `corrections`, `passes` and `converged` (0 or 1); a tree's "
        "`depth` and `leaves`; the neighbours' `k`.",
    )
    advice: list[str] = Field(description="What went badly or may mislead, and what to change.")

    @property
    def parts(self) -> dict[str, PartSummary]:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: part for name, part in parts.items() if part}

    def _rows(self) -> list[dict[str, Any]]:
        return [{"part": name, **vars(part)} for name, part in self.parts.items()]

    @property
    def judged(self) -> tuple[str, PartSummary]:
        """The part that says most about new rows: test, else validation, else training."""
        return list(self.parts.items())[-1]

    @property
    def merit(self) -> tuple[float, int]:
        """Orders runs by how well, and then how soon, they fitted their training rows."""
        if self.best_accuracy is None or self.best_epoch is None:
            return self.train.score, 0
        return self.best_accuracy, -self.best_epoch
