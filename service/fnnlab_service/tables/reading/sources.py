"""A file as numbered rows of text, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

Row = tuple[int, list[str]]  # its number as an editor or a spreadsheet shows it, and its cells


@dataclass
class Source:
    rows: Iterator[Row]
    separator: str | None = None  # None for a workbook
    encoding: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    header_row: int | None = None  # if the format says where it is
    categories: list[str] = field(default_factory=list)  # the columns that it declares as such
    notes: list[str] = field(default_factory=list)


def too_sprawling() -> Invalid:
    detail = _(
        "Reading this file took too much time or memory. Does a sheet have a stray cell far from "
        "its table? Copy the table into a new file, or save it as CSV."
    )
    return Invalid(detail, field="file")
