"""The kernel check: what it takes and what it answers."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from fnnlab_shared.specs.base import Reply, Request
from fnnlab_shared.specs.findings import Findings

Number = Annotated[float, Field(ge=-1e12, le=1e12)]
Matrix = Annotated[
    list[Annotated[list[Number], Field(min_length=1, max_length=100)]],
    Field(min_length=1, max_length=100),
]
Typed = Annotated[str, Field(max_length=130_000)]  # `csv` reads no longer cell
KNOWN = ("linear", "polynomial", "rbf", "sigmoid", "constant")
OF_ONE = ("scale", "power", "exp", "compose")
MOST_PARTS = 40


class Kernel(Request):
    """A known kernel, or one that is built of others."""

    kind: Literal[
        "linear", "polynomial", "rbf", "sigmoid", "constant",
        "sum", "product", "difference", "scale", "power", "exp", "compose",
    ]  # fmt: skip
    of: list["Kernel"] = Field([], max_length=10)
    factor: Number = Field(1, description="For `scale` and `constant`.")
    gamma: Number = 1
    degree: int = Field(2, ge=1, le=20, description="For `polynomial` and `power`.")
    coef0: Number = 1
    function: Literal["square", "abs", "sin", "tanh", "norm"] = Field(
        "square", description="For `compose`: the f in k(f(x), f(x′))."
    )

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        least = 0 if self.kind in KNOWN else 1 if self.kind in OF_ONE else 2
        if len(self.of) < least or (len(self.of) > least and self.kind not in ("sum", "product")):
            raise ValueError(f"`{self.kind}` takes {least} kernel(s) in `of`")
        if self.size > MOST_PARTS:
            raise ValueError(f"A kernel can have {MOST_PARTS} parts")
        return self

    @property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.of)


class KernelRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"gram": [[1, 2], [2, 1]]}]})

    kernel: Kernel | None = None
    gram: Matrix | Typed | None = Field(None, description="In place of a kernel: rows, or text.")
    points: Matrix | None = Field(None, description="To try the kernel on, in place of ours.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.kernel is None) == (self.gram is None) or (self.kernel is None and self.points):
            raise ValueError("Give either `kernel`, or `gram` alone")
        if isinstance(self.gram, list) and set(map(len, self.gram)) != {len(self.gram)}:
            raise ValueError("A Gram matrix has as many columns as rows")
        if self.points and len(set(map(len, self.points))) > 1:
            raise ValueError("All points need the same number of coordinates")
        return self


class Counterexample(Reply):
    rows: list[int] | None = Field(description="Of a typed matrix, counted from 1.")
    points: list[list[float]] | None
    gram: list[list[float]]
    vector: list[float] | None = Field(description="A c with cᵀ K c < 0. Null: K is not symmetric.")
    value: float | None = Field(description="cᵀ K c")


class KernelCheck(Reply):
    verdict: Literal["valid", "invalid", "unknown"]
    formula: str | None
    points: list[list[float]] | None
    gram: list[list[float]]
    symmetric: bool
    eigenvalues: list[float] = Field(description="Of the symmetric part, the largest first.")
    rules: list[str] = Field(description="If it is valid: why, from the inside out.")
    counterexample: Counterexample | None
    findings: Findings | None = None
