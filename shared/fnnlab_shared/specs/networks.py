"""Looking at a network without training it: its data, its regions, and a single step."""

from pydantic import ConfigDict, Field

from fnnlab_shared.specs.base import Reply, Request
from fnnlab_shared.specs.replies import PointsReply, RunData, WeightsReply
from fnnlab_shared.specs.run import Count, LayerWeights, RunRequest, RunSpec


class Plane(Reply):
    x: list[float]
    y: list[float]


class Preview(Reply):
    spec: RunSpec
    data: RunData
    points: PointsReply
    scaled: Plane = Field(description="The same points, as the network sees them.")
    notes: list[str] = Field([], description="What becomes of the gaps.")


class Evaluation(Reply):
    weights: WeightsReply
    loss: float = Field(description="On the training part, as is the accuracy.")
    accuracy: float | None
    grid: Plane = Field(description="The heatmap's cells, in original units.")
    scaled_grid: Plane = Field(description="The same cells, as the network sees them.")
    argmax: list[list[int]] = Field(description="[y][x]")
    values: list[list[float]] = Field(description="[y][x], for regression.")


class TraceRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"network": {"dataset": "xor", "architecture": {"hidden": [2]}}, "row": 1}]
        }
    )

    network: RunRequest = Field(description="With its `initial_weights`, or those of its seed.")
    row: Count = Field(1, description="Counted from 1 over the data rows of the source.")


class TracedLayer(Reply):
    activation: str
    inputs: list[float]
    before: LayerWeights
    z: list[float] = Field(description="The pre-activations W · inputs + b.")
    a: list[float]
    slope: list[float] | None = Field(description="f′(z); null for the output layer.")
    signal: list[float] = Field(description="The error signal ∂loss/∂z.")
    gradient: list[list[float]] = Field(description="[unit][input], then the bias; with L2.")
    after: list[list[float]] = Field(description="[unit][input], then the bias.")


class Trace(Reply):
    spec: RunSpec
    row: int
    next_row: int = Field(description="The next that is complete. After the last, the first.")
    input_names: list[str]
    classes: list[str]
    target: list[float] = Field(description="y, as the network is to give it.")
    layers: list[TracedLayer]
    loss: float
    loss_after: float = Field(description="On the same row, with the updated weights.")
