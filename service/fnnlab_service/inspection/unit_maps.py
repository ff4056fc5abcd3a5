"""Small heatmaps of what each hidden unit gives."""

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.packing import pack
from fnnlab_shared.planning import budget
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.results.heatmaps import Painter
from fnnlab_shared.specs.limits import Limits

USUAL_RESOLUTION = 20
MOST_VALUES = 2_000_000


def unit_painter(model: FittedModel, resolution: int | None, limits: Limits) -> Painter:
    units, axes = sum(model.spec.architecture.hidden), len(model.spec.heatmaps.axes)
    wanted = min(resolution or USUAL_RESOLUTION, int((MOST_VALUES / max(units, 1)) ** (1 / axes)))
    finest = budget.finest_resolution(Cost.of(model.examples), wanted, limits)
    if resolution and finest < resolution:
        raise budget.too_fine(finest, "resolution")
    return Painter(model.examples, finest)


def packed_units(layers: list[Floats]) -> bytes:
    """For each layer (units, y, x), from −127 to 127 of each unit's own largest magnitude."""
    arrays = {}
    for index, maps in enumerate(layers):
        largest = np.abs(maps).max(axis=(1, 2), keepdims=True)
        arrays[str(index)] = np.rint(maps / np.where(largest > 0, largest, 1) * 127).astype(np.int8)
    return pack(arrays)
