"""Holding rows out, so that every part has the classes in the same proportions."""

import numpy as np

from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Integers
from fnnlab_shared.maths.seeds import split_order
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.run import Split

PARTS = ("train", "validation", "test")
ROW_USES = (*PARTS, "unused")
TRAIN, VALIDATION, TEST, UNUSED, SEALED = range(5)  # sealed: test rows that are not to be scored


def part_names() -> dict[str, str]:
    return {"train": _("Training"), "validation": _("Validation"), "test": _("Test")}


def part_sizes(split: Split, rows: int, classes: int) -> dict[str, int]:
    """For regression, `classes` is 1."""
    validation, test = (_count(size, rows) for size in (split.validation, split.test))
    if split.folds:
        validation = _fold_size(split, rows - test)
    pool = rows - validation - test
    if pool < classes:
        detail = _(
            "Holding out {held:,} of {rows:,} rows leaves too few to train on. At least {least} "
            "must remain.",
            held=validation + test,
            rows=rows,
            least=classes,
        )
        raise Invalid(detail, field="split")
    train = pool if split.train is None else _count(split.train, pool)
    if not classes <= train <= pool:
        detail = _("Use between {least} and {most:,} training rows.", least=classes, most=pool)
        raise Invalid(detail, field="split.train")
    return dict(zip(PARTS, (train, validation, test * split.score_test), strict=True))


def _fold_size(split: Split, rows: int) -> int:
    folds = split.folds or 1
    if split.validation:
        detail = _("With folds, one of them is the validation part. Leave this out.")
        raise Invalid(detail, field="split.validation")
    at_most(max(rows, 0), folds, _("folds"), "split.folds")
    at_most(folds, split.fold, _("folds"), "split.fold")
    return len(range(split.fold - 1, rows, folds))


def _count(size: float, rows: int) -> int:
    return int(size) if size >= 1 or size == 0 else max(1, round(size * rows))


def assign_parts(labels: Integers, split: Split, sizes: dict[str, int], seed: int) -> Integers:
    """For each row, TRAIN, VALIDATION, TEST, UNUSED or SEALED."""
    parts = np.full(len(labels), TRAIN, np.uint8)
    if sizes["train"] == len(labels):
        return parts
    order = split_order(seed if split.seed is None else split.seed, len(labels))
    test = _count(split.test, len(labels))
    unused = len(labels) - test - sizes["train"] - sizes["validation"]
    first = TEST if split.score_test else SEALED
    # In this order, the rows held out stay the same whatever is chosen after them.
    for part, size in ((first, test), (VALIDATION, sizes["validation"]), (UNUSED, unused)):
        left = order[parts[order] == TRAIN]
        if part == VALIDATION and split.folds:  # dealt like cards, one class after the other
            by_class = left[np.argsort(labels[left], kind="stable")]
            parts[by_class[split.fold - 1 :: split.folds]] = part
        elif size:
            for label, count in enumerate(_apportion(size, np.bincount(labels[left]))):
                parts[left[labels[left] == label][:count]] = part
    return parts


def _apportion(total: int, available: Integers) -> Integers:
    """Share `total` among the classes by largest remainder, leaving each a row to train on."""
    fair = total * available / available.sum()
    counts: Integers = np.minimum(fair.astype(int), np.maximum(available - 1, 0))
    while counts.sum() < total:
        counts[np.argmax(np.where(counts < available - 1, fair - counts, -np.inf))] += 1
    return counts


def parts_of(table: Table, rows: Integers, labels: Integers, split: Split, seed: int) -> Integers:
    """Like `assign_parts`, for some rows of a table, and heeding the columns that `split` names."""
    classes = int(labels.max()) + 1
    if not (split.by or split.only_training):
        return assign_parts(labels, split, part_sizes(split, len(rows), classes), seed)
    free = may_be_held_out(table, rows, split)
    parts, held_out = np.full(len(rows), TRAIN, np.uint8), split.model_copy(update={"train": None})
    if split.by:
        groups = table.column(split.by, "split.by").values[rows[free]]
        parts[free] = _by_groups(np.unique(groups, return_inverse=True)[1], held_out, seed)
    else:
        sizes = part_sizes(held_out, int(free.sum()), classes)
        parts[free] = assign_parts(labels[free], held_out, sizes, seed)
    pool, used = parts == TRAIN, Split(train=split.train, seed=split.seed)
    parts[pool] = assign_parts(labels[pool], used, part_sizes(used, int(pool.sum()), classes), seed)
    return parts


def may_be_held_out(table: Table, rows: Integers, split: Split) -> np.ndarray:
    if not split.only_training:
        return np.ones(len(rows), bool)
    texts, positions = table.column(split.only_training, "split.only_training").distinct(rows)
    return np.array([text != "1" for text in texts])[positions]


def _by_groups(groups: Integers, split: Split, seed: int) -> Integers:
    """Whole groups are held out, as many as come nearest to the size that was asked for."""
    count, asked = len(np.unique(groups)), {"validation": split.validation, "test": split.test}
    shares = {
        name: size / max(len(groups), 1) if size >= 1 else size for name, size in asked.items()
    }
    counts = {name: share and max(1, round(share * count)) for name, share in shares.items()}
    if (needed := int(sum(counts.values())) + (split.folds or 1)) > count:
        detail = _(
            "This split needs {needed:,} groups of rows, and {name!r} has {count:,}.",
            needed=needed,
            name=split.by,
            count=count,
        )
        raise Invalid(detail, field="split")
    split = split.model_copy(update=counts)
    return assign_parts(np.zeros(count, int), split, part_sizes(split, count, 1), seed)[groups]


def sizes_of(parts: Integers) -> dict[str, int]:
    return dict(zip(PARTS, np.bincount(parts, minlength=len(PARTS)).tolist(), strict=False))
