"""Joining grades to a list of names, which never leaves this computer."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from fnnlab.cli.text import read_text
from fnnlab.errors import Invalid
from fnnlab_shared.datasets.decoding import WORKBOOK_MARKS
from fnnlab_shared.datasets.table import number_text
from fnnlab_shared.i18n import _

SEPARATORS = ",;\t"
SEAT_HEADER = re.compile(r"seat|platz|pseudonym")
ACCOUNT_HEADER = re.compile(r"(user|benutzer|anmelde) ?(name|id)?|login|id.?(number|nummer)", re.I)

Rows = list[list[str]]


def with_names(grades: str, path: Path) -> tuple[str, list[str]]:
    """The list's own columns with grade and feedback, and the graded seats that it leaves out.

    Moodle refuses a whole file for one row with no user, so only the list's rows are written.
    """
    mark = "\ufeff" * grades.startswith("\ufeff")  # only the German dialect has it
    separator = ";" if mark else ","
    (_first, _second, *titles), *graded = csv.reader(io.StringIO(grades), delimiter=separator)
    seats = {
        name.casefold(): row for row in graded for name in (row[0], row[0].split()[-1], row[1])
    }
    # The right sheet or separator is the one that lays the seats bare.
    rows = max(
        map(_tidy, _readings(path)),
        key=lambda rows: sum(_plain(cell) in seats for row in rows for cell in row),
    )
    first, column = _find_header(rows, set(seats), path)
    header, listed = rows[first], [row for row in rows[first + 1 :] if row[column]]
    for row in listed:
        if _plain(row[column]) not in seats:
            raise Invalid(
                _(
                    "{path} names {row!r}, and the class has no such seat.",
                    path=path,
                    row=row[column],
                )
            )
    used = Counter(seats[_plain(row[column])][0] for row in listed)
    for pseudonym in (name for name, times in used.items() if times > 1):
        raise Invalid(
            _(
                "{path} gives the seat {pseudonym} to more than one person.",
                path=path,
                pseudonym=pseudonym,
            )
        )
    _refuse_shared_accounts(header, listed, path)

    joined = io.StringIO()
    writer = csv.writer(joined, delimiter=separator)
    writer.writerow([*header, *titles])
    writer.writerows([*row, *seats[_plain(row[column])][2:]] for row in listed)
    return mark + joined.getvalue(), [row[0] for row in graded if row[2] and row[0] not in used]


def _readings(path: Path) -> Iterator[Iterable[list[str]]]:
    if not path.read_bytes().startswith(WORKBOOK_MARKS):
        text = read_text(path)
        yield from (csv.reader(io.StringIO(text, newline=None), delimiter=s) for s in SEPARATORS)
        return
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            yield ([number_text(c) if type(c) is float else str(c) for c in row] for row in rows)
    except CalamineError:
        raise Invalid(
            _("{path} is damaged, has a password, or is not a spreadsheet.", path=path)
        ) from None


def _refuse_shared_accounts(header: list[str], listed: Rows, path: Path) -> None:
    """Moodle would let the second grade replace the first. Two pupils may share a name, though."""
    for title, *cells in zip(header, *listed, strict=True):
        is_account = ACCOUNT_HEADER.fullmatch(title) or any("@" in cell for cell in cells)
        counts = Counter(cell.casefold() for cell in cells if is_account and cell.strip("-"))
        for account in (cell for cell, times in counts.items() if times > 1):
            raise Invalid(
                _(
                    "{path} gives {account} more than one seat. Keep the right row.",
                    path=path,
                    account=account,
                )
            )


def _tidy(read: Iterable[list[str]]) -> Rows:
    """All of one length, and none empty."""
    rows = [[cell.strip() for cell in row] for row in read if "".join(row).strip()]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _plain(cell: str) -> str:
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", " ".join(cell.casefold().split()))


def _find_header(rows: Rows, seats: set[str], path: Path) -> tuple[int, int]:
    """Its position, and the column of seats.

    A running number looks like a seat number, so of several such columns none is guessed.
    """
    holding = {at for row in rows for at, cell in enumerate(row) if _plain(cell) in seats}
    headers = [
        (position, at)
        for position, row in enumerate(rows)
        for at in holding
        if sum(map(bool, row)) > 1  # a title has only one cell
        and any(map(str.isalpha, row[at]))
        and not any(_plain(row[at]) in seats for row in rows[: position + 1])
    ]
    titled = [(row, at) for row, at in headers if SEAT_HEADER.search(_plain(rows[row][at]))]
    if not headers:
        raise Invalid(
            _("{path} needs a header, and a column of seat numbers or pseudonyms.", path=path)
        )
    if len({at for _, at in titled} or holding) > 1:
        raise Invalid(_('Several columns could be the seats. Call only the right one "Seat".'))
    return (titled or headers)[0]
