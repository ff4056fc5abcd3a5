"""The softmax explorer: the engine's own softmax and losses, in float64, with every step shown."""

import numpy as np

from fnnlab_shared.errors import Invalid
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.losses import LOSSES, OUTPUTS, softmax
from fnnlab_shared.specs.softmax import (
    LogisticCurve,
    LossSteps,
    SoftmaxReply,
    Step,
    Sweep,
)

SWEEP_POINTS = 81


def explore(logits: list[float], target: int | None) -> SoftmaxReply:
    target = int(np.argmax(logits)) if target is None else target
    if target >= len(logits):
        choices = [str(index) for index in range(len(logits))]
        raise Invalid("There is no such class; they count from 0.", field="target", choices=choices)
    z, y = np.array(logits, np.float64), np.eye(len(logits))[target]
    p, cce, mse = softmax(z), LOSSES["softmax"]["cce"], LOSSES["softmax"]["mse"]

    # By hand one takes e^z as it is. Only where that would be unwieldy is the shift shown.
    shifted = np.abs(z).max() > 30
    powers = np.exp(z - z.max() if shifted else z)
    power = "e^(zᵢ − max z)" if shifted else "e^zᵢ"
    return SoftmaxReply(
        target=target,
        probabilities=p.ravel().tolist(),
        steps=[
            _step("logits", "zᵢ", z),
            _step("powers", power, powers),
            _step("sum", f"S = Σ {power}", powers.sum()),
            _step("probabilities", f"pᵢ = {power} / S", p),
            _step("target", "yᵢ", y),
        ],
        cce=_loss(
            _step("true class", "pₜ", p[target]),
            loss=_step("loss", "−ln pₜ", cce.value(z, p, y)),
            gradient=[_step("gradient", "pᵢ − yᵢ", cce.signal(p, y))],
        ),
        mse=_loss(
            _step("errors", "eᵢ = pᵢ − yᵢ", p - y),
            _step("squares", "eᵢ²", (p - y) ** 2),
            loss=_step("loss", "½ Σ eᵢ²", mse.value(z, p, y)),
            gradient=[
                _step("weighted error", "m = Σ pᵢ eᵢ", (p * (p - y)).sum()),
                _step("gradient", "pᵢ (eᵢ − m)", mse.signal(p, y)),
            ],
        ),
    )


def sweep(logits: list[float], target: int, reach: float) -> Sweep:
    z = np.tile(np.reshape(logits, (-1, 1)).astype(np.float64), SWEEP_POINTS)
    z[target] = np.linspace(-reach, reach, SWEEP_POINTS)
    p, y = softmax(z), np.eye(len(logits))[:, [target]]
    curves = {"logit": z[target].tolist(), "probability": p[target].tolist()}
    for name in ("cce", "mse"):
        curves[name] = LOSSES["softmax"][name].value(z, p, y).tolist()
        curves[f"{name}_gradient"] = LOSSES["softmax"][name].signal(p, y)[target].tolist()
    return Sweep(**curves)


def logistic(difference: float, reach: float) -> LogisticCurve:
    z = np.append(np.linspace(-reach, reach, SWEEP_POINTS), difference)
    with np.errstate(over="ignore"):
        *sigma, here = OUTPUTS["sigmoid"].value(z).tolist()
    return LogisticCurve(difference=difference, probability=here, z=z[:-1].tolist(), sigma=sigma)


def _step(name: str, formula: str, values: Floats) -> Step:
    return Step(name=name, formula=formula, values=(np.ravel(values) + 0.0).tolist())  # no −0


def _loss(*before: Step, loss: Step, gradient: list[Step]) -> LossSteps:
    return LossSteps(
        loss=loss.values[0],
        gradient=gradient[-1].values,
        gradient_norm=float(np.linalg.norm(gradient[-1].values)),
        steps=[*before, loss, *gradient],
    )
