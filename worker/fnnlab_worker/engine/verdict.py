"""A run's summary."""

from typing import Any

import numpy as np

from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.models import new_model
from fnnlab_shared.models.network_advice import explain_divergence
from fnnlab_shared.results.progress import Ending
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
    advice = model.advice(parts["train"], dead_share)
    if judged:
        has_a_cause = bool(advice) and not examples.spec.takes(
            "loss"
        )  # a network only guesses at it
        advice += [*data_warnings(examples), *score_warnings(examples, parts, has_a_cause)]
    is_early = not marks.diverged and marks.latest_epoch < examples.spec.last_epoch
    return Summary(
        epoch=marks.latest_epoch,
        **parts,
        first_perfect_epoch=history.first_perfect_epoch,
        best_accuracy=marks.best_correct / parts["train"].rows if classes else None,
        best_epoch=marks.best_epoch if classes else None,
        best_validation_epoch=marks.best_validation_epoch if "validation" in parts else None,
        stopped_early=is_early and bool(examples.spec.training.patience),
        penalty=latest["penalty"].item(),
        dead_share=dead_share,
        nonzero_weights=model.nonzero_weights,
        model=model.facts(),
        advice=advice,
    )
