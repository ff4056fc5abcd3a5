"""A column of text as numbers."""

import re
from collections import Counter

import numpy as np

from fnnlab_service.tables.reading.cells import Places, RawColumn, Rules, floats
from fnnlab_service.tables.reading.numerals import (
    AMBIGUOUS,
    AS_PYTHON,
    GRAMMARS,
    GROUPED,
    LARGEST,
    NOT_A_NUMBER,
    NUMBER,
    SPREADSHEET_ERROR,
    THOUSANDS_MARKS,
    is_blank,
    is_number,
)
from fnnlab_shared.datasets.table import Column, number_text
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later, marked
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.spans import quoted

# What instruments and surveys write where there is no value
NINES = [99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99_999, 999_999, 9_999_999]
GAP_CODES = {*NINES, *(-each for each in NINES), -888, -8888, -7777, -32_768}


def as_numbers(raw: RawColumn, rules: Rules) -> Column | None:
    """None if so many cells are words that the numbers are only names too."""
    text = raw.numerals
    unclear = None if raw.proven_mark else AMBIGUOUS.search(text)
    if unclear and rules.mark is None:
        message = marked(
            "In {name!r}, row {row}, {cell} could have a decimal mark or a thousands mark, "
            "and nothing else in the file decides it. Say which decimal mark it uses."
        )
        raise _question_of_mark(message, raw, unclear)
    mark = rules.mark or "point"

    odd = Counter(NOT_A_NUMBER[mark].findall(text))
    strays = Counter({c: n for c, n in odd.items() if not (is_blank(c) or is_number(c))})
    values = raw.plain_values(mark) if odd else floats(text, mark)
    if strays and not rules.kind and _are_names(values, strays):
        said = later(
            "{name!r} mixes numbers with {cells}, so its values are categories.",
            name=raw.name,
            cells=quoted(cell for cell, _count in strays.most_common(3)),
        )
        raw.notes.append(said)
        return None
    if odd or np.isinf(values).any() or np.abs(values).max() > LARGEST:
        _settle_odd_cells(raw, values, mark)
    _clear_gap_codes(raw, values, rules.options.real_values)
    may_be_grouped = any(each in text for each in THOUSANDS_MARKS[mark])
    grouped = GROUPED[mark].search(text) if may_be_grouped else None
    if grouped and not rules.options.decimal:
        _refuse_thousandfold_outlier(raw, values, mark)
    if example := grouped or unclear:
        said = later("{name!r}: read {cells} in row {rows} as {value:.15g}.")
        value = float(example[1].translate(AS_PYTHON[mark]))
        raw.note(said, {example[1]: [_index(example)]}, value=value)
    return Column.compact(raw.name, values + 0.0)


def _question_of_mark(message: str, raw: RawColumn, cell: re.Match[str]) -> Invalid:
    detail = _(message, name=raw.name, row=int(raw.rows[_index(cell)]), cell=cell[1])
    return Invalid(detail, field="decimal", choices=list(GRAMMARS))


def _index(cell: re.Match[str]) -> int:
    return cell.string.count("\0", 0, cell.start())


def _are_names(values: Floats, strays: Counter[str]) -> bool:
    """Grades such as 1, 2 and "4+" are, and tickets such as 3734 and "PC 175".

    Measurements with a few remarks are not.
    """
    numbers = values[~np.isnan(values)]
    share = strays.total() / (strays.total() + len(numbers))
    are_grades = max(strays.values()) >= 3 and len(np.unique(numbers)) <= 12
    lettered = sum(bool(re.match(r"[A-Z].*[0-9]", cell)) for cell in strays)
    are_codes = lettered >= 3 and not (numbers % 1).any()
    return share > 0.5 or ((are_grades or are_codes) and share > 0.05)


def _settle_odd_cells(raw: RawColumn, values: Floats, mark: str) -> None:
    other, cells = "comma" if mark == "point" else "point", raw.numerals.split("\0")[1:-1]
    other_marks: Places = {}
    strays: Places = {}
    gaps: Places = {}
    for index in np.flatnonzero(~(np.abs(values) <= LARGEST)).tolist():
        cell, places = cells[index], other_marks
        if np.isnan(values[index]) and NUMBER[other].fullmatch(cell):
            values[index] = float(cell.translate(AS_PYTHON[other]))
        if not abs(values[index]) <= LARGEST:
            values[index] = np.nan
            places = gaps if is_blank(cell) and not SPREADSHEET_ERROR.fullmatch(cell) else strays
        places.setdefault(cell, []).append(index)
    said = later("{name!r}: {cells} in row(s) {rows} was read with the other decimal mark.")
    raw.note(said, other_marks)
    said = later("{name!r}: {cells} in row(s) {rows} is not a number, and counts as missing.")
    raw.note(said, strays)
    raw.note_gaps(gaps)


def _clear_gap_codes(raw: RawColumn, values: Floats, real_values: list[str]) -> None:
    """-999 among temperatures is no reading. It has to lie far from all the other values."""
    if not {np.fmin.reduce(values), np.fmax.reduce(values)} & GAP_CODES:
        return
    is_code = np.isin(values, list(GAP_CODES))
    if len(others := values[~is_code & ~np.isnan(values)]) < 3:
        return
    low, high = others.min(), others.max()
    for code in np.unique(values[is_code]).tolist():
        text, where = number_text(code), np.flatnonzero(values == code).tolist()
        is_below = code < 0 and (low >= 0 or code < low - (high - low) / 2)
        is_above = code > high + 5 * (high - low) > high and code > 0
        if {text, text.replace(".", ",")} & set(real_values) or not (is_below or is_above):
            continue
        if is_above and len(where) == 1:  # it could be a price
            said = later(
                "{name!r}: {cells} in row(s) {rows} is far from all other values, but was kept. "
                "If it marks a gap, list it among the missing values."
            )
        else:
            said = later(
                "{name!r}: {cells} in row(s) {rows} seems to mark a gap, and counts as missing. "
                "If not, list it among the real values."
            )
            values[where] = np.nan
            raw.codes.append(text)
        raw.note(said, {text: where})


def _refuse_thousandfold_outlier(raw: RawColumn, values: Floats, mark: str) -> None:
    """Among 1,5 and 2,25, the cell 3.125 is more likely a slip than three thousand."""
    sizes = np.abs(values)
    large, small = sizes[sizes >= 1000], sizes[sizes < 1000]
    # Beyond the root of 1000, a thousandth of the value is nearer to the others than it is.
    if not 0 < len(large) <= len(small) or large.min() < 1000**0.5 * small.max():
        return
    unclear = AMBIGUOUS.finditer(raw.numerals)
    if slip := next((m for m in unclear if m[1][-4] in THOUSANDS_MARKS[mark]), None):
        message = marked(
            "In {name!r}, row {row}, {cell} seems to have a thousands mark, but would then be "
            "far larger than the other values. Correct it, or say which decimal mark it uses."
        )
        raise _question_of_mark(message, raw, slip)
