"""Settling which columns a run uses, and which task, output and loss follow from them."""

from typing import Any

from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.losses import LOSSES
from fnnlab_shared.specs.run import RunRequest


def settle(request: RunRequest, table: Table, target: Column, task: str) -> dict[str, Any]:
    """The settings that were still open, with columns spelled as the table spells them."""
    features = _features(request, table, target)
    if task == "regression" and target.labels:
        detail = _("{name!r} holds text, and regression needs numbers.", name=target.name)
        raise Invalid(detail, field="task", choices=["classification"])
    ambiguous = [column for column in (*features, target) if column.case_twins]
    if ambiguous and request.letter_case is None:
        detail = _(
            "{name!r} has the spellings {spellings}. Are they distinct values, or is letter case "
            "to be ignored?",
            name=ambiguous[0].name,
            spellings=", ".join(ambiguous[0].case_twins[0]),
        )
        raise Invalid(detail, field="letter_case", choices=["distinct", "ignore"])
    output, loss = _output_and_loss(request, task)
    return {
        "features": [column.name for column in features],
        "leave_out": None,
        "target": target.name,
        "missing": request.missing or "drop",
        "task": task,
        "letter_case": request.letter_case if ambiguous else None,
        "architecture": {"output": output},
        "loss": loss,
        "heatmaps": {"axes": _axes(request, table, features)},
    }


def _features(request: RunRequest, table: Table, target: Column) -> list[Column]:
    features: dict[str, Column] = {}
    for column in table.several(request.features, "features"):
        name = column.name
        if column is target:
            detail = _("{name!r} is the target, so it cannot be a feature too.", name=name)
            raise Invalid(detail, field="features")
        if column.name in features:
            raise Invalid(_("{name!r} is listed twice.", name=name), field="features")
        features[column.name] = column
    for column in table.several(request.leave_out, "leave_out"):
        features.pop(column.name, None)
    if not features:
        others = [column.name for column in table.columns if column is not target]
        detail = _("No column suggests itself as a feature. Name the ones to use.")
        raise Invalid(detail, field="features", choices=others)
    return list(features.values())


def _output_and_loss(request: RunRequest, task: str) -> tuple[str, str]:
    outputs = ["softmax", "sigmoid"] if task == "classification" else ["linear"]
    suited = [each for each in outputs if request.loss in LOSSES[each]]
    output = request.architecture.output or (suited or outputs)[0]
    if output not in outputs:
        detail = _("This output does not suit the task, which is {task}.", task=task)
        raise Invalid(detail, field="architecture.output", choices=outputs)
    loss = request.loss or next(iter(LOSSES[output]))
    if loss not in LOSSES[output]:
        detail = _("{loss} does not suit a {output} output.", loss=loss, output=output)
        if task == "regression":
            detail += " " + _("If the target's numbers are classes, set task to classification.")
        raise Invalid(detail, field="loss", choices=list(LOSSES[output]))
    return output, loss


def _axes(request: RunRequest, table: Table, features: list[Column]) -> list[str]:
    if request.heatmaps.axes is None:
        return [column.name for column in sorted(features, key=lambda c: bool(c.labels))[:2]]
    axes = [column.name for column in table.several(request.heatmaps.axes, "heatmaps.axes")]
    names = [column.name for column in features]
    if len(set(axes) & set(names)) < len(axes) or len(axes) > 2:
        detail = _("The axes must be different features of the run.")
        raise Invalid(detail, field="heatmaps.axes", choices=names)
    return axes
