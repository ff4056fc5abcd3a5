"""Results as NumPy arrays, and what their rows are in a table."""

import io
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fnnlab.tables import label_values
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.scaling import Scaling
from fnnlab_shared.plots.palette import paint
from fnnlab_shared.results import heatmaps, metrics, points
from fnnlab_shared.specs import captions, projections, study
from fnnlab_shared.tabular import Tabular, html_image, html_text
from fnnlab_shared.wording import word


@dataclass(frozen=True)
class EpochMetrics(Tabular):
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
class Layer(Tabular):
    weights: Floats  # (units, inputs)
    bias: Floats
    activation: str


@dataclass(frozen=True, eq=False)
class Weights(Tabular):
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

    def _rows(self) -> list[dict[str, Any]]:
        """One for each weight and bias. Layers and units count from 1."""
        rows, inputs = [], self.inputs
        for number, layer in enumerate(self.layers, 1):
            for (unit, at), weight in np.ndenumerate(np.column_stack([layer.weights, layer.bias])):
                source = inputs[at] if at < len(inputs) else "bias"
                rows.append({"layer": number, "unit": unit + 1, "input": source, "weight": weight})
            inputs = [f"unit {n + 1}" for n in range(len(layer.bias))]
        return rows


@dataclass(frozen=True, eq=False)
class Predictions(Tabular):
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
    features: list[str]  # the names of the inputs

    @classmethod
    def from_reply(cls, reply: dict[str, Any], features: list[str]) -> "Predictions":
        arrays = {
            each.name: np.array(reply[each.name])
            for each in fields(cls)[1:-1]
            if each.name != "inputs"
        }
        has_text = any(isinstance(cell, str) for cells in reply["inputs"] for cell in cells[:1])
        inputs = np.array(reply["inputs"], object if has_text else float).T
        return cls(reply["classes"], inputs=inputs, features=features, **arrays)

    @classmethod
    def joined(cls, pages: "list[Predictions]") -> "Predictions":
        names = [each.name for each in fields(cls)[1:-1]]
        arrays: Any = {name: np.concatenate([vars(p)[name] for p in pages]) for name in names}
        return replace(pages[0], **arrays)

    def _rows(self) -> dict[str, Any]:
        place = {"row": self.row, "part": self.part}
        own = {"target": _typed(self.target, self.classes), **_answers(self), "loss": self.loss}
        inputs = zip(self.features, self.inputs.T.tolist(), strict=False)
        return place | {f"inputs.{n}" if n in place | own else n: each for n, each in inputs} | own


@dataclass(frozen=True, eq=False)
class Predicted(Tabular):
    classes: list[str]
    outputs: Floats  # (rows, classes)
    predicted: NDArray[Any]
    advice: list[str]  # gaps that were filled, and values far from all that it was trained on
    index: Any = None  # of the DataFrame that was asked about

    def _rows(self) -> dict[str, Any]:
        return _answers(self)

    def _index(self) -> Any:
        return self.index


def _answers(found: Predictions | Predicted) -> dict[str, Any]:
    outputs: Any = found.outputs.T if found.outputs.size else []
    if len(outputs) > 1 and not found.classes:  # an autoencoder's
        return {f"output {n}": each for n, each in enumerate(outputs, 1)}
    shares = {f"p({name})": each for name, each in zip(found.classes, outputs, strict=False)}
    return {"predicted": _typed(found.predicted, found.classes), **shares}


def _typed(answers: NDArray[Any], classes: list[str]) -> Any:
    values = label_values(classes)
    return [values.get(each, each) for each in answers.tolist()] if classes else answers


class Metrics(metrics.Metrics, Tabular):
    def _rows(self) -> dict[str, Any]:
        return vars(self) | {"gradient_norms": dict(enumerate(self.gradient_norms, 1))}


class Points(points.Points, Tabular):
    def _rows(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("row", "x", "y", "target", "held_out")}


class Heatmap(heatmaps.Heatmap, Tabular):
    def _rows(self) -> dict[str, Any]:
        """One for each cell."""
        x, y = (each.ravel() for each in np.meshgrid(self.x, self.y))
        if not self.classes:
            return {"x": x, "y": y, "predicted": self.values.ravel()}
        shares = self.probabilities.reshape(len(self.classes), -1).T
        names = np.array(self.classes)[self.argmax.ravel()]
        return {"x": x, "y": y, **_answers(Predicted(self.classes, shares, names, []))}

    def _repr_html_(self) -> str:
        from PIL import Image

        picture = Image.fromarray(paint(self, "probability")[::-1]).resize((320, 320))
        picture.save(file := io.BytesIO(), "PNG")
        return html_image(file.getvalue(), _("Heatmap")) + super()._repr_html_()


class Confusion(captions.Confusion):
    epoch: int
    classes: list[str]

    def _rows(self) -> dict[str, Any]:
        """The true class is down, and the predicted one across."""
        return dict(zip(self.classes, zip(*self.confusion, strict=True), strict=True))

    def _index(self) -> Any:
        return self.classes

    def _repr_html_(self) -> str:
        heading = _(
            "Confusion matrix of the {part} rows: true down, predicted across", part=word(self.part)
        )
        return html_text(heading) + super()._repr_html_()


class Codes(projections.Codes):
    def _rows(self) -> dict[str, Any]:
        return {"row": self.row, "codes": dict(enumerate(zip(*self.codes, strict=True), 1))}


class Curves(study.Curves):
    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"setting": curve.setting, "epoch": epoch}
            | {
                f"{part}.{name}": values[at]
                for part in PARTS
                for name, values in getattr(curve, part) or ()
                if values
            }
            for curve in self.settings
            for at, epoch in enumerate(curve.epoch)
        ]


class Coefficients(study.Coefficients):
    def _rows(self) -> dict[str, Any]:
        weights = dict(zip(self.inputs, zip(*self.weights, strict=True), strict=False))
        return {"setting": self.settings, "weights": weights, "bias": self.bias}
