"""Frames: the weights and the heatmap of a network at one epoch."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fnnlab_shared.specs.run import RunSpec


@dataclass(frozen=True)
class Frame:
    epoch: int
    weights: bytes  # from `Model.save`
    heatmap: bytes  # from `Painter.heatmap`, in gzip; or empty


def frame_epochs(spec: RunSpec) -> frozenset[int]:
    last, count = spec.training.epochs, spec.heatmaps.frames
    if count in (0, 1):
        return frozenset({last})
    return _spaced(last, last + 1 if count == "all" else min(count, last + 1))


@lru_cache(maxsize=8)
def _spaced(last: int, count: int) -> frozenset[int]:
    """`count` epochs from 0 to `last`, with gaps that grow evenly: most change comes early."""
    index = np.arange(count)
    extra = (last + 1 - count) * (index / (count - 1)) ** 2
    return frozenset((index + extra.round().astype(int)).tolist())
