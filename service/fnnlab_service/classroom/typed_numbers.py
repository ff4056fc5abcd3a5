"""Numbers and vectors as pupils type them."""

import math
import re

from fnnlab_shared.datasets.reading.numerals import FULL_WIDTH
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

TIDY = str.maketrans("−–·×⋅⁻⁰¹²³⁴⁵⁶⁷⁸⁹\xa0\u202f", "--***-0123456789  ") | FULL_WIDTH
DECIMAL = r"(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)"
NUMBER = re.compile(
    rf"([-+]?{DECIMAL})(?:(?:e|\*10\^)\(?([-+]?[0-9]{{1,3}})\)?)?(?:/({DECIMAL}))?(%?)"
)
GROUPED = re.compile(r"[1-9][0-9]{0,2}([., ][0-9]{3})+")


def read_number(typed: str, *, whole: bool = False, percent: bool = False) -> float:
    """0,576 or 0.576; 1/3; 57,6 %; 1,7e-4 or 1,7·10^-4; "p = 0,5".

    Where a whole number is wanted, 1.000 is a thousand. Where a percentage is, 92 is 92%.
    """
    text = (
        re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", typed)
        .lower()
        .translate(TIDY)
        .rpartition("=")[2]
        .strip(" ≈~")
    )
    if whole and GROUPED.fullmatch(text):
        return float(re.sub(r"\D", "", text))
    found = NUMBER.fullmatch(re.sub(r" *([-+*/^%]) *", r"\1", text))
    if found:
        above, below = (float((part or "1").replace(",", ".")) for part in (found[1], found[3]))
        value = float(f"{above:.20f}e{found[2] or 0}") / below if below else math.inf
        if math.isfinite(value):
            return value / 100 if found[4] or (percent and abs(value) > 1) else value
    raise Invalid(_("This is not a number. Write it like 0.25, 1/4 or 25%."), field="answer")


def read_vector(typed: str, length: int, *, percent: bool = False) -> list[float]:
    """Parted by semicolons, by spaces, or by commas where those are not decimal commas."""
    text = re.sub(r" *([/%]) ?(?=[0-9]|$)| +(%)", r"\1\2", typed.rpartition("=")[2].strip(" ()[]"))
    for separator in (r"[;|]", r",? +", ","):
        parts = re.split(separator, text.strip(";"))
        if len(parts) == length:
            return [read_number(part, percent=percent) for part in parts]
    detail = _("Give {count} numbers, with a semicolon between them.", count=length)
    raise Invalid(detail, field="answer")
