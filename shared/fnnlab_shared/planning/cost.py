"""What a run will cost, estimated from its spec alone, so that every machine gives one answer.

The constants describe one core of a modest server. benchmarks/engine.py prints estimates beside
measured times.
"""

from dataclasses import dataclass
from functools import cached_property

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import whole_lanes
from fnnlab_shared.maths.weights import count_weights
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
SECONDS_PER_FACTORED_NUMBER = 1e-10  # of a QR decomposition, times its columns
SECONDS_PER_CUBED_COLUMN = 5e-10  # of an SVD


@dataclass(frozen=True)
class Cost:
    spec: RunSpec
    inputs: int
    classes: int  # 0 for regression
    part_sizes: dict[str, int]

    @classmethod
    def of(cls, examples: Examples) -> "Cost":
        classes = len(examples.selection.classes)
        return cls(examples.spec, examples.encoding.width, classes, examples.part_sizes)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return self.spec.layer_sizes(self.inputs, self.classes)

    @cached_property
    def weights(self) -> int:
        return count_weights(self.sizes)

    @property
    def batch(self) -> int:
        rows = self.part_sizes["train"]
        return min(self.spec.training.batch_size or rows, rows)

    @property
    def frames(self) -> int:
        every = self.spec.training.epochs + 1
        asked = self.spec.heatmaps.frames
        return every if asked == "all" else min(asked + 1, every)

    @property
    def is_exact(self) -> bool:
        return self.spec.training.optimizer == "exact"

    @property
    def solving_seconds(self) -> float:
        """Of one decomposition for the `exact` optimiser."""
        return SECONDS_PER_CALL + self.inputs**3 * SECONDS_PER_CUBED_COLUMN

    def cells(self, resolution: int) -> int:
        return int(resolution ** len(self.spec.heatmaps.axes))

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

    def frame_seconds(self, resolution: int) -> float:
        return SECONDS_PER_CALL + self.forward_seconds(self.cells(resolution))

    @property
    def epoch_seconds(self) -> float:
        rows = self.part_sizes["train"]
        held_out = sum(self.part_sizes.values()) - rows
        measuring = self.step_seconds(rows) + self.forward_seconds(held_out)
        steps = rows / self.batch if self.batch < rows or self.spec.augment.enabled else 0
        if self.is_exact:
            rounds = 2 * self.inputs if self.spec.training.l1 else 1
            reading = 2 * rows * self.inputs**2 * SECONDS_PER_FACTORED_NUMBER
            return 4 * measuring + reading + rounds * self.solving_seconds
        warping = self.spec.augment.enabled * rows * self.inputs * SECONDS_PER_WARPED_PIXEL
        return measuring + warping + steps * self.step_seconds(self.batch)

    @property
    def seconds(self) -> float:
        drawing = (
            self.frames
            * self.frame_seconds(self.spec.heatmaps.resolution)
            * self.spec.stores_heatmaps
        )
        return self.spec.training.epochs * self.epoch_seconds + drawing

    @property
    def frame_bytes(self) -> int:
        cell = (self.classes + 1) * HEATMAP_COMPRESSION if self.classes else 2
        heatmap = int(self.cells(self.spec.heatmaps.resolution) * cell) + 400
        return FLOAT * (1 + self.is_exact) * self.weights + heatmap * self.spec.stores_heatmaps

    @property
    def checkpoint_bytes(self) -> int:
        if self.is_exact:
            return 2 * FLOAT * (self.inputs + 4) ** 2
        # The weights, the gradient, m and v; the latest and the best weights; two classes a row.
        copies = 5 + self.spec.split.validates
        return copies * FLOAT * self.weights + 4 * sum(self.part_sizes.values())

    @property
    def stored_bytes(self) -> int:
        metrics = (self.spec.training.epochs + 1) * MetricLayout.of(self.spec).row_bytes
        return metrics + self.frames * self.frame_bytes + self.checkpoint_bytes
