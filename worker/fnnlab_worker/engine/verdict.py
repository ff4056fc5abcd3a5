"""A run's summary, and plain words for what went wrong with it."""

from typing import Any

import numpy as np

from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.i18n import later, together
from fnnlab_shared.maths.optimisers import OPTIMISERS
from fnnlab_shared.models import new_model
from fnnlab_shared.results.progress import Ending
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.summary import PartSummary, Summary
from fnnlab_worker.engine.history import History
from fnnlab_worker.judging.data import data_warnings
from fnnlab_worker.judging.scores import score_warnings
from fnnlab_worker.judging.yardsticks import yardsticks


def ending_of(history: History) -> Ending:
    marks, spec = history.marks, history.examples.spec
    error = explain_divergence(spec, marks.latest_epoch + 1) if marks.diverged else None
    summary = summarise(history) if marks.latest_epoch >= 0 else None
    return Ending("diverged" if error else "finished", summary, error)


def summarise(history: History) -> Summary:
    marks, examples, layout, latest = (
        history.marks,
        history.examples,
        history.layout,
        history.latest,
    )
    classes, parts = len(examples.selection.classes), {}
    simpler = yardsticks(examples)
    decisions = np.split(latest["decisions"], history.part_rows.cumsum())
    for index, scores in enumerate(latest["scores"].tolist()):
        name, rows = layout.parts[index], int(history.part_rows[index])
        facts: dict[str, Any] = dict(zip(layout.scores, scores, strict=True))
        facts |= simpler.get(name, {})
        if classes:
            inputs, labels = examples.part(PARTS.index(name))
            facts["baseline_accuracy"] = np.mean(examples.baseline.predict(inputs) == labels)
            pairs = np.bincount(
                labels.astype(int) * classes + decisions[index], minlength=classes**2
            )
            facts["confusion"] = pairs.reshape(classes, classes).tolist()
        loss = facts["loss"] = facts[layout.loss]
        parts[name] = PartSummary(rows=rows, total_loss=loss * rows, **facts)
    model, dead_share = new_model(examples), latest["dead_share"].item()
    model.load(latest["saved"].tobytes())
    judged = examples.spec.task != "autoencoder" and not marks.diverged
    warnings = [*data_warnings(examples), *score_warnings(examples, parts)] if judged else []
    return Summary(
        epoch=marks.latest_epoch,
        **parts,
        first_perfect_epoch=history.first_perfect_epoch,
        best_accuracy=marks.best_correct / parts["train"].rows if classes else None,
        best_epoch=marks.best_epoch if classes else None,
        best_validation_epoch=marks.best_validation_epoch if "validation" in parts else None,
        stopped_early=not marks.diverged and marks.latest_epoch < examples.spec.training.epochs,
        penalty=latest["penalty"].item(),
        dead_share=dead_share,
        nonzero_weights=model.nonzero_weights,
        advice=[*_advice(examples.spec, parts["train"], dead_share), *warnings],
    )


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


def _advice(spec: RunSpec, train: PartSummary, dead_share: float) -> list[str]:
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
