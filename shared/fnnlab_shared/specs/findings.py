"""What a study, projection or check has shown, as text and as pictures that any client can draw."""

from typing import Annotated, Any, Literal

from pydantic import Field

from fnnlab_shared.specs.base import Reply, Request


class Axis(Reply):
    label: str
    span: list[float] = Field(description="Whatever lies outside is cut off.")
    log: bool = False
    ticks: dict[int, str] | None = Field(None, description="Labels for whole positions.")


class Mark(Reply):
    kind: Literal["line", "dashes", "faint line", "points", "cloud", "bars", "star"]
    label: str = Field("", description="For the legend.")
    colour: int | None = Field(None, description="As for a class. Null is the colour of text.")
    x: list[float]
    y: list[float]
    low: list[float] | None = Field(None, description="With `high`: a band, or error bars.")
    high: list[float] | None = None


class Panel(Reply):
    title: str
    x: Axis
    y: Axis
    marks: list[Mark]


class Strip(Reply):
    label: str
    pictures: list[list[list[float]]] = Field(description="[picture][y][x], 0 white to 1 black.")
    signed: bool = Field(False, description="Instead: −1 blue, 0 white, 1 orange.")
    captions: list[str] = Field([], description="None, or one for each picture.")


class Findings(Reply):
    headline: str
    notes: list[str] = []
    table: list[list[str]] = Field([], description="The first row is the header.")
    panels: list[Panel] = []
    strips: list[Strip] = []


class Trial(Findings):
    rows: int = Field(description="How many pictures were tried.")
    accuracy: float
    test_accuracy: float | None = Field(description="On those in the dataset's usual test part.")


class Pending(Reply):
    """The work has not ended. Ask again."""

    status: str


class Topic(Reply):
    id: str
    title: str
    description: str
    route: Literal["studies", "projections", "runs", "kernel-check"]
    request: dict[str, Any] = Field(description="To be posted to `route`.")
    settings: list[str] = Field(description="Paths in the request that are worth changing.")
    locked: list[str] = Field([], description="Paths that are worth seeing, but have to stay.")
    filled_in: dict[str, Any] = Field({}, description="Of a changed projection: its whole spec.")


class TopicChanges(Request):
    changes: dict[Annotated[str, Field(max_length=100)], Any] = Field(
        {}, max_length=50, description='By path, such as {"base.dataset": "plane"}.'
    )
