"""The softmax explorer: the engine's own softmax and losses, in float64, with every step shown."""

import numpy as np

from fnnlab_shared.errors import Invalid
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.losses import Logistic, Softmax
from fnnlab_shared.specs.softmax import (
    LogisticCurve,
    LossSteps,
    SoftmaxReply,
    Step,
    Sweep,
)

SWEEP_POINTS = 81


def explore(logits: list[float], target: int) -> SoftmaxReply:
    if target >= len(logits):
        choices = [str(index) for index in range(len(logits))]
        raise Invalid("There is no such class; they count from 0.", field="target", choices=choices)
    z = np.array(logits, np.float64)[:, None]
    y = Softmax.targets(np.array([target]), len(logits), z.dtype)
    output = Softmax(z)
    p = output.forward()
    output.compare(y)
    cce, mse = output.cross_entropy(np.empty((1, 1))), output.mse(np.empty((1, 1)))

    # By hand one takes e^z as it is. Only where that would be unwieldy is the shift shown.
    shifted = np.abs(z).max() > 30
    powers = np.exp(output.shifted if shifted else z)
    power = "e^(zᵢ − max z)" if shifted else "e^zᵢ"
    return SoftmaxReply(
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
            loss=_step("loss", "−ln pₜ", cce),
            gradient=[_step("gradient", "pᵢ − yᵢ", output.cross_entropy_gradient())],
        ),
        mse=_loss(
            _step("errors", "eᵢ = pᵢ − yᵢ", output.error),
            _step("squares", "eᵢ²", output.error**2),
            loss=_step("loss", "½ Σ eᵢ²", mse),
            gradient=[
                _step("weighted error", "m = Σ pᵢ eᵢ", (p * output.error).sum()),
                _step("gradient", "pᵢ (eᵢ − m)", output.mse_gradient()),
            ],
        ),
    )


def sweep(logits: list[float], target: int, reach: float) -> Sweep:
    z = np.tile(np.reshape(logits, (-1, 1)).astype(np.float64), SWEEP_POINTS)
    z[target] = np.linspace(-reach, reach, SWEEP_POINTS)
    output = Softmax(z)
    p = output.forward()
    output.compare(Softmax.targets(np.full(SWEEP_POINTS, target), len(logits), z.dtype))
    curves = {"logit": z[target].tolist(), "probability": p[target].tolist()}
    for name in ("cce", "mse"):
        curves[name] = output.loss(name, np.empty((1, SWEEP_POINTS))).ravel().tolist()
        curves[f"{name}_gradient"] = output.gradient(name)[target].tolist()
    return Sweep(**curves)


def logistic(difference: float, reach: float) -> LogisticCurve:
    z = np.append(np.linspace(-reach, reach, SWEEP_POINTS), difference)
    with np.errstate(over="ignore"):
        *sigma, here = Logistic(z[None]).forward().ravel().tolist()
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
