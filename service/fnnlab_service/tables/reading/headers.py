"""What a header's rows say, and one name for each column."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, zip_longest

import numpy as np

from fnnlab_service.tables.reading.cells import RawColumn, unguarded
from fnnlab_service.tables.reading.numerals import is_number, value_of
from fnnlab_service.tables.reading.profile import Profile, filled_cells
from fnnlab_shared.i18n import later

UNIT = re.compile(
    r"[\[(].*[\])]|in .{1,12}|\S{0,5}/\S{1,5}|[-–%€$°]|°[CF]|"
    r"[kcmµdMh]?(m[²³23]?|g|s|l|N|V|A|W|J|Pa|Hz)|"
    r"sec|[Ss]ek|(milli)?seconds|met(er|re)s?|degrees?|deg|Grad|rad|rpm|m?bar|pp[mb]|"
    r"m?(L|S|mol|T)|dB|lx|Ohm|Ω|"
    r"K|h|t|min|EUR|USD|PS|kWh|Jahre|years?|units?|Einheit(en)?|Anzahl|Stück"
)
PLACEHOLDERS = ("Response", "Open-Ended Response")  # what survey tools put below a question
LONGEST_NAME = 150


def gives_units(row: list[str]) -> bool:
    return 2 * sum(bool(UNIT.fullmatch(cell.strip())) for cell in row) >= filled_cells(row)


def belong_together(upper: list[str], lower: list[str], *, lower_leads: bool = False) -> bool:
    """Groups stand over their items: only both rows together give each column its own name."""
    pairs = [(a.strip(), b.strip()) for a, b in zip_longest(upper, lower, fillvalue="")]
    groups, items = ([pair[level] for pair in pairs if any(pair)] for level in (0, 1))
    one_is_enough = _name_all(groups[1:]) or (lower_leads and _name_all(items))
    return _name_all(joined([groups, items])) and not one_is_enough


def _name_all(names: list[str]) -> bool:
    return all(names) and len(set(names)) == len(names)


def joined(rows: Sequence[list[str]]) -> list[str]:
    """A cell of an upper row also stands over the empty ones to its right, as if merged."""
    if len(rows) == 1:
        return [cell.strip() for cell in rows[0]]
    columns = [[cell.strip() for cell in cells] for cells in zip_longest(*rows, fillvalue="")]
    spread = accumulate(columns, _spread)
    return [" ".join(p for p in dict.fromkeys(c) if p and p not in PLACEHOLDERS) for c in spread]


def _spread(left: list[str], column: list[str]) -> list[str]:
    empty = next((level for level, cell in enumerate(column) if cell), 0)
    return left[:empty] + column[empty:]


def is_numbered(row: list[str], below: list[list[str]], profile: Profile) -> bool:
    """Columns named by years, wavelengths or questions: in order, and unlike what is below."""
    places = [i for i, cell in enumerate(row) if is_number(cell)]
    if len(places) < 2:
        return False
    table = [[value_of(r[i]) if i < len(r) else np.nan for i in places] for r in (row, *below)]
    names, values = np.array(table[0]), np.array(table[1:])
    steps = np.diff(names)
    if not _in_order(names) or (np.diff(values[0]) == steps).all():
        return False
    counts_up = bool((steps == 1).all())
    if all(map(is_year, names)):
        return counts_up or 2 * sum(map(is_year, values.flat)) < values.size
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    is_far_off = (names > high + 3 * (high - low)) | (names < low - 3 * (high - low))
    is_worded = bool(profile.words(row) or profile.strangers(row))
    if len(names) < 3:
        return is_worded and bool(is_far_off.all())
    is_even = bool(np.allclose(steps, steps[0]))
    if (counts_up and names[0] == 0) or (is_even and is_worded):
        return True
    if len(names) >= 5 and (is_even or is_worded) and not any(map(_in_order, values)):
        return True
    return len(values) >= 3 and bool(is_far_off.all())


def _in_order(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    return bool((steps > 0).all() or (steps < 0).all())


def is_year(value: float) -> bool:
    return bool(1800 < value < 2200 and value % 1 == 0)


def give_names(raw: list[RawColumn], notes: list[str]) -> None:
    """Tidy, short enough, and all different."""
    taken: set[str] = set()
    raw[0].name = raw[0].name.removeprefix("#").strip() or raw[0].name
    for position, column in enumerate(raw, 1):
        tidy = unicodedata.normalize("NFC", unguarded(" ".join(column.name.split())))
        name = base = _shortened(tidy) or f"column {position}"
        count = 1
        while name in taken:
            count += 1
            name = f"{base} ({count})"
        if count > 1:
            notes.append(later("Another column {old!r} is called {new!r}.", old=base, new=name))
        column.name = name
        taken.add(name)


def _shortened(name: str) -> str:
    """In the middle, since the items of one long question differ only at the end."""
    half = LONGEST_NAME // 2
    return name if len(name) <= LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
