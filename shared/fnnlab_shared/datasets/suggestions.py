"""The roles that a table's columns suggest for themselves: target, feature, or neither."""

import re
from collections.abc import Sequence

import numpy as np

from fnnlab_shared.datasets.table import Column, Table

FEW_VALUES = 20
MOST_CATEGORIES, ROWS_OF_A_CATEGORY = 100, 10  # more than a few are fine if each has so many rows
IDENTIFIER_NAME = re.compile(r"(?i:(.*[ _.-])?(id|nr|lfd)\.?|index|number|nummer)|.*[a-z]I[dD]")
# These also name measurements (body mass index, NO), so their values have to count the rows.
COUNTER_NAME = re.compile(
    r"(.*[ _.-])?(no|number|index)\.?|.*nummer|#|column 1|row|zeile|obs|case|fall|"
    r"person|proband|teilnehmer|schüler|student|subject|patient|probe|sample",
    re.IGNORECASE,
)
SERIAL_NAME = re.compile(r".*(nummer|number|ticket|serial|phone|telefon|isbn)", re.IGNORECASE)
DATE_NAME = re.compile(r"date(?![a-z])|datum|^(day|tag|time|zeit)$|stamp|stempel", re.IGNORECASE)
DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./]\d\d?[./]\d\d(\d\d)?\b")
# A spreadsheet's count of days, 20260131, and Unix times in seconds and milliseconds
DATE_RANGES = ((25_000, 60_000), (19_000_101, 21_001_231), (6e8, 3e9), (6e11, 3e12))
TARGET_NAMES = [  # the surest first: Titanic has both "survived" and "class"
    re.compile(names, re.IGNORECASE)
    for names in (
        r"(\w+[ _.-])?(labels?|target|ziel(variable|wert|größe|klasse|spalte|merkmal)?)"
        r"([ _.-](variable|value|class|name))?",
        r"survived|überlebt|outcome|diagnos(is|e)",
        r"class|klasse|species|spezies|art|category|kategorie",
    )
]
CLASS_NAME = re.compile(
    r"(?<![a-zäöü])(class|label|category|type|digit|code|group|species|art|typ|ziffer|sorte)"
    r"(?![a-zäöü])|klasse|kategorie|gruppe",
    re.IGNORECASE,
)
AMOUNT_NAME = re.compile(
    r"score|points|punkt|count(?!r|y)|anzahl|number of|(?<![a-z])(age|alter|goals|tore)(?![a-z])",
    re.IGNORECASE,
)


def task_of(target: Column) -> str:
    """By its values alone: text is classes, and so are a few whole numbers that repeat."""
    values, counts = target.tally
    whole_and_few = not (values % 1).any() and len(values) <= min(
        FEW_VALUES, max(2, counts.sum() / 2)
    )
    return "classification" if target.labels or whole_and_few else "regression"


def task_by_name(target: Column) -> str | None:
    """Whole numbers may be codes or amounts, and often the column's name tells."""
    values = target.tally[0]
    if target.labels or (values % 1).any() or len(values) > MOST_CATEGORIES:
        return None
    if AMOUNT_NAME.search(target.name):
        return "regression" if len(values) > 3 else None
    return "classification" if CLASS_NAME.search(target.name) else None


def likely_task(target: Column) -> str:
    return task_by_name(target) or task_of(target)


def flaw(column: Column) -> str | None:
    """Why nothing is to be learnt from it: "constant", "gaps", "date" or "identifier"."""
    values, counts = column.tally
    if len(values) < 2:
        return "constant"
    if _holds_dates(column):
        return "date"
    if _names_rows(column) if column.labels else _numbers_rows(column):
        return "identifier"
    return "gaps" if counts.sum() < 0.6 * len(column.values) else None


def _holds_dates(column: Column) -> bool:
    if column.labels:
        some = column.labels[:: len(column.labels) // 20 + 1]
        return 2 * sum(bool(DATE.match(label)) for label in some) > len(some)
    low, high = column.tally[0][[0, -1]]
    in_range = any(first <= low and high <= last for first, last in DATE_RANGES)
    return in_range and bool(DATE_NAME.search(column.name))


def _names_rows(column: Column) -> bool:
    kinds, rows = len(column.tally[0]), int(column.tally[1].sum())
    # In a tiny table few labels can repeat, so one that does is enough.
    few = min(FEW_VALUES, max(2, rows / 2, min(rows - 1, 5)))
    return kinds > max(few, min(MOST_CATEGORIES, rows / ROWS_OF_A_CATEGORY))


def _numbers_rows(column: Column) -> bool:
    values, rows = column.tally[0], len(column.values)
    are_whole = not (values % 1).any()
    if IDENTIFIER_NAME.fullmatch(column.name):
        return are_whole and len(values) > rows / 10
    if SERIAL_NAME.fullmatch(column.name) and are_whole and values[0] >= 1000:
        return len(values) > rows * 0.7
    if COUNTER_NAME.fullmatch(column.name):
        return bool(np.mean(np.diff(column.values.astype(float)) == 1) >= 0.8)
    return False


def default_target(columns: Sequence[Column]) -> Column:
    """One that is named like a target, or else the last that can be learnt."""
    usable = [column for column in reversed(columns) if not flaw(column)]
    named = (column for names in TARGET_NAMES for column in usable if names.fullmatch(column.name))
    return next(named, usable[0] if usable else columns[-1])


def features_for(table: Table, suggested: Sequence[str], target: Column) -> list[Column]:
    """The suggested columns less the target, or if that leaves none, all numbers that vary."""
    others, names = [c for c in table.columns if c is not target], set(suggested)
    usual = [column for column in others if column.name in names]
    return usual or [c for c in others if not c.labels and len(c.tally[0]) > 1]
