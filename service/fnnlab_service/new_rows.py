"""Rows that a user sends, with their categories coded as the fitted table has them."""

from collections.abc import Sequence

import numpy as np

from fnnlab_shared.datasets.table import Column, Table, number_text
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats


def rows_from_cells(features: Sequence[Column], rows: Sequence[Sequence[float | str]]) -> Floats:
    for index, row in enumerate(rows):
        if len(row) != len(features):
            detail = _("A row needs a value for each of the {count} features.", count=len(features))
            raise Invalid(detail, field=f"inputs.{index}", choices=[c.name for c in features])
    columns = zip(features, zip(*rows, strict=True), strict=True)
    return np.column_stack([_coded(column, cells, "inputs") for column, cells in columns])


def rows_from_table(features: Sequence[Column], table: Table, has_header: bool) -> Floats:
    """Columns are found by name, or in a file with no header by position. NaN is missing."""
    by_position = not has_header and len(table.columns) == len(features)
    found = table.columns if by_position else [table.column(c.name, "file") for c in features]
    coded = []
    for ours, theirs in zip(features, found, strict=True):
        values, positions = np.unique(theirs.values.astype(float), return_inverse=True)
        cells = [theirs.shown(value) for value in values.tolist()]
        coded.append(_coded(ours, cells, "file")[positions])
    return np.column_stack(coded)


def _coded(column: Column, cells: Sequence[float | str | None], field: str) -> Floats:
    """Numbers as they are, and categories as their positions."""
    labels = column.labels or ()
    codes = {label.lower(): i for i, label in enumerate(labels)}
    codes |= {label: i for i, label in enumerate(labels)}
    coded = []
    for cell in cells:
        if cell is None or not (labels or isinstance(cell, str)):
            coded.append(np.nan if cell is None else float(cell))
            continue
        text = cell.strip() if isinstance(cell, str) else number_text(cell)
        if (code := codes.get(text, codes.get(text.lower()))) is None:
            detail = _(
                "{value!r} is not a value that {name!r} can have.", value=text, name=column.name
            )
            raise Invalid(detail, field=field, choices=labels or None)
        coded.append(code)
    return np.array(coded, float)
