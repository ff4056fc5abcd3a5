"""The softmax explorer's question and answer."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from fnnlab_shared.specs.base import Reply, Request


class SoftmaxRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"logits": [0, 0, 1], "target": 2}]})

    logits: list[Annotated[float, Field(ge=-1e6, le=1e6)]] = Field(min_length=2, max_length=100)
    target: Annotated[int, Field(ge=0)] | None = Field(
        None, description="The true class, counted from 0. Without it, that of the largest logit."
    )
    range: Annotated[float, Field(gt=0, le=1e6)] | None = Field(
        None, description="Also move the true class's logit from −range to +range."
    )


class Step(Reply):
    name: str
    formula: str
    values: list[float] = Field(description="One for each class, or a single one for a sum.")


class LossSteps(Reply):
    loss: float
    gradient: list[float] = Field(description="With respect to the logits.")
    gradient_norm: float
    steps: list[Step]


class Sweep(Reply):
    """The gradients are with respect to the true class's logit."""

    logit: list[float]
    probability: list[float]
    cce: list[float]
    mse: list[float]
    cce_gradient: list[float]
    mse_gradient: list[float]


class LogisticCurve(Reply):
    """With two classes, softmax is the logistic function of the difference of the logits."""

    difference: float = Field(description="The true class's logit less the other.")
    probability: float
    z: list[float]
    sigma: list[float]


class SoftmaxReply(Reply):
    target: int
    probabilities: list[float]
    steps: list[Step] = Field(description="From the logits to the probabilities.")
    cce: LossSteps
    mse: LossSteps
    sweep: Sweep | None = None
    logistic: LogisticCurve | None = None

    def _rows(self) -> dict[str, Any]:
        gradients = {"cce.gradient": self.cce.gradient, "mse.gradient": self.mse.gradient}
        return {"logits": self.steps[0].values, "probabilities": self.probabilities, **gradients}
