"""Calculations, step by step."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from fnnlab.cli.output import table
from fnnlab_shared.specs.networks import Trace
from fnnlab_shared.specs.softmax import SoftmaxReply


def softmax(reply: SoftmaxReply, target: int) -> Table:
    rows: list[list[Text | str]] = []
    sections = {"Cross entropy": reply.cce, "Squared error": reply.mse}
    for title, loss in {"Softmax": None, **sections}.items():
        rows += [[]] * bool(rows) + [[Text(title, "bold")]]
        for step in loss.steps if loss else reply.steps:
            rows.append([f"  {step.name}", step.formula, *_figures(step.values)])
        if loss:
            rows.append(["  its length", "√Σ gᵢ²", *_figures([loss.gradient_norm])])
    names = [f"class {i}{' (true)' * (i == target)}" for i in range(len(reply.probabilities))]
    return table(["", "", *names], rows, left=2)


def trace(step: Trace) -> list[str | Table]:
    pieces: list[str | Table] = [
        f"Row {step.row}: inputs {_line(step.layers[0].inputs)}, target {_line(step.target)}"
    ]
    for number, layer in enumerate(step.layers, 1):
        before = [
            [*weights, bias]
            for weights, bias in zip(layer.before.weights, layer.before.bias, strict=True)
        ]
        units = zip(
            before, layer.z, layer.a, layer.signal, layer.gradient, layer.after, strict=True
        )
        rows = (
            [_line(weights), *_figures([z, a, signal]), _line(gradient), _line(after)]
            for weights, z, a, signal, gradient, after in units
        )
        headers = ["Weights, bias", "z", "a", "∂loss/∂z", "Gradient", "After the step"]
        pieces += ["", f"Layer {number}, {layer.activation}", table(headers, rows)]
    return [*pieces, "", f"Loss {step.loss:.6g}, and after the step {step.loss_after:.6g}"]


def _figures(values: Iterable[float]) -> list[str]:
    return [f"{value:.6g}" for value in values]


def _line(values: Iterable[float]) -> str:
    return " ".join(f"{value:.4g}" for value in values)
