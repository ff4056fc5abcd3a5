"""Messages in the reader's language, from the gettext catalogues in fnnlab_data/locale.

`_` translates at once. `later` packs a message for the store, and `recall` translates it when it is
read, since the reader's language is not known to whoever writes it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from numbers import Real
from string import Formatter
from typing import Any

LANGUAGES = ("en", "de")
language: ContextVar[str] = ContextVar("language", default="en")

_GERMAN_MARKS = str.maketrans({",": ".", ".": ",", "%": "\N{NO-BREAK SPACE}%"})


def chosen_language(given: str | None) -> str:
    """The client's. "de_DE" is German too, and a language that we lack is English."""
    code = (given or os.environ.get("FNNLAB_LANGUAGE", ""))[:2].lower()
    return code if code in LANGUAGES else LANGUAGES[0]


@contextmanager
def speaking(code: str) -> Iterator[None]:
    before = language.set(code)
    try:
        yield
    finally:
        language.reset(before)


class _Numbers(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        text = format(value, format_spec)
        is_german_number = language.get() == "de" and isinstance(value, Real)
        return text.translate(_GERMAN_MARKS) if is_german_number else text


@cache
def translations(code: str, domain: str) -> dict[str, str]:
    if code == "en":
        return {}
    import polib  # English starts without it

    text = files("fnnlab_data").joinpath("locale", code, f"{domain}.po").read_text("utf-8")
    return {entry.msgid: entry.msgstr for entry in polib.pofile(text).translated_entries()}


def translated(text: str) -> str:
    return translations(language.get(), "api").get(text, text)


def _(message: str, /, **values: Any) -> str:
    return _Numbers().format(translated(message), **values)


def marked(text: str) -> str:
    """Puts a text into the catalogue that is `translated` where it is shown."""
    return text


def number(value: float, form: str) -> str:
    return _Numbers().format_field(value, form)


def later(message: str, /, **values: Any) -> str:
    return json.dumps([message, values])


def filled_in(stored: str, /, **values: Any) -> str:
    """A stored message, with values that were not known when it was chosen."""
    return json.dumps([json.loads(stored)[0], values])


def together(*stored: str) -> str:
    """Several stored sentences as one text."""
    return "\n".join(stored)


def recall(stored: str) -> str:
    return " ".join(_(text, **values) for text, values in map(json.loads, stored.splitlines()))
