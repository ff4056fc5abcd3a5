"""From the bytes of a workbook to the rows of one of its sheets."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetVisibleEnum,
)

from fnnlab_service.tables.reading.numerals import is_number, value_of
from fnnlab_service.tables.reading.sources import Row, Source, too_sprawling
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.spans import quoted
from fnnlab_shared.specs.datasets import ReadingOptions
from fnnlab_shared.specs.limits import MEGABYTE, Limits

CELLS_OF_A_REAL_TABLE = 40  # a sheet with fewer numbers than this may be a cover
LONGEST_LISTING = 100  # rows of a table of contents or a codebook


def open_workbook(content: bytes, options: ReadingOptions, limits: Limits) -> Source:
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
        name, sheet = asked[0], _sheet(book, asked[0])
    notes = []
    if len(names) > 1:
        others = quoted(other for other in names if other != name)
        notes.append(later("Read the sheet {name!r}, and not {others}.", name=name, others=others))
    if _merged_downwards(sheet):
        notes.append(later("A cell that is merged over several rows counts for each of them."))
    return Source(_sheet_rows(sheet), sheet=name, sheets=names, notes=notes)


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _first_table(book: CalamineWorkbook) -> tuple[str, Any]:
    """The first sheet with a fair amount of numbers, or else the one that holds most."""
    best: tuple[float, str, Any] | None = None
    for about in sorted(book.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible):
        sheet = _sheet(book, about.name)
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
    if not sheet.height:
        return
    starts = _merged_downwards(sheet)
    carried: dict[int, tuple[int, str]] = {}  # by column: down to which row, and what
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        cells = list(map(_cell_text, row))
        for at, last in starts.get(number, ()):
            carried[at] = last, cells[at]
        for at, (last, text) in carried.items():
            cells[at] = text if number <= last else cells[at]
        yield number, cells


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By the row in which they start: their place in a row, and the row in which they end."""
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # ods
        return {}
    starts: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _right) in ranges:
        if bottom > top and sheet.height and 0 <= left - sheet.start[1] < sheet.width:
            starts.setdefault(top + 1, []).append((left - sheet.start[1], bottom + 1))
    return starts


def _cell_text(cell: Any) -> str:
    if type(cell) is float:
        text = repr(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." else text  # 1.2340 cannot be read as 1234
    return cell.value if isinstance(cell, CellError) else str(cell).replace("\0", "")
