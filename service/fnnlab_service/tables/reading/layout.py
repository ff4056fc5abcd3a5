"""Telling the header and the data from the titles, settings and units above them."""

from collections.abc import Sequence
from dataclasses import dataclass

from fnnlab_service.tables.reading.headers import belong_together, gives_units, is_numbered
from fnnlab_service.tables.reading.numerals import is_number
from fnnlab_service.tables.reading.profile import Profile
from fnnlab_service.tables.reading.sources import Row
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

HEADER_REACH = 100  # rows; a header further down than this has to be named


@dataclass
class Layout:
    header: Sequence[Row]  # no row, one, or several whose cells are joined
    above_data: Sequence[Row]  # the header among them

    @property
    def skipped(self) -> list[int]:
        return [row[0] for row in self.above_data if row not in self.header]


def find_layout(
    head: Sequence[Row], profile: Profile, header_row: int | None, header_rows: int | None
) -> Layout:
    """`head` is the first non-empty rows. The header's place and height are guessed if None."""
    if 0 in (header_row, header_rows):
        start = next((i for i, (_, cells) in enumerate(head) if not profile.is_narrow(cells)), 0)
        return Layout([], head[:start])
    if header_row:
        at = next((i for i, (number, _) in enumerate(head) if number == header_row), None)
        if at is None:
            detail = _("Row {row} is empty, or too far down to be the header.", row=header_row)
            raise Invalid(detail, field="header_row")
        start = _first_data(head, at, profile)
    else:
        start, at = _guess(head, profile)
        if at and head[at - 1][0] + 1 == head[at][0]:
            at -= belong_together(head[at - 1][1], head[at][1], lower_leads=True)
    if header_rows:
        top = start if at is None else at
        top = top if header_row else max(0, min(top, start - header_rows))
        return Layout(head[top : top + header_rows], head[: top + header_rows])
    if at is None:
        return Layout([], head[:start])
    has_two = at + 1 < start and belong_together(head[at][1], head[at + 1][1])
    return Layout(head[at : at + 1 + has_two], head[:start])


def _guess(head: Sequence[Row], profile: Profile) -> tuple[int, int | None]:
    """Where the data starts, and which row before it is the header."""
    rows = [cells for _, cells in head]
    is_data = [profile.is_data(row) for row in rows]
    solid = [data and not profile.is_narrow(row) for data, row in zip(is_data, rows, strict=True)]
    top = _end_of_settings(rows, profile)
    # Lines such as "Temperature;23" above the header look like data, but not for long.
    reach = range(top, min(len(rows), HEADER_REACH))
    start = next((i for i in reach if all(solid[i : i + 4])), None)
    if start is None:
        start = next((i for i, data in enumerate(is_data) if data), len(rows))
    names_at = [i for i in range(top, start) if profile.could_name(rows[i])]
    while start and is_data[start - 1] and (names_at or solid[start - 1]):
        start -= 1
    if not names_at and start < len(rows) - 1:
        if is_numbered(rows[start], rows[start + 1 :], profile):
            return start + 1, start
        if not profile.numeric and not profile.votes(rows[start])[0]:
            return _first_data(head, start, profile), start
    names_at = [i for i in names_at if i < start]
    if not names_at:
        return start, None
    at = _best_header(head, names_at, solid, profile)
    at = rows.index(rows[at])  # a header that is repeated counts where it first stands
    return _first_data(head, at, profile), at


def _end_of_settings(rows: list[list[str]], profile: Profile) -> int:
    """Instruments list pairs such as "Gain;2" above a longer table that starts with a number."""
    if 0 in profile.numeric:
        for index, row in enumerate(rows[: min(HEADER_REACH, len(rows) // 2 + 1)]):
            if is_number(row[0]):
                if index and profile.could_name(rows[index - 1]):
                    return max((i + 1 for i in range(index) if profile.is_data(rows[i])), default=0)
                break
    return 0


def _best_header(
    head: Sequence[Row], names_at: list[int], solid: list[bool], profile: Profile
) -> int:
    def follows_directly(i: int) -> bool:
        return head[i][0] == head[i - 1][0] + 1

    # Words among the first rows of data are not the header, if a row has named them already.
    # In two columns, though, settings look like data, and only a blank line tells them apart.
    data_from = next((i for i in range(names_at[0], names_at[-1]) if solid[i]), len(head))
    names_at = [
        i for i in names_at if i < data_from or (profile.filled <= 2 and not follows_directly(i))
    ]
    may_be_settings = profile.filled <= 2 and 0 in profile.numeric

    def rank(i: int) -> tuple[bool, int, bool, bool, int]:
        cells = {cell.strip() for cell in head[i][1]} - {""}
        is_below_names = i - 1 in names_at
        is_units = is_below_names and gives_units(head[i][1])
        is_setting = any(cell[0].isdigit() or cell.endswith(":") for cell in cells)
        # Of two equally good rows the upper names the columns, and the lower explains them.
        explains = is_below_names and follows_directly(i) and not may_be_settings
        return not is_units, len(cells), not is_setting, not explains, i

    return max(names_at, key=rank)


def _first_data(head: Sequence[Row], header_at: int, profile: Profile) -> int:
    for index in range(header_at + 1, len(head)):
        row = head[index][1]
        is_unmeasured = profile.is_unmeasured(row) and not gives_units(profile.words(row))
        if (profile.is_data(row) or is_unmeasured) and not profile.describes(row):
            return index
    return len(head)
