"""A table's columns and first rows, as the API shows them."""

from typing import Any

from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.specs.datasets import ColumnInfo

MOST_COUNTED_VALUES = 100
PREVIEW_ROWS = 8


def describe(table: Table) -> dict[str, Any]:
    cells = [list(map(c.shown, c.values[:PREVIEW_ROWS].tolist())) for c in table.columns]
    return {
        "rows": len(table),
        "columns": [_describe_column(column) for column in table.columns],
        "preview": list(map(list, zip(*cells, strict=True))),
    }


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
