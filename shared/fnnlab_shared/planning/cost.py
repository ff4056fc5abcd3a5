"""What a run will cost, estimated from its spec alone, so that every machine gives one answer.

The constants describe one core of a modest server. benchmarks/engine.py prints estimates beside
measured times.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import whole_lanes
from fnnlab_shared.maths.weights import count_weights
from fnnlab_shared.models import model_class
from fnnlab_shared.models.model import Effort, SelfFitting, Size
from fnnlab_shared.results.metrics import MetricLayout
from fnnlab_shared.specs.run import RunSpec

SECONDS_PER_WEIGHT_AND_ROW = 4e-11  # a multiplication and an addition
SECONDS_PER_UNIT_AND_ROW = 3e-10
SECONDS_PER_CLASS_AND_ROW = 3e-9
SECONDS_PER_UPDATED_WEIGHT = 1e-9
SECONDS_PER_WARPED_PIXEL = 2e-9
SECONDS_PER_LAYER = 1e-7
SECONDS_PER_CALL = 1e-4  # from Python, for a frame or a decomposition
HEATMAP_COMPRESSION = 0.25
FLOAT = 4
BLOCK_ROWS = 128  # pass through a network at once and stay in the cache. It sets the order of sums
SECONDS_PER_READING = 4e-4  # of an epoch of a model that fits itself


@dataclass(frozen=True)
class Cost(ABC):
    spec: RunSpec
    inputs: int
    classes: int  # 0 for regression
    part_sizes: dict[str, int]

    @staticmethod
    def estimate(spec: RunSpec, inputs: int, classes: int, part_sizes: dict[str, int]) -> "Cost":
        way = FittingCost if issubclass(model_class(spec), SelfFitting) else DescentCost
        return way(spec, inputs, classes, part_sizes)

    @staticmethod
    def of(examples: Examples) -> "Cost":
        classes = len(examples.selection.classes)
        return Cost.estimate(examples.spec, examples.encoding.width, classes, examples.part_sizes)

    @abstractmethod
    def forward_seconds(self, rows: int) -> float:
        """To answer for new rows."""

    @abstractmethod
    def step_seconds(self, rows: int) -> float:
        """Of the longest piece of fitting that cannot be interrupted."""

    @property
    @abstractmethod
    def epoch_seconds(self) -> float: ...

    @property
    @abstractmethod
    def saved_bytes(self) -> int: ...

    @property
    @abstractmethod
    def checkpoint_bytes(self) -> int: ...

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return self.spec.layer_sizes(self.inputs, self.classes)

    @cached_property
    def weights(self) -> int:
        return count_weights(self.sizes)

    @property
    def rows(self) -> int:
        return sum(self.part_sizes.values())

    @property
    def batch(self) -> int:
        rows = self.part_sizes["train"]
        return min(self.spec.training.batch_size or rows, rows)

    @property
    def frames(self) -> int:
        every = self.spec.last_epoch + 1
        asked = self.spec.heatmaps.frames
        return every if asked == "all" else min(asked + 1, every)

    def cells(self, resolution: int) -> int:
        return int(resolution ** len(self.spec.heatmaps.axes))

    def frame_seconds(self, resolution: int) -> float:
        return SECONDS_PER_CALL + self.forward_seconds(self.cells(resolution))

    @property
    def drawing_seconds(self) -> float:
        return self.frames * self.frame_seconds(self.spec.heatmaps.resolution)

    @property
    def seconds(self) -> float:
        drawing = self.drawing_seconds * self.spec.stores_heatmaps
        return self.spec.last_epoch * self.epoch_seconds + drawing

    @property
    def frame_bytes(self) -> int:
        cell = (self.classes + 1) * HEATMAP_COMPRESSION if self.classes else 2
        heatmap = int(self.cells(self.spec.heatmaps.resolution) * cell) + 400
        return self.saved_bytes + heatmap * self.spec.stores_heatmaps

    @property
    def stored_bytes(self) -> int:
        metrics = (self.spec.last_epoch + 1) * MetricLayout.of(self.spec).row_bytes
        return metrics + self.frames * self.frame_bytes + self.checkpoint_bytes


class DescentCost(Cost):
    """Of a network that is trained."""

    def forward_seconds(self, rows: int) -> float:
        return rows * (
            self.weights * SECONDS_PER_WEIGHT_AND_ROW
            + sum(self.spec.architecture.hidden) * SECONDS_PER_UNIT_AND_ROW
            + self.sizes[-1] * SECONDS_PER_CLASS_AND_ROW
        )

    def step_seconds(self, rows: int) -> float:
        fixed = (len(self.sizes) - 1) * SECONDS_PER_LAYER
        # Going back costs twice as much as going forward.
        passes = 3 * self.forward_seconds(whole_lanes(rows))
        return fixed + passes + self.weights * SECONDS_PER_UPDATED_WEIGHT

    def step_bytes(self, rows: int) -> int:
        # A unit has three numbers for a row, in a batch's block and in a measured one.
        signals = 2 * min(rows, BLOCK_ROWS) * (self.sizes[0] + 3 * sum(self.sizes[1:]))
        return FLOAT * (signals + 13 * self.weights)

    @property
    def epoch_seconds(self) -> float:
        rows = self.part_sizes["train"]
        measuring = self.step_seconds(rows) + self.forward_seconds(self.rows - rows)
        steps = rows / self.batch if self.batch < rows or self.spec.augment.enabled else 0
        warping = self.spec.augment.enabled * rows * self.inputs * SECONDS_PER_WARPED_PIXEL
        return measuring + warping + steps * self.step_seconds(self.batch)

    @property
    def saved_bytes(self) -> int:
        return FLOAT * self.weights

    @property
    def checkpoint_bytes(self) -> int:
        # The weights, the gradient, m and v; the latest and the best weights; two classes a row.
        return (5 + self.spec.split.validates) * self.saved_bytes + 4 * self.rows


class FittingCost(Cost):
    """Of a model that fits itself, from its own estimate."""

    @property
    def model(self) -> type[SelfFitting]:
        return cast(type[SelfFitting], model_class(self.spec))

    def size(self, rows: int) -> Size:
        return Size(self.spec, self.inputs, self.classes, rows)

    @cached_property
    def effort(self) -> Effort:
        return self.model.effort(self.size(self.batch))

    def forward_seconds(self, rows: int) -> float:
        return rows * (self.effort.row_seconds + self.effort.search_seconds)

    def step_seconds(self, rows: int) -> float:
        return self.model.effort(self.size(rows)).step_seconds

    @property
    def epoch_seconds(self) -> float:
        once = self.effort.fitting_seconds + self.rows * self.effort.search_seconds
        scoring = self.effort.row_seconds + 10 * (self.classes + 1) * SECONDS_PER_CLASS_AND_ROW
        return once / self.spec.last_epoch + SECONDS_PER_READING + self.rows * scoring

    @property
    def drawing_seconds(self) -> float:
        cells = self.cells(self.spec.heatmaps.resolution)
        return super().drawing_seconds - (self.frames - 1) * cells * self.effort.search_seconds

    @property
    def saved_bytes(self) -> int:
        return self.effort.saved_bytes

    @property
    def checkpoint_bytes(self) -> int:
        copies = 2 + self.spec.split.validates
        return copies * self.saved_bytes + self.effort.working_bytes + 8 * self.rows
