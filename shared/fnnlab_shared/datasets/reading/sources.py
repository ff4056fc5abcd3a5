"""From the bytes of a text file or a workbook to numbered rows of text."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

from charset_normalizer import from_bytes
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetVisibleEnum,
)

from fnnlab_shared.datasets.reading.numerals import is_number, value_of
from fnnlab_shared.datasets.reading.spans import quoted
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import MEGABYTE, Limits

Row = tuple[int, list[str]]  # its number as an editor or a spreadsheet shows it, and its cells

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
CELLS_OF_A_REAL_TABLE = 40  # a sheet with fewer numbers than this may be a cover
LONGEST_LISTING = 100  # rows of a table of contents or a codebook
SAMPLE_LINES, SAMPLE_LETTERS = 60, 40_000


@dataclass
class Source:
    rows: Iterator[Row]
    separator: str | None = None  # None for a workbook
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOK_MARKS)


def open_source(content: bytes, options: ReadingOptions, limits: Limits) -> Source:
    if not is_workbook(content):
        return _text(content, options)
    try:
        return _workbook(content, options, limits)
    except PasswordError:
        raise Invalid(
            _("The workbook has a password. Save a copy without one."), field="file"
        ) from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit" in str(error):
            raise too_sprawling() from None
        detail = _("The file is damaged, or is an archive or document and not a spreadsheet.")
        raise Invalid(detail, field="file") from None


def too_sprawling() -> Invalid:
    detail = _(
        "Reading this file took too much time or memory. Does a sheet have a stray cell far from "
        "its table? Copy the table into a new file, or save it as CSV."
    )
    return Invalid(detail, field="file")


def _text(content: bytes, options: ReadingOptions) -> Source:
    decoded = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    text = str(decoded).removeprefix("\ufeff")
    if decoded is None or "\0" in text:
        detail = _("The file is binary, not a table. Upload CSV, TSV, text, xlsx, xls or ods.")
        raise Invalid(detail, field="file")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (text.lstrip()[:1] in ("{", "<") and text.rstrip()[-1] in "}>") or text.lstrip()[:2] == "[{":
        raise Invalid(_("The file is JSON, XML or HTML. Save it as CSV or xlsx."), field="file")
    name = options.separator or _detect_separator(text)
    return Source(_split(text, SEPARATORS.get(name)), name)


def _detect_separator(text: str) -> str:
    from clevercsv import Detector  # 80 ms to load, which a workbook or a known separator saves

    lines = text[:SAMPLE_LETTERS].split("\n")
    lines = [re.sub(" +", " ", line.strip(" ")) for line in lines[: len(lines) - 1 or 1]]
    # Titles and comments are at the top and follow no rule, so the sample is taken lower down.
    lines = [line for line in lines if line and not line.startswith("#")]
    sample = "\n".join(lines[min(len(lines) // 3, 20) :][:SAMPLE_LINES])
    dialect = (
        Detector().detect(sample + "\n", delimiters=[*SEPARATORS.values()]) if sample else None
    )
    found = dialect.delimiter if dialect else ""
    if (
        found == ","
        and not any("," in line for line in lines[:1])
        and all(map(is_number, lines[1:]))
    ):
        return "none"  # one column, with decimal commas
    if found in (",", ""):
        found = next((mark for mark in ";\t " if _leaves_decimal_commas(sample, mark)), found)
    return next((name for name, mark in SEPARATORS.items() if mark == found), "none")


def _leaves_decimal_commas(sample: str, separator: str) -> bool:
    """It splits all lines alike, and every comma is then inside a number."""
    rows = [line.split(separator) for line in sample.split("\n")]
    with_comma = [cell for row in rows for cell in row if "," in cell]
    is_even = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return is_even and bool(with_comma) and all(map(is_number, with_comma))


def _split(text: str, separator: str | None) -> Iterator[Row]:
    lines: Iterator[str] = (match[0] for match in re.finditer(r".*\n|.+", text))
    if separator == " ":
        lines = (
            re.sub(r"^# +", "#", line.replace("\t", " ").strip(" \n")) + "\n" for line in lines
        )
    reader = csv.reader(lines, delimiter=separator or "\0", skipinitialspace=True)
    number = 1
    with suppress(csv.Error):
        for cells in reader:
            if reader.line_num > number and cells[-1].endswith("\n") and text.endswith(cells[-1]):
                break
            yield number, cells
            number = reader.line_num + 1
        else:
            return
    detail = _("A quotation mark in row {row} is never closed, or a cell is too long.", row=number)
    raise Invalid(detail, field="file")


def _workbook(content: bytes, options: ReadingOptions, limits: Limits) -> Source:
    if content.startswith(b"PK"):
        size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if size > limits.max_unpacked_mb * MEGABYTE:
            detail = _(
                "Unpacked, the workbook has {size:,.0f} MB; the limit is {limit:g} MB.",
                size=size / MEGABYTE,
                limit=limits.max_unpacked_mb,
            )
            raise Invalid(detail, field="file")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    if options.sheet is None:
        name, sheet = _first_table(book)
    else:
        asked = [
            n for i, n in enumerate(names, 1) if options.sheet.casefold() in (n.casefold(), str(i))
        ]
        if not asked:
            raise Invalid(_("There is no such sheet."), field="sheet", choices=names)
        name, sheet = asked[0], book.get_sheet_by_name(asked[0], load_merged_cells=False)
    notes = []
    if len(names) > 1:
        others = quoted(other for other in names if other != name)
        notes.append(later("Read the sheet {name!r}, and not {others}.", name=name, others=others))
    return Source(_sheet_rows(sheet), None, name, names, notes)


def _first_table(book: CalamineWorkbook) -> tuple[str, Any]:
    """The first sheet with a fair amount of numbers, or else the one that holds most."""
    best: tuple[float, str, Any] | None = None
    for about in sorted(book.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible):
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        rows = [row for _, row in islice(_sheet_rows(sheet), 200)]
        columns = [list(filter(None, cells)) for cells in zip_longest(*rows)]
        numbers = sum(is_number(cell) for cells in columns for cell in cells)
        weight: float = numbers + sum(map(len, columns))
        if len(rows) <= LONGEST_LISTING and _is_listing(columns):
            weight /= 10
        elif numbers >= CELLS_OF_A_REAL_TABLE:
            return about.name, sheet
        if best is None or weight > best[0]:
            best = weight, about.name, sheet
    if best is None:
        raise Invalid(_("The file holds no rows of data."), field="file")
    return best[1:]


def _is_listing(columns: list[list[str]]) -> bool:
    """Contents or a codebook: entries that all differ, and no numbers but those that count up."""
    has_entries = False
    for cells in filter(None, columns):
        numbers = [value_of(cell) for cell in cells if is_number(cell)]
        if 2 * len(numbers) <= len(cells):
            has_entries |= len(set(cells)) == len(cells)
        elif numbers != sorted(numbers) or any(number % 1 for number in numbers):
            return False
    return has_entries


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    if sheet.height:
        for number, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
            yield number, list(map(_cell_text, row))


def _cell_text(cell: Any) -> str:
    if type(cell) is float:
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # 1.2340 cannot be read as 1234
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\0", "")
