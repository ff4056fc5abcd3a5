"""The rows below the header, less blank lines, comments, a footer or a second table."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

from fnnlab_service.tables.reading.layout import Layout
from fnnlab_service.tables.reading.numerals import is_number
from fnnlab_service.tables.reading.profile import Profile, extent, filled_cells
from fnnlab_service.tables.reading.sources import Row
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later
from fnnlab_shared.spans import spans

MOST_FOOTER_ROWS = 50


def non_empty(rows: Iterator[Row], after_gaps: set[int]) -> Iterator[Row]:
    """Adds the number of each row that follows a blank one to `after_gaps`."""
    after_blank = False
    for row in rows:
        if not "".join(row[1]).strip():
            after_blank = True
            continue
        if after_blank:
            after_blank = False
            after_gaps.add(row[0])
        yield row


def data_rows(
    rows: Iterable[Row],
    profile: Profile,
    layout: Layout,
    after_gaps: set[int],
    notes: list[str],
) -> Iterator[Row]:
    """Leave out comments, headings and repeats of the header, and then the footer."""
    skipped, footer = [], []
    starts_with_numbers = profile.filled > 1 and 0 in profile.numeric
    first = layout.header[0][0] if layout.header else math.inf
    repeatable = [cells for number, cells in layout.above_data if number >= first]
    names = {cell.strip() for row in layout.header for cell in row[1] if not is_number(cell)} - {""}

    def checked(row: Row) -> Row:
        if not names.isdisjoint(row[1][:3]):
            _refuse_other_header(row, names, profile)
        return row

    held_back: deque[Row] = deque()
    for row in rows:
        number, cells = row
        lone_word = starts_with_numbers and not any(cells[1:])
        if (
            profile.is_comment(cells)
            or cells in repeatable
            or (lone_word and not profile.is_data(cells))
        ):
            skipped.append(number)
            continue
        held_back.append(row)
        if len(held_back) > MOST_FOOTER_ROWS:
            yield checked(held_back.popleft())
    while held_back and profile.is_footer(held_back[-1][1]):
        footer.append(held_back.pop()[0])
    yield from map(checked, _without_second_table(list(held_back), profile, after_gaps, notes))
    if skipped or footer:
        notes.append(
            later(
                "Skipped row(s) {rows} of the file: comments, headings, totals or a footer.",
                rows=spans(skipped + footer),
            )
        )


def _refuse_other_header(row: Row, names: set[str], profile: Profile) -> None:
    """Below it the columns are others, or in another order, and their values would be mixed up."""
    shared = len(names.intersection(map(str.strip, row[1])))
    if shared >= max(2, len(names) / 2) and profile.could_name(row[1]):
        detail = _(
            "Row {row} is a header again, with other columns than the first. Give both parts the "
            "same columns, or choose it as the header row to read the lower part alone.",
            row=row[0],
        )
        raise Invalid(detail, field="file")


def _without_second_table(
    tail: list[Row], profile: Profile, after_gaps: set[int], notes: list[str]
) -> list[Row]:
    """A blank line and new names start another table, if the rows below them do not fit."""
    for index, (number, cells) in enumerate(tail[1:-1], 1):
        if number not in after_gaps or not profile.words(cells) or any(map(is_number, cells)):
            continue
        width = min(filled_cells(row) for _, row in tail[:index])
        none_fits = all(profile.words(row) or extent(row) < width for _, row in tail[index + 1 :])
        if none_fits and not profile.is_unmeasured(cells):
            rows = spans(number for number, _ in tail[index:])
            notes.append(later("Skipped row(s) {rows} of the file: another table.", rows=rows))
            return tail[:index]
        if profile.could_name(cells):
            notes.append(
                later(
                    "Row {row} of the file may start another table, but was kept. To read that "
                    "table, choose it as the header row.",
                    row=number,
                )
            )
    return tail
