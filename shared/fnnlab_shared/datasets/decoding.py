"""From the bytes of somebody's file to text."""

import re

from charset_normalizer import CharsetMatch, from_bytes

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

ENCODINGS = {  # Python's names and ours, the commonest first
    "utf_8": "utf-8",
    "utf_16": "utf-16",
    "cp1252": "windows-1252",
    "mac_roman": "mac-roman",
    "cp850": "cp850",
}


ODD_LETTER = re.compile("[^\0-\x7fäöüßÄÖÜáàçéèêíñóú€£°µ²³–“’](?<![^A-Za-z]„)")  # „ opens a word


def decoded(content: bytes, asked: str | None = None) -> tuple[str, str]:
    """The text, with one kind of line end, and the name of its encoding."""
    candidates = [codec for codec, name in ENCODINGS.items() if asked in (None, name)]
    found = min(
        from_bytes(content, cp_isolation=candidates, threshold=1), key=_oddity, default=None
    )
    text = str(found).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if found and "\0" not in text:
        return text, ENCODINGS[found.encoding]
    if asked:
        detail = _("The file is not text in this encoding.")
        raise Invalid(detail, field="encoding", choices=list(ENCODINGS.values()))
    detail = _("The file is binary, not a table. Upload CSV, TSV, text, xlsx, xls or ods.")
    raise Invalid(detail, field="file")


def _oddity(match: CharsetMatch) -> tuple[bool, int, int]:
    """A table has too few words for the library's own ranking, which reads Länge as Lõnge."""
    odd_letters = set(ODD_LETTER.findall(str(match)))
    return match.encoding != "utf_8", len(odd_letters), [*ENCODINGS].index(match.encoding)


WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # with which a workbook starts
