"""Other people's text: reading it from a file, and making it safe for a terminal."""

import json
from pathlib import Path
from typing import Any
from unicodedata import category

from fnnlab_shared.i18n import _


def printable(text: str) -> str:
    """Control characters could move the cursor or retitle the window, so they become �."""
    return "".join(c if c.isprintable() or category(c) == "Zs" else "�" for c in text)


def read_text(path: Path) -> str:
    """Notepad adds a byte order mark, PowerShell writes UTF-16, and Excel Windows-1252."""
    from fnnlab_shared.datasets.decoding import decoded
    from fnnlab_shared.errors import Invalid

    try:
        return decoded(path.read_bytes())[0]
    except Invalid:
        raise Invalid(_("{path} is not a text file.", path=path)) from None


def read_json(path: Path) -> Any:
    from fnnlab_shared.errors import Invalid

    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise Invalid(_("{path} is not valid JSON: {error}.", path=path, error=error)) from None
