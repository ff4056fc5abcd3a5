"""Numbers and vectors as pupils type them."""

import math
import re

from fnnlab_service.tables.reading.numerals import FULL_WIDTH
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, language

TIDY = str.maketrans("−–·×⋅x⁻⁰¹²³⁴⁵⁶⁷⁸⁹\xa0\u202f\u2009’", "--****-0123456789   '") | FULL_WIDTH
# Thousands are parted by one mark throughout, and it is not the decimal mark.
WHOLE = r"[1-9][0-9]{0,2}(?P<mark>[., '])[0-9]{3}(?:(?P=mark)[0-9]{3})*"
GROUPED = re.compile(rf"(?P<whole>{WHOLE})(?:(?!(?P=mark))[.,](?P<part>[0-9]*))?")
PLAIN = re.compile(r"[0-9]+[.,]?[0-9]*|[.,][0-9]+")
SPACED_DECIMALS = re.compile(r"(?<=[.,][0-9]{3})(?: [0-9]{3})*(?: [0-9]{1,3})$")
DIGITS = r"[0-9.,][0-9., ']*?"
NUMBER = re.compile(
    rf"(?P<sign>[-+]?)(?P<above>{DIGITS})(?:(?:e|\*10\^)\(?(?P<power>[-+]?[0-9]{{1,3}})\)?)?"
    rf"(?:/(?P<below>{DIGITS}))?(?P<percent>%?)"
)


def read_number(typed: str, *, near: float = 0, percent: bool = False) -> float:
    """0,576 or 0.576; 1 234,5; 1/3; 57,6 %; 1,7e-4, 1,7·10^-4 or 10^-4; "p = 0,5".

    1.234 is 1234 if that is nearer to `near`. Where a percentage is wanted, 92 is 92%.
    """
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", typed).lower().translate(TIDY).replace("**", "^")
    text = " ".join(text.rpartition("=")[2].strip(" ≈~").split())
    text = re.sub(r"^([-+]?)10\^", r"\g<1>1*10^", re.sub(r" ?([-+*/^%e]) ?", r"\1", text))
    found = NUMBER.fullmatch(text)
    values = _values(found) if found else []
    if not (found and values and all(map(math.isfinite, values))):
        raise Invalid(_("This is not a number. Write it like 0.25, 1/4 or 25%."), field="answer")
    value = min(values, key=lambda each: abs(each - near))
    return value / 100 if found["percent"] or (percent and abs(value) > 1) else value


def _values(found: re.Match[str]) -> list[float]:
    return [
        float(f"{found['sign']}{above:.20f}e{found['power'] or 0}") / below
        for above in _readings(found["above"])
        for below in _readings(found["below"] or "1")
        if below and math.isfinite(above)
    ]


def _readings(digits: str) -> list[float]:
    """With a decimal mark first, and with a thousands mark last."""
    joined = SPACED_DECIMALS.sub(lambda spaced: spaced[0].replace(" ", ""), digits)
    readings = [float(joined.replace(",", "."))] if PLAIN.fullmatch(joined) else []
    if grouped := GROUPED.fullmatch(digits):
        whole = grouped["whole"].replace(grouped["mark"], "")
        readings.append(float(f"{whole}.{grouped['part'] or 0}"))
    return readings


def read_vector(typed: str, length: int, *, percent: bool = False) -> list[float]:
    """Parted by semicolons, by spaces, or by commas where those are not decimal commas."""
    text = re.sub(r" *([/%]) ?(?=[0-9]|$)| +(%)", r"\1\2", typed.rpartition("=")[2].strip(" ()[]"))
    # In German 0,5 is one number, and to take it for two would cost an attempt.
    is_one = bool(PLAIN.fullmatch(text) and language.get() == "de") or GROUPED.fullmatch(text)
    for separator in (r"[;|]", r",? +", *[","] * (not is_one)):
        parts = re.split(separator, text.strip(";"))
        if len(parts) == length:
            return [read_number(part, percent=percent) for part in parts]
    detail = _("Give {count} numbers, with a semicolon between them.", count=length)
    raise Invalid(detail, field="answer")
