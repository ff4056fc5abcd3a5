"""What the API takes and says about datasets."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from fnnlab_shared.specs.base import Reply, Request

PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")

Cell = str | float | None
Encoding = Literal["utf-8", "utf-16", "windows-1252", "mac-roman", "cp850"]
Texts = Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=1000)]


class ReadingOptions(BaseModel):
    """Each is guessed unless it is given. They arrive as form fields, so numbers may be text.

    A list is the same field several times.
    """

    model_config = ConfigDict(extra="forbid", defer_build=True)

    sheet: str | None = Field(None, description="Its name, or its position from 1.")
    header_row: int | None = Field(None, ge=0, description="Counted from 1; 0 for no header.")
    header_rows: int | None = Field(None, ge=0, le=10, description="How many name the columns.")
    encoding: Encoding | None = None
    decimal: Literal["point", "comma"] | None = None
    separator: Literal["comma", "semicolon", "tab", "bar", "space", "none"] | None = None
    letter_case: Literal["distinct"] | None = Field(None, description="Join no stray spellings.")
    missing_values: Texts = Field([], description="More cells that mark a gap, such as -1.")
    real_values: Texts = Field([], description="Cells that only look like a gap, such as NA.")
    categories: Texts = Field([], description="Columns to read as categories.")
    numbers: Texts = Field([], description="Columns to read as numbers.")
    target: str | None = Field(None, description="The column to suggest as the target.")
    leave_out: Texts = Field([], description="Columns not to suggest as features.")
    features: Texts = Field([], description="Columns to suggest as features, whatever they seem.")
    pictures: Literal["drawings", "photos"] | None = Field(
        None, description="In a zip archive. A drawing's ink is cut out; a photo stays whole."
    )
    purpose: Literal["training", "prediction"] = Field(
        "training", description="For `prediction` nothing is suggested, and empty columns stay."
    )


class Sharing(Request):
    classes: list[str] = Field(max_length=200, description="All the classes that may use it.")


class HowRead(Reply):
    sheet: str | None
    sheets: list[str]
    separator: str | None
    encoding: str | None = None
    header_row: int
    header_rows: int | None = None
    decimal: str | None
    missing_values: list[str] = Field([], description="Those given, and numbers found to be such.")
    real_values: list[str] = []


class ColumnInfo(Reply):
    name: str
    kind: Literal["number", "category"]
    missing: int
    role: Literal["target", "feature", "unused"] = Field("unused", description="As suggested.")
    reason: Literal["identifier", "date", "constant", "gaps", "copy", "too_many"] | None = Field(
        None, description="Why it is not suggested as a feature. The notes put it into words."
    )
    mean: float | None
    counts: dict[str, int] | None = Field(description="Where there are at most 100 values.")

    def _record(self) -> dict[str, Any]:
        return vars(self) | {"counts": self.counts and Counter(self.counts)}  # which stays one cell


class DatasetInfo(Reply):
    id: str = Field(description="Empty for a preview.")
    title: str
    description: str = ""
    credit: str = ""
    owner: str | None = Field(None, description="Null for a built-in dataset.")
    classes: list[str] = Field([], description="Who it is shared with; shown to its owner.")
    rows: int
    notes: list[str] = Field([], description="What was skipped, merged or guessed in the file.")
    read: HowRead | None = None
    columns: list[ColumnInfo]
    preview: list[list[Cell]] = Field(description="The first rows; of large pictures, a sample.")
    image: list[int] | None = Field(None, description="Height and width, if rows are pictures.")
    suggested: dict[str, Any] = Field(description="What it fills in for a run.")

    @model_validator(mode="after")
    def _give_roles(self) -> Self:
        target, features = self.suggested.get("target"), self.suggested.get("features") or ()
        roles = dict.fromkeys(features, "feature") | {target: "target"}
        self.columns = [  # copies, since several built-in datasets share one table's columns
            each.model_copy(update={"role": roles.get(each.name, "unused")})
            for each in self.columns
        ]
        return self
