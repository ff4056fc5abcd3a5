"""One seat's part in an assignment, as it is stored."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from fnnlab_shared.store.connection import Fields

Value = float | list[float]


class Check(BaseModel):
    """All that an automatic mark rests on, so that it stands when the run is gone."""

    answer: Any
    share: float  # of the question's points
    gist: str = ""  # the same for two answers that mean the same
    expected: Value | None = None
    slack: float = 0
    runs: list[str] = Field(default_factory=list)  # those that `expected` was read from
    typical: str | None = None  # a stored message, for a mistake that we know
    lesson_hint: int | None = None  # the position of one of the question's mistakes or options
    missed: list[tuple[str, Value | None]] | None = None
    # Of a run that was judged: the settings that the pupil could change, and what the goal asks.
    # Plain defaults would be deep-copied, thousands of times for one board.
    settings: dict[str, Any] = Field(default_factory=dict)
    results: dict[str, Value | None] = Field(default_factory=dict)
    at_closing: bool = False

    @property
    def correct(self) -> bool:
        return self.share == 1


class Mark(BaseModel):
    points: float
    comment: str
    share: float | None = None  # as given, once a correction has changed the question's points


class Answer(BaseModel):
    draft: Any = None
    runs: list[str] = Field(default_factory=list)  # those on screen when it was given
    version: int = 0  # rises with every new draft, check or mark
    unchecked: bool = False  # closing has yet to look at the draft
    tried: list[str] = Field(default_factory=list)  # the gist of each attempt
    check: Check | None = None  # the latest
    earlier: list[Check] = Field(default_factory=list)  # for a correction to judge again
    best_share: float = 0
    mark: Mark | None = None
    draw: int | None = None  # set if the question stays with an earlier variant, and so is closed

    @property
    def graded(self) -> bool:
        return bool(self.check or self.mark)


class Standing(BaseModel):
    draw: int = 0  # how often the variant has been replaced
    unread: bool = False  # the seat has not looked at it since
    step: int | None = None
    launched: bool = False
    barred: bool = False  # it is for another group, or was released before the seat joined by code
    has_solutions: bool = False  # of the present variant
    due: datetime | None = None
    extra_attempts: int = 0
    comment_sent: str | None = None  # with the latest score that the LMS took


class Answers:
    """Change it freely. `Assignments.save` writes what differs from `stored`."""

    def __init__(self, stored: Fields) -> None:
        self.stored = stored
        self.standing = Standing.model_validate_json(stored.get("standing", "{}"))
        self.questions = {
            name.removeprefix("question "): Answer.model_validate_json(text)
            for name, text in stored.items()
            if name.startswith("question ")
        }

    def __getitem__(self, question: str) -> Answer:
        if question not in self.questions:
            self.questions[question] = Answer()
        return self.questions[question]

    @property
    def graded(self) -> bool:
        return any(answer.graded for answer in self.questions.values())

    @property
    def started(self) -> bool:
        return self.graded or any(each.draft not in (None, "") for each in self.questions.values())

    def changes(self) -> Fields:
        parts: dict[str, BaseModel] = {f"question {q}": each for q, each in self.questions.items()}
        parts["standing"] = self.standing
        texts = {name: part.model_dump_json(exclude_defaults=True) for name, part in parts.items()}
        return {name: text for name, text in texts.items() if text != self.stored.get(name, "{}")}
