"""Weka's ARFF: a line for each column, and then rows with commas."""

import re
from collections.abc import Iterator

from fnnlab_service.tables.reading.sources import Row, Source
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

START = re.compile(r"(?:\s*+%.*+)*+\s*+@relation\s", re.IGNORECASE)
QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{)?", re.IGNORECASE)
CELL = re.compile(rf"(?:^|,)\s*+({QUOTED}|[^,]*+)")


def open_arff(text: str) -> Source:
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and line[0] != "%")
    names, categories = [], []
    for number, line in lines:
        if found := ATTRIBUTE.match(line):
            names.append(_unquoted(found[1]))
            categories += names[-1:] * bool(found[2])  # {a, b} lists its values
        elif line.lower().startswith("@data"):
            rows = _rows((number, names), lines)
            return Source(rows, "comma", header_row=number, categories=categories)
    raise Invalid(_("The file holds no rows of data."), field="file")


def _rows(header: Row, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    yield header
    for number, line in lines:
        if line.startswith("{"):
            raise Invalid(_("This ARFF file is sparse. Save it from Weka as CSV."), field="file")
        yield number, list(map(_unquoted, CELL.findall(line)))


def _unquoted(cell: str) -> str:
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\""
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if is_quoted else cell
