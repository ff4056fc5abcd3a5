"""Numbers with more in their cell: "10 cm", Eurostat's flagged "1.1 p", or the duration "3:42"."""

import re

from fnnlab_service.tables.reading.cells import RawColumn
from fnnlab_shared.i18n import later
from fnnlab_shared.spans import quoted

# One letter needs a space before it, since 7a is a school class.
SUFFIXED = re.compile(
    r"(?<![^\0])([-+]?[0-9][0-9.,]*+)(?: |(?=[^\W\d]{2}))([^\W\d_][^\0\s\d]{0,7})(?![^\0])"
)
DURATION = re.compile(r"(?<![^\0])([0-9]{1,4})((?::[0-5][0-9]){1,2})(?:[.,]([0-9]{1,6}))?(?![^\0])")
DURATION_NAME = re.compile(
    r"dauer|duration|\blap|pace|runde|lauf|\b(mm?|min|h):(s|m)|\bmin\b", re.I
)
CLOCK_NAME = re.compile(r"uhr|clock|stamp|stempel|of day|tageszeit|start|beginn|\bende?\b", re.I)


def without_suffix(column: RawColumn) -> RawColumn:
    """A suffix that is the same throughout says nothing. Differing ones may change the value."""
    examples = list(filter(SUFFIXED.fullmatch, column.sample))
    if 2 * len(examples) <= len(column.sample):
        return column
    suffix = SUFFIXED.sub(r"\2", examples[0])
    text = re.sub(rf"(?<=[0-9]) ?{re.escape(suffix)}(?=\0)", "", column.text)
    if other := SUFFIXED.search(text):
        column.notes.append(
            later(
                "{name!r}: cells such as {cells} differ in unit or flag, and are not numbers.",
                name=column.name,
                cells=quoted([examples[0], other[0]]),
            )
        )
        return column
    said = later("{name!r}: dropped {suffix!r} after the numbers.", name=column.name, suffix=suffix)
    return RawColumn(column.name, text, column.rows, [said])


def without_colons(column: RawColumn, is_asked: bool) -> RawColumn:
    """3:42 becomes 222 of its smaller unit. What may be a time of day stays text."""
    examples = list(filter(None, map(DURATION.fullmatch, column.sample)))
    if 2 * len(examples) <= len(column.sample):
        return column
    firsts = {each[1] for each in examples}
    fits_no_clock = firsts == {"00"} or max(map(int, firsts)) > 24 or max(map(len, firsts)) == 1
    is_duration = fits_no_clock or DURATION_NAME.search(column.name)
    if not is_asked and (CLOCK_NAME.search(column.name) or not is_duration):
        return column
    said = later(
        "{name!r}: read durations such as {cell} as {value:g} of their smallest unit.",
        name=column.name,
        cell=examples[0][0],
        value=float(counted(examples[0])),
    )
    return RawColumn(
        column.name, DURATION.sub(counted, column.text), column.rows, [*column.notes, said]
    )


def counted(duration: re.Match[str]) -> str:
    total = 0
    for part in (duration[1] + duration[2]).split(":"):
        total = 60 * total + int(part)
    return f"{total}.{duration[3]:0<4}" if duration[3] else str(total)  # 1.2340 is not 1234
