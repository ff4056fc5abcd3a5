"""A lesson file, as docs/lessons.md describes it. It is data: nothing in it is run as code."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from fnnlab_service.studies.settings import OF_KIND
from fnnlab_service.studies.texts import Text
from fnnlab_shared import lesson_text
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.base import Request, parse
from fnnlab_shared.specs.kinds import paths_in
from fnnlab_shared.specs.lessons import Kind, View
from fnnlab_shared.specs.study import common_base

Id = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,39}$")]
Symbol = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Number = Annotated[float, Field(ge=-1e15, le=1e15)]
OF_A_TARGET = [
    "features",
    "task",
    "loss",
    "architecture.output",
    "heatmaps.axes",
    "missing",
    "letter_case",
]
FOLLOWERS = {
    "loss": ["architecture.output"],
    "features": ["heatmaps.axes"],
    "target": OF_A_TARGET,
    "task": ["loss", "architecture.output"],
    "generator.formula": OF_A_TARGET,
    "model.kind": list(OF_KIND),
    "dataset": ["generator", "target", "split.by", "split.only_training", *OF_A_TARGET],
}


class Variable(Request):
    between: Annotated[list[Number], Field(min_length=2, max_length=2)] | None = None
    step: float = Field(1, ge=1e-6)
    one_of: Annotated[list[Number], Field(min_length=1)] | None = None
    without: list[Number] = Field([], max_length=200)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.between) == bool(self.one_of) or sorted(self.between or ()) != (
            self.between or []
        ):
            raise ValueError(_("Give either a lowest and a highest value, or a list of values."))
        if all(self.value(at) in self.without for at in range(self.count)):
            raise ValueError(_("What is left out leaves no value."))
        return self

    @property
    def count(self) -> int:
        if self.between:
            return int((self.between[1] - self.between[0]) / self.step + 1e-9) + 1
        return len(self.one_of or ())

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and the highest that can be drawn."""
        near = range(self.count if self.one_of else min(self.count, len(self.without) + 1))
        values = {self.value(at) for n in near for at in (n, self.count - 1 - n)} - {*self.without}
        return min(values), max(values)

    def value(self, position: int) -> float:
        if self.between:
            value = round(self.between[0] + position * self.step, 9)
        else:
            value = (self.one_of or [])[position]
        return int(value) if value % 1 == 0 else value


class ExperimentFile(Request):
    spec: dict[str, Any]
    vary: Annotated[
        dict[str, Annotated[list[Any], Field(min_length=2, max_length=2)]], Field(max_length=1)
    ] = {}
    free: list[str] = []
    locked: list[str] = []

    @property
    def base(self) -> dict[str, Any]:
        return common_base(self.spec, self.vary)

    @property
    def following(self) -> list[str]:
        """Settings that have to follow a free one."""
        return [path for free in self.free for path in FOLLOWERS.get(free, ())]

    @property
    def left_open(self) -> list[str]:
        """Those of them that the lesson does not set. Pupils begin with what it does set."""
        given = {*paths_in(self.spec), *self.spec, *["features"] * ("leave_out" in self.spec)}
        return [path for path in self.following if path not in given]


class Need(NamedTuple):
    """A run that a question is judged on."""

    experiment: str
    side: int = 0  # of a comparison
    goal: str | None = None  # the id of the question whose goal it is to reach


class Reading(Request):
    """Where a number comes from: the explorer, a trace, a bandit, the pupil's work, or the file."""

    softmax: dict[str, Any] | None = None
    trace: Id | None = None
    bandit: dict[str, Any] | None = None
    game: Literal[True] | None = None
    experiment: Id | None = None
    run: int = Field(0, ge=0, le=1)
    row: int | None = Field(None, ge=1)
    explain: dict[str, Any] | None = None
    read: str = ""
    constant: Number | str | list[Number | str] | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = self.softmax, self.trace, self.bandit, self.game, self.experiment
        places = sum(way is not None for way in ways)
        others = sum(getattr(self, way, None) is not None for way in ("constant", "formula"))
        if places + others != 1 or bool(places) != bool(self.read):
            raise ValueError(
                "Give softmax, trace, bandit, game or experiment with read; or constant; or formula"
            )
        return self


class Source(Reading):
    """A right value: one reading, or a formula of the variables and of several readings."""

    formula: str | None = None
    using: dict[Symbol, Reading] = Field({}, max_length=10)

    @property
    def readings(self) -> dict[str, Reading]:
        return {"": self} if self.formula is None else self.using


class Mistake(Request):
    times: Number | None = None
    equals: Number | None = None
    hint: Text

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.times is None) == (self.equals is None):
            raise ValueError(_("A mistake has either a factor (times) or a value (equals)."))
        return self


class Option(Request):
    text: Text
    right: bool = False
    hint: Text = ""


class Bound(Request):
    at_least: Number | None = None
    at_most: Number | None = None


class Goal(Request):
    experiment: Id
    reach: Annotated[dict[str, Bound], Field(min_length=1)]
    example: dict[str, Any] = Field(description="Settings that reach it, for the rehearsal.")


class Question(Request):
    id: Id
    kind: Kind
    prompt: Text
    points: float = Field(1, ge=0, le=1000)
    hint: Text = ""
    solution: Text = ""
    value: Source | None = None
    tolerance: float | None = Field(None, ge=0)
    percent: bool = False
    mistakes: list[Mistake] = []
    options: list[Option] = []
    multiple: bool | None = None
    goal: Goal | None = None

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        for kind, key in {"number": "value", "choice": "options", "goal": "goal"}.items():
            if getattr(self, key) and self.kind != kind:
                raise ValueError(f"Only a question of the kind {kind} has `{key}`")
            if not getattr(self, key) and self.kind == kind:
                raise ValueError(_("This question does not say yet what is right."))
        if self.options and not 0 < sum(each.right for each in self.options) < len(self.options):
            raise ValueError(_("A choice needs a right option and a wrong one."))
        return self

    @property
    def is_multiple(self) -> bool:
        several = sum(option.right for option in self.options) > 1
        return several if self.multiple is None else self.multiple

    @property
    def needs(self) -> list[Need]:
        if self.goal:
            return [Need(self.goal.experiment, goal=self.id)]
        readings = self.value.readings.values() if self.value else ()
        return [Need(each.experiment, each.run) for each in readings if each.experiment]


class Step(Request):
    title: Text
    text: Text = ""
    view: View | None = None
    experiment: Id | None = None
    start: dict[str, Any] = {}
    free: list[str] | None = None  # of a topic's settings
    questions: list[Question] = Field([], max_length=20)


class Lesson(Request):
    id: Id
    title: Text
    guide: Text = ""
    projector: Id | None = None
    variables: dict[Symbol, Variable] = {}
    experiments: dict[Id, ExperimentFile] = Field({}, max_length=20)
    traces: dict[Id, dict[str, Any]] = Field({}, max_length=20)
    steps: list[Step] = Field(min_length=1, max_length=30)

    @cached_property
    def questions(self) -> dict[str, tuple[int, Question]]:
        """By id, each with the position of its step."""
        return {q.id: (at, q) for at, step in enumerate(self.steps) for q in step.questions}

    @cached_property
    def datasets(self) -> list[str]:
        """Every table that it names, wherever it does."""
        places = lesson_text.table_places(self.model_dump())
        return list(dict.fromkeys(holder[key] for _place, holder, key in places))

    @property
    def game(self) -> Step | None:
        """The step whose `start` sets up the one game by hand that all such steps show."""
        return next((step for step in self.steps if step.view == "game"), None)

    @property
    def points(self) -> float:
        return sum(question.points for _, question in self.questions.values())

    def is_by_hand(self, question: Question) -> bool:
        return bool(
            question.goal and "initial_weights" in self.experiments[question.goal.experiment].free
        )


@lru_cache(maxsize=64)
def read_lesson(source: str) -> Lesson:
    return parse(Lesson, lesson_text.loads(source))
