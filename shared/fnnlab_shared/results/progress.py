"""What one slice of training hands over to be stored."""

from dataclasses import dataclass

from fnnlab_shared.results.frames import Frame
from fnnlab_shared.specs.summary import Summary

# Part of every computation's key. Raise it with any change that can alter a result's bits, or a
# checkpoint: work that another version has begun starts over, and is never replayed.
ENGINE_VERSION = 3


@dataclass(frozen=True)
class Ending:
    status: str  # "finished" or "diverged"
    summary: Summary | None = None
    error: str | None = None


@dataclass(frozen=True)
class Progress:
    epoch: int  # the latest one measured, or -1
    metrics: bytes  # rows that follow the ones already stored
    frames: list[Frame]
    checkpoint: bytes  # empty once there is an ending
    ending: Ending | None
