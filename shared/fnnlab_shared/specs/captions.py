"""What is shown beside a run's maps: the words, and the confusion at each epoch."""

from typing import Literal

from pydantic import Field

from fnnlab_shared.specs.base import Reply


class RunCaptions(Reply):
    yardsticks: str = Field(description="What simpler models score on the same rows.")
    remarks: list[str]


class Captions(Reply):
    verdict: str = Field(description="On the training rows. Empty for a stopped or unended run.")
    caveat: str
    runs: list[RunCaptions]


class Confusion(Reply):
    part: Literal["train", "validation", "test"]
    confusion: list[list[int]] = Field(description="[true class][predicted class]")
    accuracy: float
    precision: list[float | None]
    recall: list[float | None]


class ConfusionFrame(Reply):
    epoch: int
    parts: list[Confusion]


class Confusions(Reply):
    frames: list[ConfusionFrame] = Field(description="The epoch that was asked for comes first.")
