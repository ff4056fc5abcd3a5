"""Calculations, step by step."""

from collections.abc import Iterable

from rich.table import Table
from rich.text import Text

from fnnlab.cli.output import table
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.networks import Trace
from fnnlab_shared.specs.softmax import SoftmaxReply
from fnnlab_shared.wording import word


def softmax(reply: SoftmaxReply) -> Table:
    rows: list[list[Text | str]] = []
    sections = {_("Cross entropy"): reply.cce, _("Squared error"): reply.mse}
    for title, loss in {"Softmax": None, **sections}.items():
        rows += [[]] * bool(rows) + [[Text(title, "bold")]]
        for step in loss.steps if loss else reply.steps:
            rows.append([f"  {word(step.name)}", step.formula, *_figures(step.values)])
        if loss:
            rows.append(["  " + _("its length"), "√Σ gᵢ²", *_figures([loss.gradient_norm])])
    names = [
        _("class {i} (true)", i=i) if i == reply.target else _("class {i}", i=i)
        for i in range(len(reply.probabilities))
    ]
    return table(["", "", *names], rows, left=2)


def trace(step: Trace) -> list[str | Table]:
    pieces: list[str | Table] = [
        _(
            "Row {row}: inputs {inputs}, target {target}",
            row=step.row,
            inputs=_line(step.layers[0].inputs),
            target=_line(step.target),
        )
    ]
    for position, layer in enumerate(step.layers, 1):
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
        headers = [_("Weights, bias"), "z", "a", "∂loss/∂z", _("Gradient"), _("After the step")]
        pieces += [
            "",
            _("Layer {position}, {activation}", position=position, activation=layer.activation),
            table(headers, rows),
        ]
    return [
        *pieces,
        "",
        _(
            "Loss {loss:.6g}, and after the step {loss_after:.6g}",
            loss=step.loss,
            loss_after=step.loss_after,
        ),
    ]


def _figures(values: Iterable[float]) -> list[str]:
    return [number(value, ".6g") for value in values]


def _line(values: Iterable[float]) -> str:
    return " ".join(number(value, ".4g") for value in values)
