"""Lessons, assignments, answers and marks: what the API takes and what it answers."""

from datetime import datetime
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Discriminator, Field, Tag

from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import Moment, Reply, Request
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.lms import ExternalId, Gradebook, Label
from fnnlab_shared.specs.run import LARGEST_INTEGER, LayerWeights, Name
from fnnlab_shared.specs.summary import Status

LONGEST_SOURCE = 150_000

Kind = Literal["number", "choice", "goal", "text"]
View = Literal["lab", "softmax", "hand", "steps", "topics", "game", "bandits", "collection"]
Version = Annotated[
    int | None,
    Field(
        ge=0, description="The answer's, as last seen. If there is a newer one, the reply is 409."
    ),
]
Whole = Annotated[int, Field(ge=-LARGEST_INTEGER, le=LARGEST_INTEGER)]
Attempts = Annotated[int, Field(ge=1, le=1000)]


class LessonSource(Request):
    source: str = Field(max_length=LONGEST_SOURCE, description="The text of a lesson file.")


class LessonProblem(Reply):
    field: str = Field(description="A dotted path, such as steps.0.questions.1.value.")
    detail: str
    choices: list[str] | None = None
    line: int | None = Field(None, description="If the lesson came as a file.")
    blocks: bool = Field(True, description="The lesson cannot be saved like this.")


class Threshold(Request):
    grade: str = Field(min_length=1, max_length=20)
    percent: float = Field(ge=0, le=100, description="The least share of the points that earns it.")


def _falling(scale: list[Threshold]) -> list[Threshold]:
    if scale[-1].percent or any(a.percent <= b.percent for a, b in pairwise(scale)):
        raise ValueError(_("Each grade must need less than the one before it, and the last 0%."))
    return scale


Scale = Annotated[list[Threshold], Field(min_length=2, max_length=30), AfterValidator(_falling)]


class GradeScale(Reply):
    id: str
    title: str
    scale: list[Threshold]


class GradeScales(Reply):
    items: list[GradeScale]


class AssignmentChanges(Request):
    """Only the keys that are sent change."""

    title: Label | None = Field(None, description="In place of the lesson's.")
    opens: Moment | None = None
    due: Moment | None = None
    attempts: Attempts | None = Field(3, description="For each question; null for no limit.")
    released: bool = Field(
        False, description="Seats see the solutions. It closes for good, but for an extension."
    )
    archived: bool = Field(False, description="No seat reaches it. The grades stay.")
    scale: (
        Annotated[
            Annotated[Literal["1-6", "0-15"], Tag("ready")] | Annotated[Scale, Tag("own")],
            Discriminator(lambda scale: "ready" if isinstance(scale, str) else "own"),
        ]
        | None
    ) = Field(None, description="From the best grade down; null for points alone.")


class Extension(Request):
    """Terms of their own for some seats. Only the keys that are sent change.

    Sent to all seats, they take nothing from one that has more.
    """

    seats: list[Annotated[str, Field(max_length=40)]] | None = Field(None, description="Or all.")
    due: Moment | None = Field(None, description="Open until then, and without the solutions.")
    extra_attempts: int = Field(0, ge=0, le=1000, description="For each question.")
    fresh_variant: bool = Field(
        False,
        description="Needed for a seat that has had the solutions. Its points stay. Questions "
        "whose solution changes start afresh, less any wrong answers; the others stay closed.",
    )


class AssignmentRequest(AssignmentChanges):
    model_config = ConfigDict(json_schema_extra={"examples": [{"lesson": "ce-vs-mse"}]})

    lesson: Name
    seed: Whole | None = Field(
        None, description="With the same seed, seats of the same number get the same variant."
    )
    external_id: ExternalId | None = Field(
        None, description="An LMS's own id. If an assignment of the class has it, that is used."
    )


class AnswerRequest(Request):
    """A number, vector or text as typed; a choice's position from 0, or a list of them; hand-set
    weights; or for a goal that a run must reach, that run's id or null for the best one."""

    answer: (
        Annotated[str, Field(max_length=5000)]
        | Whole
        | float
        | Annotated[list[Whole], Field(max_length=100)]
        | list[LayerWeights]
        | None
    ) = None
    runs: list[Annotated[str, Field(max_length=40)]] = Field(
        [], max_length=2, description="Those that a value was read from. Else the latest."
    )
    version: Version = None
    variant: int | None = Field(
        None, description="The sheet's. If it was redrawn, this is refused."
    )


class Position(Request):
    step: int = Field(ge=0, le=1000, description="Counted from 0.")


class MarkRequest(Request):
    points: Annotated[float, Field(ge=0)] | None = Field(description="Null undoes the mark.")
    comment: str = Field("", max_length=2000)
    version: Version = None


class RehearsalRequest(Request):
    redraw: bool = Field(False, description="Give seats with a problem a new variant first.")


class Rich(Reply):
    text: str = Field(description="Markdown, with formulas between $ signs.")
    html: str = Field(description="The same, sanitised, with MathML.")


class LessonInfo(Reply):
    id: str
    title: str
    built_in: bool
    steps: int
    questions: int
    points: float
    guide: Rich


class Experiment(Reply):
    spec: dict[str, Any] = Field(description="A run's request, or with `vary` a study's base.")
    vary: dict[str, list[Any]]
    free: list[str] = Field(description="Settings that the pupil may change.")
    locked: list[str] = Field(description="Settings that are shown. All others are hidden.")


class LessonStep(Reply):
    title: str
    text: Rich
    view: View | None
    experiment: Experiment | None
    start: dict[str, Any] = Field(description="How the view is set at first.")
    free: list[str] | None = Field(None, description="Of a topic's settings. Null for all.")
    runs: list[str] = Field([], description="The seat's latest of this experiment.")


class QuestionState(Reply):
    id: str
    step: int
    kind: Kind
    prompt: Rich
    options: list[Rich]
    multiple: bool = Field(False, description="Several options can be ticked.")
    rule: str = Field("", description="How it is marked, in words.")
    by_hand: bool = Field(description="The answer is a network's weights.")
    most_points: float
    answer: Any = Field(description="As it was last saved.")
    checked: Any = Field(description="As it was last checked.")
    earlier: list[Any] = Field([], description="The last few that were checked before that.")
    given: str = Field("", description="What was checked, or else saved, in words.")
    version: int = Field(0, description="It rises with every new draft, check or mark.")
    open: bool = Field(False, description="The seat can still change it.")
    checked_at_closing: bool = False
    attempts: int
    most_attempts: int | None
    correct: bool | None
    points: float | None = Field(description="Null until it is checked or marked.")
    marked: bool = Field(description="The points are the teacher's.")
    comment: str
    hint: Rich | None
    solution: Rich | None = Field(description="For a seat, only once it is released.")


class Assignment(Reply):
    id: str
    class_id: str
    external_id: str | None
    lesson: str
    title: str
    opens: datetime | None
    due: datetime | None
    attempts: int | None
    released: bool
    was_released: bool = False
    archived: bool = False
    retired: bool = Field(False, description="Archived for a new year: its activity starts afresh.")
    state: Literal["upcoming", "open", "closed"]
    most_points: float
    scale: list[Threshold] | None = None
    corrections: int = Field(0, description="How often its lesson has been corrected.")
    has_projector: bool
    created: datetime


class OwnTerms(Reply):
    due: datetime | None
    extra_attempts: int


class Sheet(Assignment):
    """An assignment as one seat has it. A seat gets no steps or questions before it opens.

    `due`, `state` and `released` are the seat's own.
    """

    seat_id: str | None
    paused: bool = Field(False, description="The class's runs wait.")
    started: bool = False
    extension: OwnTerms | None = None
    variant: int = Field(description="How often it has been redrawn.")
    step: int
    points: float
    grade: str | None = Field(None, description="A seat gets it once the assignment has closed.")
    steps: list[LessonStep]
    questions: list[QuestionState]


class BoardSeat(Reply):
    id: str
    pseudonym: str
    external_id: str | None
    joined: bool
    step: int | None
    started: bool = Field(False, description="It has an answer or a mark.")
    left: bool = False
    extension: OwnTerms | None = None
    points: float
    grade: str | None = None
    stuck: bool = Field(description="Twice wrong, or out of attempts, on its present step.")
    latest_run: Status | None
    answers: list[Literal["none", "draft", "wrong", "right", "to mark", "marked"]]


class WrongAnswer(Reply):
    answer: str = Field(description="A typical mistake, the option chosen, or what was typed.")
    count: int


class BoardQuestion(Reply):
    id: str
    step: int
    prompt: Rich = Field(description="With … for the numbers that differ between seats.")
    right: int
    wrong: list[WrongAnswer] = Field(description="The most common first.")


class Board(Reply):
    assignment: Assignment
    steps: list[str]
    questions: list[BoardQuestion]
    seats: list[BoardSeat]
    mean: float | None = Field(None, description="Of the points of the seats that have started.")
    gradebook: Gradebook | None = Field(description="If an LTI link leads to this assignment.")


class Gallery(Reply):
    """Each seat's runs of the lesson's main experiment, with nothing that names a seat."""

    labels: list[str]
    classes: list[str]
    runs: list[list[str]]
    wins: list[int] = Field(description="For each label, how often its run led.")
    findings: Findings | None = Field(
        None, description="With a game: the class against algorithms."
    )


class RehearsalProblem(Reply):
    seat_id: str
    pseudonym: str
    question: str
    prompt: Rich
    cause: str
    can_redraw: bool = Field(description="False once the seat has had an answer checked or marked.")


class Rehearsal(Reply):
    status: Literal["none", "running", "finished"]
    runs: int
    ended: int
    outdated: bool = Field(False, description="Made by an earlier version. Rehearse again.")
    problems: list[RehearsalProblem]
