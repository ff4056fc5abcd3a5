"""How numbers and missing values are written, in one cell or in cells between NULs."""

import re

import numpy as np

MISSING = {
    "",
    "NA",
    "N/A",
    "n/a",
    "NaN",
    "nan",
    "#NV",
    "#N/A",
    "?",
    "NULL",
    "null",
    "k.A.",
    "k. A.",
}
MISSING_NUMBER = re.compile(
    r"[-–—.*/…?]{1,4}|:( [a-z]{1,2})?|n\.? ?[adv]\.?|n/a|nan|none|null", re.IGNORECASE
)
SPREADSHEET_ERROR = re.compile(r"#[A-ZÄÖÜ/0_]+[!?]|Err:\d+|#{3,}")
SYMBOL = r"(?:%|€|\$|£|°C?|EUR)"
LARGEST = 1e150  # its square is still a number
FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
TIDY = str.maketrans("−\xa0\u202f’", "-  '") | FULL_WIDTH
BOOKKEEPERS_MINUS = re.compile(r"(?<![^\0])(?:\(([0-9][0-9.,]*)\)|([0-9][0-9.,]*)-)(?![^\0])")


def _grammar(decimal: str, thousands: str) -> str:
    whole = rf"[0-9]++(?![{thousands} '][0-9])|[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})++"
    return (
        rf"[-+]?+(?:(?:{whole})(?:[{decimal}][0-9]*+)?+|[{decimal}][0-9]++)(?:[eE][-+]?[0-9]++)?+"
    )


GRAMMARS = {"point": _grammar(".", ","), "comma": _grammar(",", ".")}
NUMBER = {mark: re.compile(grammar) for mark, grammar in GRAMMARS.items()}
ANY_NUMBER = re.compile(
    rf"-?(?:{SYMBOL} ?)?(?:{GRAMMARS['point']}|{GRAMMARS['comma']})(?: ?{SYMBOL})?"
)
NOT_A_NUMBER = {mark: re.compile(rf"\0(?!{g}\0|\Z)([^\0]*+)") for mark, g in GRAMMARS.items()}
AS_PYTHON = {"point": str.maketrans("", "", ", '"), "comma": str.maketrans(",", ".", ". '")}
# A cell that is a number with this decimal mark, and not with the other
PROOF = {
    mark: re.compile(rf"\0(?={GRAMMARS[mark]}\0)(?!{GRAMMARS[other]}\0)")
    for mark, other in (("point", "comma"), ("comma", "point"))
}
AMBIGUOUS = re.compile(r"\0([-+]?[1-9][0-9]{0,2}[.,][0-9]{3})(?=\0)")
THOUSANDS_MARKS = {"point": ", '", "comma": ". '"}
GROUPED = {
    mark: re.compile(rf"\0(?=[-+]?[0-9]{{1,3}}[{marks}][0-9])({GRAMMARS[mark]})(?=\0)")
    for mark, marks in THOUSANDS_MARKS.items()
}


def is_number(cell: str) -> bool:
    cell = cell.translate(TIDY).strip()
    return bool(ANY_NUMBER.fullmatch(cell) or BOOKKEEPERS_MINUS.fullmatch(cell))


def is_blank(cell: str) -> bool:
    """It would count as missing in a column of numbers."""
    cell = cell.strip()
    return cell in MISSING or bool(
        SPREADSHEET_ERROR.fullmatch(cell) or MISSING_NUMBER.fullmatch(cell)
    )


def value_of(cell: str) -> float:
    """A single cell's number, preferring a decimal point, or else NaN. For guessing layouts."""
    cell = cell.strip()
    mark = next((mark for mark, number in NUMBER.items() if number.fullmatch(cell)), None)
    value = float(cell.translate(AS_PYTHON[mark])) if mark else np.nan
    return value if abs(value) <= LARGEST else np.nan
