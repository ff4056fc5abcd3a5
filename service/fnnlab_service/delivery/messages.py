"""The messages that a webhook is sent."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from fnnlab_shared.specs.base import Reply
from fnnlab_shared.specs.lms import Grade
from fnnlab_shared.specs.summary import Status, Summary


class Whose(Reply):
    """All null for a key's own work."""

    class_id: str | None
    seat_id: str | None
    external_id: str | None


class EndedRun(Whose):
    run_id: str
    status: Status
    epoch: int
    summary: Summary | None
    error: str | None


class EndedStudy(Whose):
    study_id: str
    status: Status
    runs: list[str]
    final: str | None


class ChangedGrade(Grade):
    class_id: str
    version: int = Field(description="It only rises.")


class RunEnded(Reply):
    """A run has ended that is no member of a study."""

    type: Literal["run.ended"] = "run.ended"
    timestamp: datetime
    data: EndedRun


class StudyEnded(Reply):
    """All runs of a study have ended."""

    type: Literal["study.ended"] = "study.ended"
    timestamp: datetime
    data: EndedStudy


class GradeChanged(Reply):
    """A seat's points or feedback have changed."""

    type: Literal["grade.changed"] = "grade.changed"
    timestamp: datetime
    data: ChangedGrade


MESSAGES = (RunEnded, StudyEnded, GradeChanged)
