"""Warnings about the rows and columns of a run, whatever it scored."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from fnnlab_shared.datasets import suggestions
from fnnlab_shared.datasets.association import FEWEST_ROWS, MOST_ROWS, is_copy, ranks
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.splits import TEST, TRAIN, VALIDATION
from fnnlab_shared.datasets.table import Column
from fnnlab_shared.i18n import later
from fnnlab_shared.maths.arrays import Integers
from fnnlab_shared.maths.seeds import sample, split_order
from fnnlab_shared.spans import quoted

LEAK = 0.02  # of the mistakes of guessing may be left by a column that gives the target away
LEAK_CORRELATION = 0.998
MANY_TWINS = 0.1  # of the held-out rows
MIXER = np.uint64(0x9E3779B97F4A7C15)


def data_warnings(examples: Examples) -> Iterator[str]:
    chosen = examples.selection
    if examples.spec.normalize != "common":  # pixels: one that tells shapes apart is no leak
        yield from _about_columns(tuple(chosen.features), chosen.target, bool(chosen.classes))
    held_out = np.isin(examples.parts, (VALIDATION, TEST))
    if not held_out.any():
        return
    columns = [column.values[chosen.source_rows] for column in (*chosen.features, chosen.target)]
    twins = _twins(columns, examples.parts == TRAIN, held_out)
    if twins >= max(3, MANY_TWINS * held_out.sum()):
        # Where the columns have few values, rows are alike by chance, and stay so when mixed up.
        mixed = [values[split_order(at, len(values))] for at, values in enumerate(columns)]
        if _twins(mixed, examples.parts == TRAIN, held_out) < twins / 20:
            yield later(
                "{twins:,} of {rows:,} held-out rows are duplicates of training rows, so the score "
                "for {name!r} may be too good. If they were entered twice, delete the copies.",
                twins=twins,
                rows=int(held_out.sum()),
                name=chosen.target.name,
            )


def _twins(columns: list[np.ndarray], training: np.ndarray, held_out: np.ndarray) -> int:
    hashes = np.zeros(len(training), np.uint64)
    for values in columns:
        hashes = (hashes ^ hashes >> 29 ^ values.astype(float).view(np.uint64)) * MIXER
    return int(np.isin(hashes[held_out], hashes[training]).sum())


@lru_cache(maxsize=4)
def _about_columns(features: tuple[Column, ...], target: Column, classes: bool) -> list[str]:
    said = []
    if suggestions.flaw(target) in ("identifier", "date") and not (classes and target.labels):
        said.append(
            later(
                "The target {name!r} seems to be an id or a date. Choose the column that you want "
                "to predict.",
                name=target.name,
            )
        )
    if names := [each.name for each in features if suggestions.flaw(each) == "identifier"]:
        said.append(
            later(
                "{names} seems to be an id. It lets the model learn rows by heart, and says "
                "nothing about new ones. Leave it out.",
                names=quoted(names),
            )
        )
    rows = sample(np.flatnonzero(~np.isnan(target.values)), MOST_ROWS)
    leaks = [
        each.name
        for each in features
        if is_copy(each, target, classes)
        # With a feature or two, one that decides all is the point of the exercise.
        or (len(features) > 2 and _gives_away(each, target, rows, classes))
    ]
    if leaks:
        said.append(
            later(
                "{names} alone gives {name!r} away, which may be a leak. If it is not known before "
                "the answer is, leave it out.",
                names=quoted(leaks),
                name=target.name,
            )
        )
    return said


def _gives_away(feature: Column, target: Column, rows: Integers, classes: bool) -> bool:
    rows = rows[~np.isnan(feature.values[rows])]
    x, y = feature.values[rows].astype(float), target.values[rows].astype(float)
    if len(rows) < FEWEST_ROWS or not (np.ptp(x) and np.ptp(y)):
        return False
    if not classes:
        return not feature.labels and abs(np.corrcoef(ranks(x), ranks(y))[0, 1]) > LEAK_CORRELATION
    groups, labels = (np.unique(each, return_inverse=True)[1] for each in (x, y))
    width = int(labels.max()) + 1
    counts = np.bincount(groups * width + labels, minlength=(groups.max() + 1) * width)
    counts = counts.reshape(-1, width)
    missable = len(rows) - counts.sum(axis=0).max()
    mistakes = len(rows) - counts.max(axis=1).sum()
    if feature.labels:  # a category with one row proves nothing
        mistakes += np.count_nonzero(counts.sum(axis=1) == 1)
    else:  # along a number, each class should have one stretch
        stretches = int(np.count_nonzero(np.diff(counts.argmax(axis=1)))) + 1
        mistakes += max(0, stretches - width) / 2
    return bool(missable >= 10 and mistakes <= LEAK * missable)
