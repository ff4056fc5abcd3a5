"""From a table and a spec to the examples that a network trains on."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import DTypeLike

from fnnlab_shared.datasets.splits import TRAIN, parts_of, sizes_of
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.datasets.unlabelled import complete_rows
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.baseline import NearestMean
from fnnlab_shared.maths.encoding import Encoding
from fnnlab_shared.maths.grids import Grid
from fnnlab_shared.maths.scaling import Scaling
from fnnlab_shared.specs.run import RunSpec


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen columns, of the rows that have a target and, unless gaps are filled, all else."""

    features: list[Column]
    target: Column
    source_rows: Integers  # each row's position in the table
    targets: np.ndarray  # positions in `classes`, or for regression the values
    classes: list[str]  # empty unless they are to be predicted
    filling: Floats | None = None  # what each feature's gaps become

    @classmethod
    def of(cls, table: Table, spec: RunSpec) -> "Selection":
        names = (*spec.features, spec.target)
        return _select(table, names, spec.task, spec.letter_case, spec.missing)

    @cached_property
    def inputs(self) -> Floats:
        """(rows, features), in original units."""
        columns = [column.values[self.source_rows] for column in self.features]
        are_pixels = all(each.dtype == np.uint8 for each in columns)  # exact in half the memory
        return self.filled(np.stack(columns, axis=1, dtype=np.float32 if are_pixels else float))

    def filled(self, rows: Floats) -> Floats:
        return rows if self.filling is None else np.where(np.isnan(rows), self.filling, rows)

    def filled_from(self, training: np.ndarray) -> "Selection":
        """With the typical value of the training rows in every gap."""
        rows = self.source_rows[training]
        return replace(self, filling=np.array([column.typical(rows) for column in self.features]))

    @property
    def is_category(self) -> list[bool]:
        return [column.labels is not None for column in self.features]

    @property
    def strata(self) -> Integers:
        return self.targets if self.classes else np.zeros(len(self.targets), int)


@lru_cache(maxsize=4)
def _select(
    table: Table, names: tuple[str, ...], task: str, letter_case: str | None, missing: str
) -> Selection:
    columns = [table.column(name) for name in names]
    if letter_case == "ignore":
        columns = [column.ignoring_case() for column in columns]
    rows = complete_rows(columns[-1:] if missing == "fill" else columns)
    if task != "classification":
        return Selection(
            columns[:-1], columns[-1], rows, columns[-1].values[rows].astype(float), []
        )
    classes, labels = columns[-1].distinct(rows)
    return Selection(columns[:-1], columns[-1], rows, labels, classes)


class Examples:
    """A selection, split into parts and encoded. Only training rows decide how."""

    def __init__(self, table: Table, spec: RunSpec) -> None:
        self.spec = spec
        chosen = Selection.of(table, spec)
        self.parts = parts_of(table, chosen.source_rows, chosen.strata, spec.split, spec.seed)
        self.part_sizes = sizes_of(self.parts)
        training, derived = self.parts == TRAIN, spec.derived
        self.selection = chosen = chosen.filled_from(training) if spec.missing == "fill" else chosen
        self.encoding = Encoding.fit(
            chosen.inputs[training],
            chosen.is_category,
            spec.normalize,
            derived.degree,
            derived.sine,
        )
        self.target_scaling = Scaling.fit(
            "none" if chosen.classes else spec.normalize, chosen.targets[training, None]
        )
        if spec.task == "autoencoder":
            self.target_scaling = self.encoding.scaling
        self.layer_sizes = spec.layer_sizes(self.encoding.width, len(chosen.classes))
        self._parts: dict[int, tuple[Floats, np.ndarray]] = {}

    def rows(self, which: np.ndarray, dtype: DTypeLike | None = None) -> tuple[Floats, np.ndarray]:
        """The inputs and targets of some rows, as the network sees them."""
        inputs = self.encoding.apply(self.selection.inputs[which], dtype or self.spec.dtype)
        if self.spec.task == "autoencoder":
            return inputs, inputs[:, :-1]
        targets = self.selection.targets[which]
        return inputs, targets if self.selection.classes else self.target_scaling.apply(targets)

    def part(self, part: int) -> tuple[Floats, np.ndarray]:
        if part not in self._parts:
            self._parts[part] = self.rows(self.parts == part)
        return self._parts[part]

    def in_original_units(self, outputs: Floats) -> Floats:
        return outputs if self.selection.classes else self.target_scaling.undo(outputs.T).T

    def grid(self, resolution: int) -> Grid:
        axes = [self.spec.features.index(name) for name in self.spec.heatmaps.axes]
        chosen = self.selection
        return Grid.around(chosen.inputs, self.typical, axes, chosen.is_category, resolution)

    @cached_property
    def typical(self) -> Floats:
        rows = self.selection.source_rows[self.parts == TRAIN]
        return np.array([column.typical(rows) for column in self.selection.features])

    @cached_property
    def baseline(self) -> NearestMean:
        return NearestMean(*(self._parts.get(TRAIN) or self.rows(self.parts == TRAIN)))

    @property
    def input_names(self) -> list[str]:
        return self.encoding.names(self.spec.features, [c.labels for c in self.selection.features])
