"""Columns as a CSV file that a spreadsheet opens correctly, and in which no label is a formula."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import orjson

from fnnlab_shared.datasets.table import Table

Dialect = Literal["standard", "german"]
Cells = np.ndarray | Sequence[str]  # numbers, with NaN for none; or text
Columns = Sequence[tuple[str, Cells]]

CELLS_AT_ONCE = 100_000
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
GERMAN = {
    "row": "Zeile",
    "part": "Teil",
    "target": "Zielgröße",
    "predicted": "Vorhergesagt",
    "rebuilt": "Rekonstruiert",
    "loss": "Verlust",
    "baseline": "Nächstes Klassenmittel",
    "filled": "Aufgefüllt",
    "warning": "Warnung",
    "epoch": "Epoche",
    "train": "Training",
    "validation": "Validierung",
    "test": "Test",
    "accuracy": "Trefferquote",
    "penalty": "Strafe",
    "dead_share": "Anteil toter Neuronen",
    "gradient": "Gradient",
    "norm": "Norm",
    "r2": "R²",
} | {name: name.upper() for name in ("cce", "mse", "rmse", "mae")}


@dataclass(frozen=True)
class RowsOnDemand:
    """For a file that would be too large to work out at once."""

    count: int
    columns: Callable[[slice], Columns]


def heading(name: str, dialect: Dialect) -> str:
    """One of our own, such as "train_loss". A user's names for columns stay as they are."""
    if dialect != "german":
        return name
    return GERMAN.get(name) or " ".join(GERMAN.get(word, word) for word in name.split("_"))


def table_cells(table: Table, rows: np.ndarray | slice = slice(None)) -> list[tuple[str, Cells]]:
    return [
        (
            c.name,
            list(map(c.text, c.values[rows].tolist()))
            if c.labels
            else c.values[rows].astype(float),
        )
        for c in table.columns
    ]


def csv_pieces(columns: Columns | RowsOnDemand, dialect: Dialect = "standard") -> Iterator[str]:
    """German Excel wants semicolons, decimal commas, and a byte order mark to recognise UTF-8."""
    if isinstance(columns, RowsOnDemand):
        rows = columns
    else:
        rows = RowsOnDemand(len(columns[0][1]), lambda some: [(n, c[some]) for n, c in columns])
    german, names = dialect == "german", [name for name, _ in rows.columns(slice(1))]
    separator, newline = (";", "\r\n") if german else (",", "\n")
    yield "\ufeff" * german + separator.join(_text(name, german) for name in names) + newline
    for start in range(0, rows.count, step := 1 + CELLS_AT_ONCE // len(names)):
        texts = [_cells(cells, german) for _, cells in rows.columns(slice(start, start + step))]
        yield "".join(separator.join(row) + newline for row in zip(*texts, strict=True))


def _cells(cells: Cells, german: bool) -> list[str]:
    if not isinstance(cells, np.ndarray):
        escaped = {cell: _text(cell, german) for cell in set(cells)}
        return [escaped[cell] for cell in cells]
    # orjson prints the shortest digits that give the same number, far faster than str() does.
    printed = orjson.dumps(np.ascontiguousarray(cells), option=orjson.OPT_SERIALIZE_NUMPY)
    text = printed[1:-1].decode().replace("null", "").replace(",", ";") + ";"
    text = text.replace(".0;", ";")
    return (text.replace(".", ",") if german else text).split(";")[:-1]


def _text(text: str, german: bool) -> str:
    if NUMBER.fullmatch(text):
        return text.replace(".", ",") if german else text
    if text.startswith(("=", "+", "-", "@", "\t", "\r")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\r\n]', text) else text
