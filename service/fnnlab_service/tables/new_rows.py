"""Rows that a user sends: coded as the fitted table has them, and what is doubtful about them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fnnlab_service.tables.reading.numerals import is_blank, value_of
from fnnlab_service.tables.reading.suffixes import DURATION, counted
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.datasets.table import Column, Table, number_text
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs.datasets import Cell, HowRead

FAR = 0.5  # of the training range, beyond either end


def reading_options(features: Sequence[Column], trained: HowRead | None) -> dict[str, Any]:
    """A few new rows show too little to guess from, so they are read as the training table was."""
    labels = {label for column in features for label in column.labels or ()}
    return {
        "purpose": "prediction",
        "categories": [column.name for column in features if column.labels],
        "numbers": [column.name for column in features if not column.labels],
        "missing_values": trained.missing_values if trained else [],
        "real_values": [*(trained.real_values if trained else ()), *filter(is_blank, labels)],
    }


def rows_from_cells(features: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Floats:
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


def _coded(column: Column, cells: Sequence[Cell], field: str) -> Floats:
    """Numbers as they are, and categories as their positions."""
    labels = column.labels or ()
    # A spreadsheet turns the postcode 01219 into 1219.
    codes = {label.lstrip("0"): i for i, label in enumerate(labels) if label.isdecimal()}
    codes |= {label.lower(): i for i, label in enumerate(labels)}
    codes |= {label: i for i, label in enumerate(labels)}

    def coded(cell: Cell) -> float:
        if cell is None or not (labels or isinstance(cell, str)):
            return np.nan if cell is None else float(cell)
        text = cell.strip() if isinstance(cell, str) else number_text(cell)
        spellings = (text, text.lower(), number_text(value_of(text))) if labels else ()
        if (code := next((codes[s] for s in spellings if s and s in codes), None)) is not None:
            return code
        if not labels and (duration := DURATION.fullmatch(text)):
            return float(counted(duration))
        if is_blank(text):
            return np.nan
        detail = _("{value!r} is not a value that {name!r} can have.", value=text, name=column.name)
        raise Invalid(detail, field=field, choices=labels or None)

    return np.array(list(map(coded, cells)), float)


def doubts(examples: Examples, rows: Floats) -> Iterator[tuple[np.ndarray, str]]:
    """Each reason to distrust an answer, and the rows that it holds for."""
    chosen = examples.selection
    training = chosen.source_rows[examples.parts == TRAIN]
    for column, values in zip(chosen.features, rows.T, strict=True):
        seen, gaps = column.values[training].astype(float), np.isnan(values)
        if gaps.any() and chosen.filling is None:
            yield gaps, _("{name!r} has no value, and this run fills no gaps.", name=column.name)
        elif gaps.any():
            typical = column.typical(training)
            said = _(
                "{name!r} has no value, so the typical {value} stands in.",
                name=column.name,
                value=column.text(typical) if column.labels else number(typical, ".6g"),
            )
            yield gaps, said
        low, high = float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
        if examples.spec.normalize == "common" and not column.labels:  # pixels share one range
            low, high = min(low, 0), float(examples.encoding.scaling.scale.max())
        if column.labels and (unseen := ~gaps & ~np.isin(values, seen)).any():
            said = _(
                "No training row has this value of {name!r}, so do not rely on the answer.",
                name=column.name,
            )
            yield unseen, said
        elif (far := np.maximum(low - values, values - high) > FAR * (high - low)).any():
            said = _(
                "{name!r} is far outside the training range of {low:g} to {high:g}. Check the "
                "value and its unit, and do not rely on the answer.",
                name=column.name,
                low=low,
                high=high,
            )
            yield far, said
