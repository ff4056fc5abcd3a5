"""PCA and kernel PCA: what the API takes and what it answers."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from fnnlab_shared.specs.base import Reply, Request
from fnnlab_shared.specs.replies import RunData
from fnnlab_shared.specs.run import Count, Generator, Name, Normalize
from fnnlab_shared.specs.summary import Status

# Kernel PCA carries so many more along: the more, the fewer rounds the wanted ones need.
SPARE_VECTORS = 60


class ProjectionRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"dataset": "iris"}]})

    dataset: Name
    generator: Generator | None = None
    features: Annotated[list[Name], Field(min_length=1)] | None = None
    target: Name | None = Field(None, description="A column that colours the picture, and no more.")
    method: Literal["pca", "kernel_pca"] = "pca"
    components: Annotated[int, Field(ge=1, le=100)] = 2
    normalize: Normalize | None = Field(None, description="`standard`, or for pictures `none`.")
    rows: Count | None = Field(None, description="Use a random sample. Kernel PCA takes 2,000.")
    kernel: Literal["linear", "polynomial", "rbf"] = "rbf"
    gamma: Annotated[float, Field(gt=0, le=1e12)] | None = Field(
        None, description="1 / the inputs' total variance."
    )
    degree: int = Field(3, ge=1, le=20)
    coef0: float = Field(1.0, ge=0, le=1e12)


class ProjectionSpec(ProjectionRequest):
    model_config = ConfigDict(json_schema_extra=None)

    features: list[Name]
    target: Name
    normalize: Normalize
    rows: int
    gamma: float


class ProjectionState(Reply):
    """The results are there once it has finished, and only when one projection is asked for."""

    id: str
    status: Status
    spec: ProjectionSpec
    data: RunData
    error: str | None
    owner: str
    created: datetime
    inputs: list[str] | None = Field(None, description="Numbers and one-hot columns.")
    eigenvalues: list[float] | None = Field(
        None,
        description="Of the covariance matrix (divided by n), or of the centred kernel matrix.",
    )
    explained: list[float] | None = Field(None, description="Each one's share of all variance.")
    components: list[list[float]] | None = Field(
        None, description="Unit eigenvectors: [component][input], or for a kernel [component][row]."
    )
    row: list[int] | None = Field(None, description="Counted from 1 over the source's data rows.")
    scores: list[list[float]] | None = Field(None, description="[row][component]")
    reconstruction_error: float | None = Field(
        None, description="For PCA: a row's mean squared distance from its reconstruction, scaled."
    )


class Projected(Reply):
    scores: list[list[float]]
    reconstruction: list[list[float]] | None = Field(description="For PCA, in original units.")


class Codes(Reply):
    """An autoencoder's bottleneck, for every row or 2,000 of them, and PCA on the same budget."""

    epoch: int
    row: list[int]
    codes: list[list[float]] = Field(description="[row][unit]")
    mse: float = Field(description="On the training rows among these.")
    pca_mse: float = Field(description="With as many components, fitted to the same rows.")
    angles: list[float] = Field(
        description="In degrees, between PCA's subspace and that in which the outputs vary most."
    )
