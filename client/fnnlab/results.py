"""Results as NumPy arrays."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.scaling import Scaling


@dataclass(frozen=True)
class EpochMetrics:
    """One epoch. Each part maps "loss" and the task's scores to numbers."""

    epoch: int
    train: dict[str, float]
    validation: dict[str, float] | None
    test: dict[str, float] | None

    @classmethod
    def from_reply(cls, reply: dict[str, Any], index: int) -> "EpochMetrics":
        def part(name: str) -> Any:
            return reply[name] and {score: series[index] for score, series in reply[name].items()}

        return cls(reply["epoch"][index], part("train"), part("validation"), part("test"))


@dataclass(frozen=True, eq=False)
class Layer:
    weights: Floats  # (units, inputs)
    bias: Floats
    activation: str


@dataclass(frozen=True, eq=False)
class Weights:
    epoch: int
    inputs: list[str]
    scaling: Scaling
    target_scaling: Scaling | None
    layers: list[Layer]
    equation: str | None  # of a plain linear regression, in original units

    @classmethod
    def from_reply(cls, reply: dict[str, Any], dtype: str) -> "Weights":
        scalings = [
            each and Scaling(np.array(each["offset"]), np.array(each["scale"]))
            for each in (reply["scaling"], reply["target_scaling"])
        ]
        layers = [
            Layer(
                np.array(each["weights"], dtype), np.array(each["bias"], dtype), each["activation"]
            )
            for each in reply["layers"]
        ]
        return cls(
            reply["epoch"], reply["inputs"], scalings[0], scalings[1], layers, reply["equation"]
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    """An entry for each row of the data."""

    classes: list[str]
    row: Integers
    part: NDArray[np.str_]
    inputs: NDArray[Any]
    target: NDArray[Any]
    outputs: Floats
    predicted: NDArray[Any]
    baseline: NDArray[Any]
    loss: Floats

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> "Predictions":
        arrays = {
            each.name: np.array(reply[each.name])
            for each in fields(cls)[1:]
            if each.name != "inputs"
        }
        has_text = any(isinstance(cell, str) for cells in reply["inputs"] for cell in cells[:1])
        inputs = np.array(reply["inputs"], object if has_text else float).T
        return cls(reply["classes"], inputs=inputs, **arrays)

    @classmethod
    def joined(cls, pages: "list[Predictions]") -> "Predictions":
        arrays = (
            np.concatenate([getattr(page, each.name) for page in pages]) for each in fields(cls)[1:]
        )
        return cls(pages[0].classes, *arrays)


@dataclass(frozen=True, eq=False)
class Predicted:
    classes: list[str]
    outputs: Floats  # (rows, classes)
    predicted: NDArray[Any]
    advice: list[str]  # gaps that were filled, and values far from all that it was trained on
