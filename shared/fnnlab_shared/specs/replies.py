"""What the API says about runs and their results."""

from datetime import datetime
from typing import Generic, Literal, TypeVar

from pydantic import Field

from fnnlab_shared.specs.base import Reply
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.summary import UNFINISHED, Status, Summary

Item = TypeVar("Item")


class Page(Reply, Generic[Item]):
    items: list[Item]
    total: int
    next: int | None = Field(description="Pass this as `cursor` for the next page.")


class Problem(Reply):
    """An error, as in RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    field: str | None = None
    choices: list[str] | None = None
    request_id: str | None = None


class RunData(Reply):
    title: str
    credit: str
    uploaded: bool
    image: list[int] | None = Field(description="Height and width, if the features are pixels.")
    classes: list[str] = Field(description="Empty for regression.")
    rows: dict[str, int] = Field(description="How many rows each part has.")
    dropped_rows: int = Field(description="Rows lost to a gap in the target, or in a feature.")


class RunState(Reply):
    id: str
    status: Status
    epoch: int = Field(description="The latest epoch stored.")
    place: int | None = Field(None, description="While queued: 1 is next to get a worker.")
    paused: bool = Field(False, description="It is waiting because its class is paused.")
    spec: RunSpec
    data: RunData
    summary: Summary | None
    error: str | None = Field(description="Why it diverged or failed, and what to change.")
    owner: str
    study: str | None
    created: datetime

    @property
    def ended(self) -> bool:
        return self.status not in UNFINISHED


class ClassifierSeries(Reply):
    loss: list[float]
    cce: list[float] = Field(description="For a sigmoid output, this is the BCE.")
    mse: list[float]
    accuracy: list[float]


class RegressionSeries(Reply):
    loss: list[float]
    mse: list[float] = Field(description="On the scaled target.")
    rmse: list[float] = Field(description="In original units.")
    mae: list[float] = Field(description="In original units.")
    r2: list[float]


PartSeries = ClassifierSeries | RegressionSeries


class MetricsReply(Reply):
    status: Status = Field(description="Once it is neither queued nor running, nothing follows.")
    epoch: list[int]
    train: PartSeries
    validation: PartSeries | None
    test: PartSeries | None
    penalty: list[float]
    dead_share: list[float] = Field(description="Hidden units that no gradient reaches.")
    gradient_norms: list[list[float]] = Field(description="[layer][epoch], without the penalty.")


class FrameList(Reply):
    epochs: list[int]


class HeatmapReply(Reply):
    epoch: int
    axes: list[str] = Field(description="The features that x and y stand for.")
    fixed: dict[str, str | float] = Field(description="The other features, at training medians.")
    x: list[float] = Field(description="In original units.")
    y: list[float]
    classes: list[str]
    probabilities: list[list[list[float]]] = Field(description="[class][y][x], within 0.004.")
    argmax: list[list[int]] = Field(description="[y][x], taken before any rounding.")
    values: list[list[float]] = Field(description="[y][x], for regression, in original units.")


class Replaying(Reply):
    """A worker is training the run again to draw this frame. Ask again."""

    epoch: int
    status: Status


class ScalingReply(Reply):
    offset: list[float]
    scale: list[float]


class LayerReply(Reply):
    weights: list[list[float]] = Field(description="[unit][input]")
    bias: list[float]
    activation: str


class WeightsReply(Reply):
    epoch: int
    inputs: list[str] = Field(description="Numbers and one-hot columns, then derived features.")
    scaling: ScalingReply = Field(
        description="An input that is not derived is (x − offset) / scale."
    )
    target_scaling: ScalingReply | None = Field(description="A value is output · scale + offset.")
    equation: str | None = Field(description="Of a plain linear regression, in original units.")
    layers: list[LayerReply]


class ModelColumn(Reply):
    feature: str
    equals: str | None = Field(description="If set, the column is 1 for this value and else 0.")


class ModelFile(WeightsReply):
    """The inputs are the scaled `columns`, then their `products`, then sin(π x) of `sines`."""

    features: list[str]
    target: str
    classes: list[str]
    fill: list[float | str] | None = Field(description="What each feature's gaps become.")
    columns: list[ModelColumn]
    products: list[list[int]] = Field(description="Positions in `columns`, to be multiplied.")
    sines: list[int]


class Prediction(Reply):
    row: int = Field(description="Counted from 1 over the data rows of the source.")
    part: Literal["train", "validation", "test", "unused"]
    inputs: list[float | str]
    target: str | float
    logits: list[float]
    outputs: list[float] = Field(description="Probabilities, the one value, or the rebuilt inputs.")
    predicted: str | float | None = Field(description="Null for an autoencoder.")
    baseline: str | None = Field(description="The class with the nearest mean.")
    loss: float


class Predictions(Reply):
    epoch: int
    classes: list[str]
    total: int
    rows: list[Prediction]


class PredictionColumns(Reply):
    """What a `Prediction` holds, as a list over the rows."""

    epoch: int
    classes: list[str]
    total: int
    row: list[int]
    part: list[str]
    inputs: list[list[float | str]] = Field(description="[feature][row]")
    target: list[str | float]
    logits: list[list[float]]
    outputs: list[list[float]]
    predicted: list[str | float | None]
    baseline: list[str | None]
    loss: list[float]


class Predicted(Reply):
    target: str
    classes: list[str]
    logits: list[list[float]]
    outputs: list[list[float]]
    predicted: list[str | float | None]
    advice: list[str] = Field([], description="Gaps that were filled, and values never seen.")
    findings: Findings | None = Field(None, description="If `explain` was asked for.")


class FeatureImportance(Reply):
    feature: str
    drop: float = Field(description="The accuracy or R² lost when this column is shuffled.")


class Importance(Reply):
    target: str
    epoch: int
    part: Literal["train", "validation", "test"] = Field(description="Whose rows were scored.")
    rows: int = Field(description="How many of them.")
    score: float = Field(description="Their accuracy or R² with nothing shuffled.")
    items: list[FeatureImportance] = Field(description="Largest first.")


class PointsReply(Reply):
    """The data on the axes of the heatmaps: every row used, or 2,000 from a larger table."""

    row: list[int]
    x: list[float]
    y: list[float]
    target: list[float] = Field(description="Positions in the run's classes, or the values.")
    held_out: list[bool]
    categories: list[list[str] | None] = Field(description="For each axis, what 0, 1, … mean.")
    fixed: dict[str, str | float] = Field(description="Where the other features stay.")
    note: str = Field("", description="That, as a sentence.")


class UnitMaps(Reply):
    epoch: int
    x: list[float]
    y: list[float]
    layers: list[list[list[list[float]]]] = Field(description="[hidden layer][unit][y][x]")
