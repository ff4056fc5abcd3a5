"""A table's columns and first rows, as the API shows them."""

from typing import Any

import numpy as np

from fnnlab_shared.datasets.pictures import SIDE, picture_settings
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.maths.seeds import sample
from fnnlab_shared.specs.datasets import ColumnInfo, DatasetInfo

MOST_COUNTED_VALUES = 100
PREVIEW_ROWS = 8


def describe(table: Table, pixels: int = 0) -> dict[str, Any]:
    """If the first columns are `pixels`, the preview is a sample: pictures often lie in order."""
    rows = np.arange(len(table))
    shown = sample(rows, PREVIEW_ROWS) if pixels else rows[:PREVIEW_ROWS]
    cells = [list(map(c.shown, c.values[shown].tolist())) for c in table.columns]
    return {
        "rows": len(table),
        "columns": [
            *map(_describe_pixel, table.columns[:pixels]),
            *map(_describe_column, table.columns[pixels:]),
        ],
        "preview": list(map(list, zip(*cells, strict=True))),
    }


def describe_pictures(table: Table, split: dict[str, Any], notes: list[str]) -> DatasetInfo:
    """Of a `picture_table` with the target "label". It has no id or title yet."""
    suggested = picture_settings(round(len(table) * (1 - split["test"])), "label", split)
    facts = describe(table, SIDE * SIDE) | {"notes": notes, "image": [SIDE, SIDE]}
    return DatasetInfo(id="", title="", suggested=suggested, **facts)


def _describe_pixel(column: Column) -> ColumnInfo:
    mean = float(column.values.mean(dtype=float))
    return ColumnInfo(name=column.name, kind="number", missing=0, mean=mean, counts=None)


def _describe_column(column: Column) -> ColumnInfo:
    values, counts = column.tally
    present, few = int(counts.sum()), len(values) <= MOST_COUNTED_VALUES
    return ColumnInfo(
        name=column.name,
        kind="category" if column.labels else "number",
        missing=len(column.values) - present,
        mean=float(values @ counts / present) if present and not column.labels else None,
        counts=dict(zip(map(column.text, values), counts.tolist(), strict=True)) if few else None,
    )
