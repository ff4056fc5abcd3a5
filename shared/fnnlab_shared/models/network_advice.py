"""Plain words for a training that went wrong, and what to change."""

import numpy as np

from fnnlab_shared.i18n import later, together
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.summary import PartSummary


def explain_divergence(spec: RunSpec, epoch: int) -> str:
    if epoch == 0:
        said = [later("The numbers were too large to compute with, even before the first step.")]
    else:
        cause = later(
            "The loss blew up in epoch {epoch}: the steps were so large that they overshot and "
            "made things worse. The epochs before it are kept.",
            epoch=epoch,
        )
        said = [cause, _lower_rate(spec)]
    if spec.normalize == "none":
        said.append(later("Unscaled features make every number larger: set normalize to minmax."))
    if spec.training.l2 * spec.training.learning_rate > 1:
        said.append(later("The L2 penalty overshoots too: keep l2 times the rate below 1."))
    return together(*said)


def training_advice(spec: RunSpec, train: PartSummary, dead_share: float) -> list[str]:
    advice = []
    weaker = (
        [later("A weaker penalty may help too.")] if spec.training.l1 or spec.training.l2 else []
    )
    # A penalty switches off the units that are not needed, which does no harm.
    linear = train.linear_accuracy or train.linear_r2
    is_pruned = weaker and linear and train.score > max(linear - 0.01, train.majority_accuracy or 0)
    if dead_share >= 0.5 and not is_pruned:
        dead = later(
            "{share:.0%} of the hidden units are dead: no training row gives them a slope, so they "
            "cannot learn.",
            share=dead_share,
        )
        advice.append(together(dead, _lower_rate(spec), *weaker))
    if train.confusion and np.count_nonzero(np.sum(train.confusion, axis=0)) == 1:
        even_guess = np.log(len(train.confusion))
        if (train.cce or 0) > 2 * even_guess:
            sure = later("The network is sure that every row is of the same class.")
            advice.append(together(sure, _lower_rate(spec)))
        elif not advice:
            same = later(
                "The network gives every row the same class. Try more epochs, another learning "
                "rate or more hidden units."
            )
            advice.append(together(same, *weaker))
    return advice


def _lower_rate(spec: RunSpec) -> str:
    rate, usual = spec.training.learning_rate, OPTIMISERS.get(spec.training.optimizer)
    safe = min(rate / 10, 0.1, usual.usual["learning_rate"] if usual else 1)
    return later("Lower the learning rate from {rate:g} to about {safe:g}.", rate=rate, safe=safe)
