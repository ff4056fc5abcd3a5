"""What the API takes and says about drawings, and the collections that a class makes of them."""

import unicodedata
from collections import Counter
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, field_validator

from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import Reply, Request

DIGITS = list("0123456789")


def tidy(text: str) -> str:
    if not (words := unicodedata.normalize("NFC", text).split()):
        raise ValueError(_("This must not be empty."))
    return " ".join(words)


Point = Annotated[list[float], Field(min_length=2, max_length=2)]
Strokes = Annotated[
    list[list[Point]], Field(description="Lines of points [x, y], in any unit, y downwards.")
]
Label = Annotated[str, Field(max_length=40), AfterValidator(tidy)]
Title = Annotated[str, Field(max_length=80), AfterValidator(tidy)]
Base = Literal["mnist", "handwriting"]


class CollectionRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "Shapes", "labels": ["circle", "star"]}]}
    )

    name: Title
    labels: list[Label] = Field(DIGITS, min_length=2, description="What is to be drawn.")

    @field_validator("labels")
    @classmethod
    def _each_once(cls, labels: list[str]) -> list[str]:
        for twice in (label for label, count in Counter(labels).items() if count > 1):
            raise ValueError(_("{name!r} is listed twice.", name=twice))
        return labels


class CollectionChanges(Request):
    name: Title | None = None
    closed: bool | None = Field(None, description="A closed one takes no more drawings.")


class NewDrawing(Request):
    label: Label
    strokes: Strokes


class DatasetRequest(Request):
    add_to: Base | None = Field(None, description="Its digits become further training rows.")


class MadeDataset(Reply):
    id: str
    title: str


class Collection(Reply):
    id: str
    class_id: str
    name: str
    labels: list[str]
    closed: bool
    created: datetime
    drawings: int
    added: int = Field(description="How many it has ever got, with those that were erased.")
    writers: int
    counts: dict[str, int] = Field(description="The drawings of each label.")
    own: dict[str, int] | None = Field(description="For a seat: how many of them are its own.")
    prompt: str | None = Field(description="For a seat: what to draw next. Null if it cannot.")
    datasets: list[MadeDataset] = Field(description="Made from it, oldest first.")
    can_add_to: list[Base] = Field(description="Built-in datasets with labels in common.")


class Drawing(Reply):
    id: str
    label: str
    seat_id: str
    strokes: list[list[list[int]]] = Field(description="As stored: the shape, from 0 to 255.")
