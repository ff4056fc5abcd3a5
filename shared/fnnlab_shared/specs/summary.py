"""What a run came to."""

from typing import Literal

from pydantic import Field

from fnnlab_shared.specs.base import Reply

Status = Literal["queued", "running", "finished", "diverged", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


class PartSummary(Reply):
    """A classifier has `cce` to `baseline_accuracy`; a regression has `rmse`, `mae` and `r2`."""

    rows: int
    loss: float = Field(description="Mean over the rows, without the penalty.")
    total_loss: float = Field(description="Sum over the rows.")
    mse: float = Field(description="For regression, on the scaled target.")
    cce: float | None = Field(None, description="For a sigmoid output, this is the BCE.")
    accuracy: float | None = None
    confusion: list[list[int]] | None = Field(None, description="[true class][predicted class]")
    baseline_accuracy: float | None = Field(None, description="Of the nearest class mean.")
    rmse: float | None = Field(None, description="In the target's original units.")
    mae: float | None = Field(None, description="In the target's original units.")
    r2: float | None = None

    @property
    def score(self) -> float:
        """Accuracy or R²: 1 is perfect."""
        return self.accuracy or self.r2 or 0.0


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
    advice: list[str] = Field(description="What went badly, and what to change.")

    @property
    def parts(self) -> dict[str, PartSummary]:
        parts = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: part for name, part in parts.items() if part}

    @property
    def merit(self) -> tuple[float, int]:
        """Orders runs by how well, and then how soon, they fitted their training rows."""
        if self.best_accuracy is None or self.best_epoch is None:
            return self.train.score, 0
        return self.best_accuracy, -self.best_epoch
