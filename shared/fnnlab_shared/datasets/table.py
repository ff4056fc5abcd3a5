"""A table of named columns, and its form as stored bytes."""

import csv
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import orjson

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.packing import pack, unpack


def digest_of(packed: bytes) -> str:
    return hashlib.sha256(packed).hexdigest()[:32]


def number_text(value: float) -> str:
    """1.0 and 1 are both "1"."""
    return repr(float(value) + 0.0).removesuffix(".0")


def whole_names(asked: Sequence[str], names: Sequence[str]) -> list[str]:
    """A list typed with commas, taken apart so that "Sleep, in hours" stays one of the `names`."""
    if set(asked) <= set(names):
        return list(asked)
    known = {tuple(part.strip().casefold() for part in name.split(",")): name for name in names}
    pieces = [piece.strip() for text in asked for piece in text.split(",")]
    found, at, longest = [], 0, max(map(len, known))
    while at < len(pieces):
        tried = (tuple(map(str.casefold, pieces[at : at + n])) for n in range(longest, 1, -1))
        key = next((key for key in tried if len(key) > 1 and key in known), None)
        found.append(known[key] if key else pieces[at])
        at += len(key) if key else 1
    return found


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers, or for categories their positions in `labels`. NaN marks a missing value."""

    name: str
    values: Floats  # in any precision that holds them exactly
    labels: tuple[str, ...] | None = None

    @classmethod
    def compact(cls, name: str, values: Floats, labels: tuple[str, ...] | None = None) -> "Column":
        with np.errstate(over="ignore"):
            for smaller in (values.astype(np.float16), values.astype(np.float32)):
                if np.array_equal(smaller, values, equal_nan=True):
                    return cls(name, smaller, labels)
        return cls(name, values, labels)

    @classmethod
    def of_labels(cls, name: str, cells: Sequence[str], meaning: dict[str, str]) -> "Column":
        """`meaning` gives the label of each cell text. A cell without one is missing."""
        labels = tuple(sorted(set(meaning.values())))
        position = {label: index for index, label in enumerate(labels)}
        codes = {cell: position[label] for cell, label in meaning.items()}
        return cls.compact(name, np.array([codes.get(c, np.nan) for c in cells], float), labels)

    def text(self, value: float) -> str:
        if value != value:
            return ""
        return self.labels[int(value)] if self.labels else number_text(value)

    def shown(self, value: float) -> str | float | None:
        """A cell as JSON has it."""
        return None if value != value else self.text(value) if self.labels else float(value)

    def distinct(self, rows: Integers) -> tuple[list[str], Integers]:
        """The values that occur in these rows, as text, and each row's position among them."""
        values, positions = np.unique(self.values[rows].astype(float), return_inverse=True)
        return [self.text(value) for value in values.tolist()], positions

    def typical(self, rows: Integers) -> float:
        """The median of these rows, or their commonest category. 0 if they are all gaps."""
        values = self.values[rows].astype(float)
        if not len(values := values[~np.isnan(values)]):
            return 0.0
        return float(np.bincount(values.astype(int)).argmax() if self.labels else np.median(values))

    @cached_property
    def tally(self) -> tuple[Floats, Integers]:
        """Each value that occurs, and how often."""
        values = self.values.astype(float)
        return np.unique(values[~np.isnan(values)], return_counts=True)

    @cached_property
    def case_twins(self) -> list[list[str]]:
        """Labels that differ only in letter case, such as AA, Aa and aa."""
        groups: dict[str, list[str]] = {}
        for label in self.labels or ():
            groups.setdefault(label.lower(), []).append(label)
        return [group for group in groups.values() if len(group) > 1]

    def ignoring_case(self) -> "Column":
        """Each group of twins takes its most common spelling."""
        if not self.case_twins:
            return self
        counts = dict(zip(self.labels or (), self.tally[1].tolist(), strict=True))
        meaning = {label: label for label in counts}
        for group in self.case_twins:
            meaning |= dict.fromkeys(group, max(group, key=counts.__getitem__))
        return Column.of_labels(self.name, [self.text(v) for v in self.values.tolist()], meaning)


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]

    def __len__(self) -> int:
        return len(self.columns[0].values)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        loosely = {column.name.casefold(): column for column in reversed(self.columns)}
        return loosely | {column.name: column for column in self.columns}

    def column(self, name: str, field: str = "column") -> Column:
        """The column of that name, in any letter case. `field` is who asks, for the error."""
        name = name.strip()
        if found := self._by_name.get(name) or self._by_name.get(name.casefold()):
            return found
        names = [column.name for column in self.columns]
        raise Invalid(_("There is no column {name!r}.", name=name), field=field, choices=names)

    def those_of(self, names: Sequence[str]) -> list[str]:
        """A formula's table may lack a feature that its dataset suggests."""
        return [name for name in names if name in self._by_name]

    def several(self, asked: Sequence[str] | None, field: str) -> list[Column]:
        names = whole_names(asked or (), [column.name for column in self.columns])
        return [self.column(name, field) for name in names]

    @classmethod
    def from_clean_csv(cls, text: str) -> "Table":
        """For our own files. Users' files go through the service's reader."""
        columns = []
        for name, *cells in zip(*csv.reader(io.StringIO(text)), strict=True):
            try:
                numbers = np.array([np.nan if cell == "NA" else float(cell) for cell in cells])
                columns.append(Column.compact(name, numbers))
            except ValueError:
                columns.append(Column.of_labels(name, cells, {c: c for c in cells if c != "NA"}))
        return cls(tuple(columns))

    @cached_property
    def packed(self) -> bytes:
        header = orjson.dumps([(column.name, column.labels) for column in self.columns])
        values = {str(index): column.values for index, column in enumerate(self.columns)}
        return pack({"header": np.frombuffer(header, np.uint8), **values})

    @cached_property
    def digest(self) -> str:
        return digest_of(self.packed)

    @classmethod
    def from_packed(cls, packed: bytes) -> "Table":
        arrays = unpack(packed)
        header = enumerate(orjson.loads(arrays["header"].tobytes()))
        table = cls(
            tuple(
                Column(name, arrays[str(index)], tuple(labels) if labels else None)
                for index, (name, labels) in header
            )
        )
        vars(table)["digest"] = digest_of(packed)  # saves packing it again
        return table
