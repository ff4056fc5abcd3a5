"""Warnings that follow from a run's scores. Each names its column and a next step."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from fnnlab_shared.datasets import suggestions
from fnnlab_shared.datasets.defaults import FEWEST_TO_SPLIT
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.i18n import later, together
from fnnlab_shared.spans import quoted
from fnnlab_shared.specs.kinds import Kind
from fnnlab_shared.specs.summary import PartSummary

FEWEST_TO_JUDGE = 20
FEWEST_OF_A_CLASS = 5
RARE = 0.2  # of an even share: with two classes, a tenth of the rows
WIDE_GAP = 0.1  # of accuracy; R² moves about twice as far
ONE_SIDED_95 = 1.645


def score_warnings(
    examples: Examples, parts: Mapping[str, PartSummary], has_a_cause: bool = False
) -> Iterator[str]:
    """With `has_a_cause`, the model has said itself why it scores badly."""
    name, train = examples.spec.target, parts["train"]
    held_out = parts.get("test") or parts.get("validation")
    judged = held_out or train
    yield from _wrong_task(examples, judged)
    if held_out and held_out.rows < FEWEST_TO_JUDGE and not examples.spec.split.folds:
        yield later(
            "Only {rows} held-out row(s) judge {name!r}, so the score is largely luck. Collect "
            "more rows, or cross-validate.",
            rows=held_out.rows,
            name=name,
        )
    elif not held_out and len(examples.parts) < FEWEST_TO_SPLIT and _has_unseen_cases(examples):
        yield later(
            "No row is held out, so the score for {name!r} shows only what was learnt by heart. "
            "Collect more rows, or cross-validate.",
            name=name,
        )
    if not has_a_cause:
        yield from _guessing(name, judged, train, examples.spec.kind)
    if held_out and _overfits(train, held_out):
        yield _overfitting(name, train, held_out, examples.spec.kind)
    if judged.recall:
        yield from _rare_classes(examples, judged)


def _has_unseen_cases(examples: Examples) -> bool:
    """A truth table has none, and drawn shapes are there to be looked at."""
    inputs = examples.selection.inputs
    cases = math.prod(len(np.unique(values)) for values in inputs.T)
    is_truth_table = inputs.shape[1] > 1 and len(np.unique(inputs, axis=0)) == len(inputs) == cases
    return not (examples.spec.generator or is_truth_table)


def _guessing(name: str, part: PartSummary, train: PartSummary, kind: Kind) -> Iterator[str]:
    can_judge = part is not train and part.rows >= FEWEST_TO_JUDGE
    if part.r2 is not None and part.r2 < 0.02 + can_judge * ONE_SIDED_95**2 / part.rows:
        said = later(
            "For {name!r}, R² is {score:.2f}: no better than always guessing the mean, which "
            "gives 0.",
            name=name,
            score=part.r2,
        )
        linear = (part.linear_r2 or 0) - max(part.r2, 0)
    elif part.confusion and part.accuracy is not None and part.majority_accuracy is not None:
        # McNemar's test counts the rows on which the two disagree. It or the binomial will do.
        confusion = np.array(part.confusion)
        guess = np.abs(confusion.sum(axis=1) / part.rows - part.majority_accuracy).argmin()
        won = confusion.trace() - confusion[guess, guess]
        lost = confusion[guess].sum() - confusion[guess, guess]
        spread = min(won + lost, part.rows * part.majority_accuracy * (1 - part.majority_accuracy))
        if won - lost > can_judge * ONE_SIDED_95 * math.sqrt(spread) or part.accuracy == 1:
            return
        said = later(
            "For {name!r}, {score:.0%} right is not clearly better than guessing: always guessing "
            "the commonest class gives {guess:.0%}.",
            name=name,
            score=part.accuracy,
            guess=part.majority_accuracy,
        )
        linear = (part.linear_accuracy or 0) - max(part.accuracy, part.majority_accuracy)
    else:
        return
    if linear > WIDE_GAP:
        step = together(later("A linear model does better."), later(kind.if_too_simple))
    elif train.score < (train.majority_accuracy or 0) + WIDE_GAP / 5:
        step = together(later(kind.if_too_simple), later("Other features may say more about it."))
    else:
        step = later("Look for features that say more about it, or collect more rows.")
    yield together(said, step)


def _overfits(train: PartSummary, held_out: PartSummary) -> bool:
    """The gap has to be wide, and wider than the luck of the split would make it."""

    def luck(part: PartSummary) -> float:
        """Two standard errors of the gap, if all rows were as hard as this part's."""
        missed = min(max(1 - part.score, 1 / held_out.rows), 1)
        spread = missed * (1 - missed) if part.confusion else 4 * missed**2
        return 2 * math.sqrt(spread * (1 / held_out.rows + 1 / train.rows))

    # Where the linear model falls off too, the held-out rows may just be the harder ones.
    linear = [part.linear_accuracy or part.linear_r2 or 0 for part in (train, held_out)]
    excused = min(max(linear[0] - linear[1], 0), luck(held_out) / 2)
    wide = WIDE_GAP if train.confusion else 2 * WIDE_GAP
    wide += WIDE_GAP * (held_out.score > linear[1] - WIDE_GAP / 2)  # it has done little harm
    return train.score - held_out.score - excused > max(wide, luck(train))


def _overfitting(name: str, train: PartSummary, held_out: PartSummary, kind: Kind) -> str:
    if train.confusion:
        said = later(
            "Overfitting: {name!r} is right in {train:.0%} of the training rows, but only in "
            "{held_out:.0%} of the held-out ones.",
            name=name,
            train=train.score,
            held_out=held_out.score,
        )
    else:
        said = later(
            "Overfitting: for {name!r}, R² is {train:.2f} on the training rows, but only "
            "{held_out:.2f} on the held-out ones.",
            name=name,
            train=train.score,
            held_out=held_out.score,
        )
    return together(said, later("Trust the second figure."), later(kind.if_overfitted))


def _rare_classes(examples: Examples, part: PartSummary) -> Iterator[str]:
    """A rare class that is found all the same is no cause for alarm."""
    chosen = examples.selection
    counts = np.bincount(chosen.targets)
    rare = [
        (label, count)
        for label, count, recall in zip(chosen.classes, counts, part.recall or (), strict=True)
        if count < FEWEST_OF_A_CLASS <= counts.max()
        or (count < RARE * counts.mean() and (recall or 0) < 0.75)
    ]
    if rare:
        yield later(
            "In {name!r}, {classes} is rare, with {rows:,} of {total:,} rows, so accuracy says "
            "little about it. Look at its recall, and collect more such rows or join classes.",
            name=examples.spec.target,
            classes=quoted(label for label, _ in rare),
            rows=int(sum(count for _, count in rare)),
            total=len(chosen.targets),
        )


def _wrong_task(examples: Examples, part: PartSummary) -> Iterator[str]:
    target, task = examples.selection.target, examples.spec.task
    named = suggestions.task_by_name(target)
    if task == "regression" and named == "classification":
        yield later(
            "{name!r} is taken as an amount, but seems to hold codes for classes. If so, set the "
            "task to classification.",
            name=target.name,
        )
    is_open = part.confusion and len(part.confusion) > 4 and not target.labels and named != task
    if is_open and (named or _misses_narrowly(np.array(part.confusion))):
        yield later(
            "Each number in {name!r} is taken as a class, so a near miss counts as wrong. If they "
            "are scores, set the task to regression; if not, make the column a category.",
            name=target.name,
        )


def _misses_narrowly(confusion: np.ndarray) -> bool:
    """Wrong answers lie much nearer to the right one than any other class does on average."""
    steps = np.arange(len(confusion))
    distance = np.abs(steps[:, None] - steps)
    wrong = confusion * (distance > 0)
    by_chance = wrong.sum(axis=1) @ distance.sum(axis=1) / (len(steps) - 1)
    is_often = wrong.sum() >= max(4, confusion.sum() / 5)
    return bool(is_often and (wrong * distance).sum() < 0.75 * by_chance)
