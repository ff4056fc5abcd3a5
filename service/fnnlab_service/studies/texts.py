"""A text from a data file, which is plain or has a version for each language."""

from typing import Annotated, Literal

from pydantic import Field

from fnnlab_shared.i18n import language

Text = str | Annotated[dict[Literal["en", "de"], str], Field(min_length=1)]


def in_language(text: Text) -> str:
    if isinstance(text, str):
        return text
    own = (each for code, each in text.items() if code == language.get())
    return next(own, next(iter(text.values())))
