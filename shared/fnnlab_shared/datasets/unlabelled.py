"""The rows that a projection is fitted to. They have no target, and are not split."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.encoding import ROWS_AT_ONCE, Encoding
from fnnlab_shared.maths.kernels import kernel_matrix
from fnnlab_shared.maths.seeds import sample
from fnnlab_shared.specs.projections import ProjectionSpec


def complete_rows(columns: list[Column]) -> Integers:
    return np.flatnonzero(~np.any([np.isnan(column.values) for column in columns], axis=0))


class UnlabelledRows:
    def __init__(self, table: Table, spec: ProjectionSpec) -> None:
        self.table, self.spec = table, spec
        self.features = [table.column(name) for name in spec.features]
        self.source_rows = sample(complete_rows(self.features), spec.rows)

    @cached_property
    def rows(self) -> Floats:
        """(rows, features), in original units."""
        return np.stack([c.values[self.source_rows] for c in self.features], axis=1, dtype=float)

    @cached_property
    def encoding(self) -> Encoding:
        is_category = [column.labels is not None for column in self.features]
        return Encoding.fit(self.rows, is_category, self.spec.normalize, degree=1, sine=False)

    @property
    def input_names(self) -> list[str]:
        return self.encoding.names(self.spec.features, [column.labels for column in self.features])

    def inputs(self, rows: Floats) -> Floats:
        return self.encoding.apply(rows, np.float64)[:, :-1]

    def blocks(self, skip: int = 0) -> Iterator[Floats]:
        for start in range(skip * ROWS_AT_ONCE, len(self.rows), ROWS_AT_ONCE):
            yield self.inputs(self.rows[start : start + ROWS_AT_ONCE])

    def kernel(self, rows: Floats) -> Floats:
        """Between some rows and all of its own."""
        spec, points = self.spec, (self.inputs(rows), self.inputs(self.rows))
        return kernel_matrix(spec.kernel, *points, spec.gamma, spec.degree, spec.coef0)
