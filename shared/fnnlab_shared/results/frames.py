"""Frames: a model and its heatmap at one epoch."""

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
    last, count = spec.last_epoch, spec.heatmaps.frames
    if count in (0, 1):
        return frozenset({last})
    spaced = _spaced(last, last + 1 if count == "all" else min(count, last + 1))
    return spaced.difference(range(spec.kind.first_epoch))


@lru_cache(maxsize=8)
def _spaced(last: int, count: int) -> frozenset[int]:
    """`count` epochs from 0 to `last`, with gaps that grow evenly: most change comes early."""
    index = np.arange(count)
    extra = (last + 1 - count) * (index / (count - 1)) ** 2
    return frozenset((index + extra.round().astype(int)).tolist())
