"""How a perceptron, the nearest neighbours or a tree come to their answers."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from fnnlab_shared.specs.base import Reply
from fnnlab_shared.specs.findings import Findings, Mark

Place = Annotated[float, Field(ge=-1e30, le=1e30)]


class Focus(BaseModel):
    """What is to be explained: a row, a place on the map, or a node. By default, the first."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    row: int | None = Field(None, ge=1, le=10**15, description="Counted from 1 over the source.")
    x: Place | None = Field(None, description="A place on the map, in original units.")
    y: Place | None = None
    node: int | None = Field(None, ge=0, description="Of a tree. 0 is its root.")


class TreeNode(Reply):
    node: int
    parent: int | None
    depth: int
    place: float = Field(description="Across, where the leaves lie at 0, 1, 2 and so on.")
    answer: str = Field(description="To the parent's question.")
    question: str = Field(description="Empty for a leaf.")
    counts: list[int] = Field(description="Its training rows of each class.")
    predicted: int = Field(description="A position in `classes`.")
    on_path: bool = Field(description="From the root to the node that is explained.")
    has_more: bool = Field(description="Not all its children are listed. Ask for this node.")


class Explanation(Findings):
    epoch: int
    classes: list[str]
    hint: str = Field(description="What can be tapped.")
    overlay: list[Mark] = Field(description="To be drawn on the heatmap.")
    tree: list[TreeNode] = Field([], description="Each node comes before its children.")
    values: dict[str, Any] = Field(description="The numbers behind the words, unrounded.")
