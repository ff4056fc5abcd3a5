"""How a run reads the pictures of another dataset, such as a class's own."""

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.pictures import strips
from fnnlab_shared.datasets.catalogue import Dataset
from fnnlab_shared.datasets.pictures import labels_of
from fnnlab_shared.datasets.splits import TEST, TRAIN, may_be_held_out, parts_of
from fnnlab_shared.datasets.strokes import Style
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, number
from fnnlab_shared.spans import quoted
from fnnlab_shared.specs.findings import Trial
from fnnlab_shared.specs.run import RunRequest

SHOWN_OF_A_LABEL, MOST_SHOWN = 6, 24


def trial(model: FittedModel, style: Style, dataset: Dataset, table: Table) -> Trial:
    """Only pictures count that it has not trained on, and whose label it knows."""
    usual = RunRequest(dataset=dataset.id, **dataset.suggested)
    if dataset.image != [style.side] * 2 or not model.chosen.classes:
        raise Invalid(_("This run cannot read the rows of that dataset."), field="dataset")
    rows, labels = np.arange(len(table)), np.array(labels_of(table, usual.target or ""))
    pixels = np.stack([c.values for c in table.several(usual.features, "dataset")], axis=1)
    parts = parts_of(
        table, rows, np.unique(labels, return_inverse=True)[1], usual.split, usual.seed
    )
    own = model.chosen.inputs[model.examples.parts == TRAIN].astype(np.uint8)
    trained = set(map(bytes, own))
    is_new = np.array([bytes(each) not in trained for each in pixels.astype(np.uint8)])
    counts = may_be_held_out(table, rows, usual.split)
    is_known = np.isin(labels, model.chosen.classes)
    notes = []
    if (counts & ~is_new).any():
        left_out = int((counts & ~is_new).sum())
        notes.append(_("Left out: {count:,} that it has trained on.", count=left_out))
    if unknown := sorted(set(labels[counts & ~is_known].tolist())):
        notes.append(_("Left out: {names}, which it has not learnt.", names=quoted(unknown)))
    if not len(rows := rows[counts & is_new & is_known]):
        raise Invalid(" ".join([_("No picture is left to try."), *notes]), field="dataset")

    labels, pixels, is_test = labels[rows], pixels[rows].astype(float), parts[rows] == TEST
    read = np.array(model.answer(pixels)["predicted"])
    right = read == labels
    if is_test.any() and not is_test.all():
        notes.insert(0, _("Of its test part alone: {score}.", score=_score(right[is_test])))
    lines, shown = [[_("Label"), _("Read right"), _("Most often misread as")]], list[int]()
    for label in sorted(
        set(labels.tolist()), key=lambda each: (right[labels == each].mean(), each)
    ):
        wrong = np.flatnonzero((labels == label) & ~right)
        mistaken, times = np.unique(read[wrong], return_counts=True)
        commonest = str(mistaken[times.argmax()]) if len(wrong) else "–"
        lines.append([label, _score(right[labels == label]), commonest])
        shown += wrong[:SHOWN_OF_A_LABEL].tolist()
    shown = shown[:MOST_SHOWN]
    captions = [f"{labels[at]} → {read[at]}" for at in shown]
    return Trial(
        headline=_("Read right in {name}: {score}", name=dataset.title, score=_score(right)),
        notes=notes,
        table=lines,
        strips=list(strips("", pixels[shown] / style.black, style.side, captions)),
        rows=len(rows),
        accuracy=right.mean(),
        test_accuracy=right[is_test].mean() if is_test.any() else None,
    )


def _score(right: np.ndarray) -> str:
    share = number(100 * right.mean(), ".1f")
    return _(
        "{right:,} of {rows:,} ({share}%)", right=int(right.sum()), rows=len(right), share=share
    )
