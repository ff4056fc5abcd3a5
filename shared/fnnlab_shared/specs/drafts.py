"""Writing a lesson: drafts, their check, the numbers to ask about, and corrections."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field

from fnnlab_shared.specs.base import Reply, Request
from fnnlab_shared.specs.lessons import LessonProblem, Rich
from fnnlab_shared.specs.run import Count, Name


class DraftRequest(Request):
    """At most one of these. A lesson or an assignment that has a draft already gets that."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"copy_of": "ce-vs-mse"}]})

    lesson: dict[str, Any] | None = Field(None, description="A lesson file's data, as JSON.")
    copy_of: Name | None = Field(None, description="A lesson to start a new one from.")
    edits: Name | None = Field(None, description="A lesson of yours that it is to replace.")
    corrects: Name | None = Field(None, description="An assignment.")


class DraftChanges(Request):
    lesson: dict[str, Any] = Field(description="It may be unfinished.")
    version: int | None = Field(None, description="If there is a newer one, the reply is 409.")


class DraftInfo(Reply):
    id: str
    title: str
    version: int
    changed: datetime
    edits: str | None
    corrects: str | None


class Measure(Reply):
    name: str
    percent: bool


class Draft(DraftInfo):
    lesson: dict[str, Any]
    measures: dict[str, Measure] = Field(description="Of each path that it reads or bounds.")
    notes: list[str] = Field([], description="What was guessed in the tables of its file.")


class CheckRequest(Request):
    rehearse: bool = Field(True, description="Also train what five variants need.")


class DraftCheck(Reply):
    status: Literal["running", "finished"]
    runs: int = 0
    ended: int = 0
    questions: int = 0
    points: float = 0
    well_formed: bool = Field(True, description="Every key is known, there, and of its type.")
    problems: list[LessonProblem]
    answers: dict[str, str] = Field({}, description="By question: seat 1's value, if it is known.")


class Publishing(Request):
    replace: bool = Field(False, description="Keep its id, even if a lesson of yours has that.")


class NumbersRequest(Request):
    step: int = Field(ge=0, le=1000)
    experiment: Name | None = Field(None, description="In place of the step's own.")
    example: dict[str, Any] | None = Field(None, description="For a goal: settings to try.")
    row: Count | None = Field(None, description="Also what the model makes of this row.")


class Number(Measure):
    text: str
    value: float | list[float]
    reading: dict[str, Any] = Field(description="As a question's `value` names it.")


class NumberRow(Reply):
    name: str
    numbers: list[Number | None]


class NumberTable(Reply):
    title: str
    columns: list[str]
    rows: list[NumberRow]


class Numbers(Reply):
    status: Literal["running", "finished"]
    tables: list[NumberTable]


class RichRequest(Request):
    text: str = Field(max_length=20_000)


class Picture(Reply):
    name: str = Field(description="A text shows it with ![what it shows](name).")


class CorrectionRequest(Request):
    keep_points: bool = Field(False, description="Nobody loses what an answer has earned.")
    apply: str | None = Field(
        None, description="The `token` of a preview. If that no longer holds, the reply is 409."
    )


class ChangedMark(Reply):
    question: str
    prompt: Rich
    answer: str
    before: float | None
    after: float | None
    kept: bool = Field(description="It cannot be judged again, as when its run is deleted.")


class ChangedSeat(Reply):
    seat_id: str
    pseudonym: str
    points: list[float] = Field(description="Before and after, as is the grade.")
    grade: list[str | None]
    marks: list[ChangedMark]


class Correction(Reply):
    token: str
    applied: bool = False
    most_points: list[float] = Field(description="Before and after.")
    seats: list[ChangedSeat]
    updates_lesson: bool = Field(description="Your lesson is as it was given, and is mended too.")
