"""What a table's rows of data look like, and how a single row compares with them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import median_high

from fnnlab_service.tables.reading.numerals import is_blank, is_number


class Profile:
    """What the rows of data look like, learnt from a sample that mostly consists of them."""

    def __init__(self, rows: Sequence[list[str]]) -> None:
        self.filled = median_high(sorted(map(filled_cells, rows))[len(rows) // 4 :])
        body = [row for row in rows if 2 * filled_cells(row) > self.filled] or rows
        self.numeric = [
            index
            for index, cells in enumerate(_present(body))
            if sum(map(is_number, cells)) >= max(1, len(cells) / 2)
        ]
        self.repeating: dict[int, set[str]] = {}  # for each column of text, its common values
        self.closed: list[int] = []  # those of them that have next to no other values
        # A header that comes again and again must not make its names common values.
        for index, cells in enumerate(_present([row for row in body if not self.words(row)])):
            common = {cell for cell, n in Counter(cells).items() if n > 1}
            if common and index not in self.numeric:
                self.repeating[index] = common
                rare = sum(cell not in common for cell in cells)
                self.closed += [index] * (rare <= 3 and len(cells) >= 2 * len(common) + rare + 2)

    def is_narrow(self, row: list[str]) -> bool:
        return 2 * filled_cells(row) <= self.filled

    def votes(self, row: list[str]) -> tuple[int, int]:
        """How many cells look like data, and how many are words where numbers belong."""
        cells = [row[i] for i in self.numeric if i < len(row) and not is_blank(row[i])]
        numbers = sum(map(is_number, cells))
        known = sum(i < len(row) and row[i].strip() in seen for i, seen in self.repeating.items())
        return numbers + known, len(cells) - numbers

    def is_data(self, row: list[str]) -> bool:
        if self.is_comment(row):
            return False
        like_data, words = self.votes(row)
        if self.numeric:
            return like_data >= max(words, 1) or (not words and not self.is_narrow(row))
        return not self.is_narrow(row)

    def is_comment(self, row: list[str]) -> bool:
        first = row[0].lstrip()
        if not first.startswith(("#", "//")) or is_blank(first):
            return False
        return 0 in self.numeric or self.is_narrow(row) or first.startswith(("# ", "// "))

    def is_footer(self, row: list[str]) -> bool:
        """A remark such as the source. Totals have numbers, and are not judged by their looks."""
        if self.is_data(row) or not any(cell.strip() and not is_number(cell) for cell in row):
            return False
        return self.is_narrow(row) or not (self.votes(row)[0] or self.is_unmeasured(row))

    def words(self, row: list[str]) -> list[str]:
        """The cells that hold text where numbers belong."""
        cells = (row[i].strip() for i in self.numeric if i < len(row))
        return [cell for cell in cells if not is_blank(cell) and not is_number(cell)]

    def strangers(self, row: list[str]) -> int:
        """How many cells hold a word that their column of a few classes has nowhere else."""
        cells = ((i, row[i].strip()) for i in self.closed if i < len(row))
        return sum(not is_blank(cell) and cell not in self.repeating[i] for i, cell in cells)

    def describes(self, row: list[str]) -> bool:
        """Below a header, it gives the columns' types, roles or items, and none of their values."""
        if set(map(str.strip, row)) <= {"", "-", "–"}:  # none of them has a unit
            return True
        (like_data, words), strangers = self.votes(row), self.strangers(row)
        return bool(strangers and not like_data and (strangers + words > 1 or self.is_narrow(row)))

    def is_unmeasured(self, row: list[str]) -> bool:
        """It could be a row of data with a remark for its numbers: "Cem;absent" or "B;<0,5"."""
        remarks = {word for word in self.words(row) if not any(map(str.isdigit, word))}
        is_named = 0 not in self.numeric and row[0].strip()[-1:] not in ("", ":")
        return is_named and len(remarks) <= 1 and not self.is_narrow(row)

    def could_name(self, row: list[str]) -> bool:
        like_data, words = self.votes(row)
        return words > like_data and (not self.is_narrow(row) or self.filled == 1 or words > 2)


def _present(rows: Sequence[list[str]]) -> Iterator[list[str]]:
    """The cells of each column that hold a value."""
    for cells in zip_longest(*rows, fillvalue=""):
        yield [cell.strip() for cell in cells if not is_blank(cell)]


def filled_cells(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def extent(cells: list[str]) -> int:
    return next((len(cells) - n for n, cell in enumerate(reversed(cells)) if cell.strip()), 0)
