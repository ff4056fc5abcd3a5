"""A column while it is still text, and what can be told from that text.

Its cells are kept as one string, each between two NULs. That takes a tenth of the memory of a
list, and lets one regular expression go over all of them at once.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fnnlab_service.tables.reading.numerals import (
    AS_PYTHON,
    BOOKKEEPERS_MINUS,
    NOT_A_NUMBER,
    PROOF,
    SYMBOL,
    TIDY,
    is_blank,
    is_number,
)
from fnnlab_shared.i18n import filled_in, later, together
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.spans import quoted, spans
from fnnlab_shared.specs.datasets import ReadingOptions

SIGNED_GRADE = re.compile(r"\0[1-6][-+]\0")
ONLY_GRADES = re.compile(r"(?:\0(?:[1-6](?:[-+]|[.,][0-9]++)?|[^\0\d]*+))++")
FORMULA_GUARD = re.compile(r"\A'(?=[-+=@])")  # exports put it there, so that Excel shows text

Places = dict[str, list[int]]  # where in a column each of some cell texts stands


@dataclass(frozen=True)
class Rules:
    """What the user and the rest of the file say about one column."""

    options: ReadingOptions
    kind: str | None  # "categories" or "numbers", if that was asked for
    mark: str | None  # the decimal mark, or None if nothing shows which it is
    file_writes_na: bool  # for the gaps among its numbers


@dataclass
class RawColumn:
    name: str
    text: str  # "\0cell\0cell\0", with no space around a cell
    rows: Integers  # each cell's row number in the file
    notes: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)  # numbers that turned out to mark its gaps

    @property
    def cells(self) -> list[str]:
        return self.text.split("\0")[1:-1]

    @cached_property
    def sample(self) -> list[str]:
        """Some filled cells, from the start, the middle and the end."""
        middle, text = len(self.text) // 2, self.text
        pieces = (
            [text] if len(text) < 600 else [text[:200], text[middle : middle + 200], text[-200:]]
        )
        cells = [cell for piece in pieces for cell in piece.split("\0")[1:-1] if not is_blank(cell)]
        return cells or [cell for cell in set(text.split("\0")) if not is_blank(cell)]

    @cached_property
    def has_numbers(self) -> bool:
        return sum(map(is_number, self.sample)) >= max(1, len(self.sample) / 5)

    @cached_property
    def has_grades(self) -> bool:
        """School grades, where 2- is a little worse than 2 and not below zero."""
        may_be = any(cell[0] in "123456" for cell in self.sample) and (
            "-" in self.text or "+" in self.text
        )
        return bool(may_be and ONLY_GRADES.fullmatch(self.text) and SIGNED_GRADE.search(self.text))

    @cached_property
    def numerals(self) -> str:
        """The text, with one spelling of minus and space, and without a symbol such as % or €."""
        text = self.text if self.text.isascii() else self.text.translate(TIDY)
        if not self.has_grades and (")\0" in text or "-\0" in text.replace("\0-\0", "")):
            text, count = BOOKKEEPERS_MINUS.subn(r"-\1\2", text)
            said = later("{name!r}: read numbers such as (5) or 5- as negative.", name=self.name)
            self.notes += [said] * bool(count)
        symbols = set(re.findall(SYMBOL, "\0".join(filter(is_number, self.sample))))
        if len(symbols) != 1:
            return text
        [symbol] = symbols
        self.notes.append(later("{name!r}: dropped the sign {sign}.", name=self.name, sign=symbol))
        return re.sub(f" ?{re.escape(symbol)} ?", "", text)

    @cached_property
    def proven_mark(self) -> str | None:
        """The decimal mark that this column's own cells show."""
        if not self.has_numbers or not ("." in self.numerals or "," in self.numerals):
            return None
        for text in (self.numerals[:500], self.numerals):
            proofs = {mark: len(pattern.findall(text)) for mark, pattern in PROOF.items()}
            if any(proofs.values()):
                return max(proofs, key=proofs.__getitem__)
        return None

    def plain_values(self, mark: str) -> Floats:
        """NaN for each cell that is not a number with this decimal mark."""
        return floats(NOT_A_NUMBER[mark].sub("\0nan", self.numerals), mark)

    def without(self, indices: list[int]) -> "RawColumn":
        # Only the cells from the first index on are split, and that is usually near the end.
        first = min(indices)
        before, *cells = self.text.rsplit("\0", len(self.rows) - first + 1)
        gone = set(indices)
        kept = [cell for index, cell in enumerate(cells, first) if index not in gone]
        return RawColumn(self.name, "\0".join([before, *kept]), np.delete(self.rows, indices))

    def note(self, message: str, places: Places, **values: object) -> None:
        """Rows are counted as the lab and the exports count them, and then as the file does."""
        if indices := [index for each in places.values() for index in each]:
            rows, in_file = spans(i + 1 for i in indices), spans(self.rows[indices].tolist())
            said = [filled_in(message, name=self.name, cells=quoted(places), rows=rows, **values)]
            said += [later("In the file: row(s) {rows}.", rows=in_file)] * (rows != in_file)
            self.notes.append(together(*said))

    def note_gaps(self, places: Places) -> None:
        if set(places) == {""}:
            self.note(later("{name!r}: no value in row(s) {rows}."), places)
        else:
            self.note(later("{name!r}: no value in row(s) {rows}, which hold {cells}."), places)


def unguarded(label: str) -> str:
    return FORMULA_GUARD.sub("", label) if label.startswith("'") else label


def floats(numerals: str, mark: str) -> Floats:
    return np.array(numerals.translate(AS_PYTHON[mark]).split("\0")[1:-1], float)
