"""From rows to columns of text, with the header's names fitted to them."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, zip_longest

import numpy as np

from fnnlab_service.tables.reading.cells import RawColumn
from fnnlab_service.tables.reading.headers import is_year
from fnnlab_service.tables.reading.numerals import value_of
from fnnlab_service.tables.reading.profile import extent
from fnnlab_service.tables.reading.sources import Row, Source
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.spans import quoted, spans
from fnnlab_shared.specs.limits import Limits, at_most

CELLS_AT_ONCE = 100_000
ROW_NAME_HEADERS = ("", "unnamed: 0", "rownames", "row.names")
PADDING = re.compile(r"\s++(?=\0)|(?<=\0)\s++")


def gather(
    rows: Iterator[Row], names: list[str], source: Source, limits: Limits, notes: list[str]
) -> list[RawColumn]:
    pieces: list[list[str]] = []
    numbers: list[int] = []
    lengths: list[int] = []
    while chunk := list(islice(rows, max(1, CELLS_AT_ONCE // max(len(pieces), len(names), 10)))):
        sizes = [len(cells) for _, cells in chunk]
        at_most(16_384, max(sizes), _("columns"), "file")
        pieces += [["\0" * len(numbers)] for _ in range(max(sizes) - len(pieces))]
        columns = zip_longest(*(cells for _, cells in chunk), fillvalue="")
        for gathered, cells in zip_longest(pieces, columns, fillvalue=("",) * len(chunk)):
            gathered.append("\0".join(cells) + "\0")  # type: ignore[union-attr]
        numbers += [number for number, _ in chunk]
        lengths += sizes
        if len(numbers) > limits.max_rows:
            detail = _("The file has more than the limit of {rows:,} rows.", rows=limits.max_rows)
            raise Invalid(detail, field="file")
    if not numbers:
        raise Invalid(_("The file holds no rows of data."), field="file")

    row_numbers = np.array(numbers)
    raw = [RawColumn("", _tidy("\0" + "".join(pieces.pop(0))), row_numbers) for _ in pieces[:]]
    if source.separator:
        names = _fitted_names(names, len(raw), source.separator, notes)
        names = _check_lengths(raw, names, np.array(lengths), source.separator, notes)
    for column, name in zip(raw, names, strict=False):
        column.name = name
    return raw


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "")
    return PADDING.sub("", text) if re.search(r"\s", text) else text


def _fitted_names(names: list[str], width: int, separator: str, notes: list[str]) -> list[str]:
    """A header may be longer than every row, as when two tabs line a name up with its column."""
    given, surplus = list(filter(None, names)), list(filter(None, names[width:]))
    if surplus and len(given) == width:
        notes.append(later("Skipped the header's empty cells, so that its names fit the columns."))
        return given
    if surplus and separator == "space":
        detail = _(
            "The header has {names} words for {width} columns. Put names that hold a space in "
            "quotation marks, or two spaces between the names.",
            names=len(given),
            width=width,
        )
        raise Invalid(detail, field="file")
    if surplus:
        notes.append(later("Skipped the empty column(s) {names}.", names=quoted(surplus)))
    return names


def _check_lengths(
    raw: list[RawColumn], names: list[str], lengths: np.ndarray, separator: str, notes: list[str]
) -> list[str]:
    """A row with too many cells has shifted its values, and nobody can say from where on."""
    usual = int(np.bincount(lengths).argmax())
    is_full = len(raw) > len(names) > 1 and "\0\0" not in raw[len(names)].text
    if is_full and usual == len(names) + 1 and _all_differ(raw[0]):
        names = ["", *names]  # R writes no header for the row names
    width = len(names) or usual
    for column in raw[width:]:
        if filled := re.search(r"[^\0]", column.text):
            detail = _(
                "Row {row} has more cells than the {width} columns. Is there a separator in a "
                "value, such as a decimal comma? Put such values in quotation marks.",
                row=int(column.rows[filled.start() - 1]),
                width=width,
            )
            raise Invalid(detail, field="file")
    if len(short := raw[0].rows[lengths < min(usual, extent(names) or usual)]):
        rows = spans(short.tolist())
        if separator == "space":
            detail = _(
                "Row(s) {rows} lack a value, and spaces cannot show which. Write NA.", rows=rows
            )
            raise Invalid(detail, field="file")
        notes.append(
            later("Row(s) {rows} of the file are short; their last cells are missing.", rows=rows)
        )
    return names


def _all_differ(column: RawColumn) -> bool:
    return len(set(column.text.split("\0")[1:-1])) == len(column.rows) > 1


def without_empty(raw: list[RawColumn], notes: list[str]) -> list[RawColumn]:
    empty = [index for index, column in enumerate(raw) if not column.text.strip("\0")]
    if empty:
        which = quoted(raw[index].name or str(index + 1) for index in empty)
        notes.append(later("Skipped the empty column(s) {names}.", names=which))
    return [column for index, column in enumerate(raw) if index not in empty]


def without_row_names(raw: list[RawColumn], notes: list[str]) -> list[RawColumn]:
    others_are_named = len(raw) > 1 and all(column.name for column in raw[1:])
    is_unnamed = others_are_named and raw[0].name.lower() in ROW_NAME_HEADERS
    holds_years = all(is_year(value_of(cell)) for cell in raw[0].sample) if is_unnamed else False
    if is_unnamed and not holds_years and _all_differ(raw[0]) and not raw[0].proven_mark:
        notes.append(later("Skipped the first column, which only names the rows."))
        return raw[1:]
    return raw
