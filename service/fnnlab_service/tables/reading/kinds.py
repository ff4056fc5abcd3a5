"""Whether a column holds numbers or categories, unless the user says so."""

import re
from dataclasses import replace

import numpy as np

from fnnlab_service.tables.reading.categories import as_categories
from fnnlab_service.tables.reading.cells import RawColumn, Rules
from fnnlab_service.tables.reading.numbers import as_numbers
from fnnlab_service.tables.reading.suffixes import without_colons, without_suffix
from fnnlab_shared.datasets.table import Column
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, later

CODE_NAME = re.compile(r"\b(plz|postleitzahl|zip|zip.?code|post(al)?.?code|vorwahl)\b", re.I)
LEADING_ZERO = re.compile(r"\0(0[0-9]{2,}+)\0")
DECIMALS = re.compile(r"[0-9][.,][0-9]")


def prepared(raw: RawColumn, kind: str | None, missing_values: list[str]) -> RawColumn:
    """With the user's codes for a gap emptied, and numbers freed of their units."""
    if missing_values:
        codes = "|".join(re.escape(code.strip()).replace(r"\.", "[.,]") for code in missing_values)
        raw = replace(raw, text=re.sub(rf"\0(?:{codes})(?:[.,]0+)?(?=\0)", "\0", raw.text))
    return raw if kind == "categories" else without_colons(without_suffix(raw), kind == "numbers")


def read_column(raw: RawColumn, rules: Rules) -> Column:
    may_be_numbers = rules.kind == "numbers" if rules.kind else _looks_like_numbers(raw)
    column = as_numbers(raw, rules) if may_be_numbers else None
    is_empty = column and rules.kind and np.isnan(column.values).all()
    if is_empty and rules.options.purpose == "training":
        raise Invalid(_("{name!r} holds no numbers.", name=raw.name), field="numbers")
    return column or as_categories(raw, rules)


def _looks_like_numbers(raw: RawColumn) -> bool:
    if raw.has_grades:
        said = later("{name!r} holds grades such as 2-, which are categories.", name=raw.name)
    elif raw.has_numbers and _are_codes(raw):
        said = later(
            "{name!r} seems to hold codes, such as postcodes, so its values are categories.",
            name=raw.name,
        )
    else:
        return raw.has_numbers
    raw.notes.append(said)
    return False


def _are_codes(raw: RawColumn) -> bool:
    """Nobody writes an amount as 01219, though an instrument may pad a bearing to 045."""
    zero = LEADING_ZERO.search(raw.text) if "\x000" in raw.text else None
    is_padded = zero and (len(zero[1]) > 3 or len(set(raw.cells)) <= 12)
    is_named = CODE_NAME.search(raw.name.replace("_", " "))
    return bool((is_padded or is_named) and not DECIMALS.search(raw.text))
