"""Runs on pictures: drawings as their inputs, and what there is to see of their workings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_shared.datasets import strokes
from fnnlab_shared.datasets.augmentation import Augmentation
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.pictures import SIDE
from fnnlab_shared.datasets.splits import TRAIN
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.seeds import sample
from fnnlab_shared.specs.collections import Collection
from fnnlab_shared.specs.findings import Findings, Strip
from fnnlab_shared.specs.limits import Limits, at_most
from fnnlab_shared.specs.replies import RunData

IN_A_STRIP = 12
SHOWN_VARIED = 4


def style_of(data: RunData) -> strokes.Style:
    if not data.image:
        raise Invalid(_("The inputs of this run are not whole pictures."))
    return strokes.STYLES[data.image[0]]


def shape_of(drawing: Sequence[Sequence[Any]], limits: Limits, field: str) -> list[Integers]:
    at_most(limits.max_drawing_strokes, len(drawing), _("strokes"), field)
    at_most(limits.max_drawing_points, sum(map(len, drawing)), _("points"), field)
    return strokes.fitted(drawing, field)


def strips(
    label: str, shares: Floats, side: int, captions: Sequence[str] = (), signed: bool = False
) -> Iterator[Strip]:
    """`shares` are (pictures, pixels). As many strips as it takes, the first with the label."""
    pictures = shares.clip(-signed, 1).astype(float).round(2).reshape(-1, side, side)
    for at in range(0, len(pictures), IN_A_STRIP):
        some = slice(at, at + IN_A_STRIP)
        facts: dict[str, Any] = {"captions": captions[some], "signed": signed}
        yield Strip(label="" if at else label, pictures=pictures[some].tolist(), **facts)


def _to_largest(pictures: Floats) -> Floats:
    largest = np.abs(pictures).max(axis=1, keepdims=True)
    scaled: Floats = pictures / np.where(largest > 0, largest, 1)
    return scaled


def unit_pictures(model: FittedModel, side: int, offset: int, limit: int) -> Findings:
    """The weights of the first layer's units, each laid out as the pixels that they multiply."""
    layer, *later = model.network.weights.layers
    names = list(map(str, range(1, len(layer) + 1)))
    if not later and model.chosen.classes:  # they are the outputs. A sigmoid's is the second class
        names = model.chosen.classes[-len(layer) :]
    if offset >= len(layer):
        raise Invalid(_("This must be at most {limit:g}.", limit=len(layer) - 1), field="offset")
    some = slice(offset, min(offset + limit, len(layer)))
    shares = _to_largest(layer[some, : side * side])
    return Findings(
        headline=_(
            "The weights of units {first} to {last} of {count} in the first layer",
            first=offset + 1,
            last=some.stop,
            count=len(layer),
        ),
        notes=[_("Ink on an orange pixel raises the unit's sum, and ink on a blue one lowers it.")],
        strips=list(strips("", shares, side, names[some], signed=True)),
    )


def misread_pictures(model: FittedModel, style: strokes.Style, offset: int, limit: int) -> Findings:
    """Of the held-out part, if there is one. Those that it is surest of come first."""
    if not model.chosen.classes:
        raise Invalid(_("This run predicts no classes."))
    part, rows = next(each for each in reversed(model.examples.part_sizes.items()) if each[1])
    wrong = model.select("-loss", part, wrong=True)
    facts = model.about_rows(shown := wrong[offset : offset + limit])
    captions = list(map("{} → {}".format, facts["target"], facts["predicted"]))
    headline = (
        _("{count:,} of {rows:,} training pictures are misread", count=len(wrong), rows=rows)
        if part == "train"
        else _("{count:,} of {rows:,} held-out pictures are misread", count=len(wrong), rows=rows)
    )
    shares = model.chosen.inputs[shown] / style.black
    return Findings(headline=headline, strips=list(strips("", shares, style.side, captions)))


def evidence(model: FittedModel, picture: Floats, style: strokes.Style) -> Findings:
    """Rubs out the ink at each place in turn, and sees what the answer's lead loses by that."""
    if not (classes := model.chosen.classes):
        raise Invalid(_("This run predicts no classes."), field="explain")
    inked, reach = np.flatnonzero(picture), style.side // 16
    y, x = np.divmod(np.arange(len(picture)), style.side)
    near = (abs(y - y[inked, None]) <= reach) & (abs(x - x[inked, None]) <= reach)
    answer = model.answer(np.vstack([picture, picture * ~near]))
    logits = answer["logits"]
    if logits.shape[1] < len(classes):  # a sigmoid's one logit is the second class's lead
        logits = np.column_stack([np.zeros(len(logits)), logits])
    best = classes.index(answer["predicted"][0])
    second = next(each for each in np.argsort(-logits[0], kind="stable") if each != best)
    lead, lost = logits[:, best] - logits[:, second], np.zeros(len(picture))
    lost[inked] = (lead[0] - lead[1:]) * picture[inked]
    names = {"best": classes[best], "second": classes[second]}
    seen = strips(_("What it sees"), picture[None] / style.black, style.side)
    weighed = strips(_("What decided"), _to_largest(lost[None]), style.side, signed=True)
    return Findings(
        headline=_("Read as {best}, ahead of {second}", **names),
        notes=[_("Orange ink speaks for {best}, and blue ink for {second}.", **names)],
        strips=[*seen, *weighed],
    )


def varied_pictures(examples: Examples, style: strokes.Style) -> Findings:
    """Some training pictures, as the first epochs see them."""
    training = np.flatnonzero(examples.parts == TRAIN)
    places = sample(np.arange(len(training)), SHOWN_VARIED)
    pictures, augmentation = examples.selection.inputs[training[places]], Augmentation(examples)
    epochs = range(IN_A_STRIP - 1)
    seen = np.stack([pictures, *(augmentation.seen(pictures, places, e) for e in epochs)], axis=1)
    captions = [_("Original"), *(str(epoch + 1) for epoch in epochs)]
    return Findings(
        headline=_("Each epoch sees the training pictures a little changed")
        if augmentation.side
        else _("Without augmentation, each epoch sees the same pictures"),
        strips=[s for each in seen for s in strips("", each / style.black, style.side, captions)],
    )


def contact_sheet(collection: Collection, by_label: Mapping[str, Sequence[bytes]]) -> Findings:
    def shares(pictures: Sequence[bytes]) -> Floats:
        return np.frombuffer(b"".join(pictures), np.uint8) / strokes.MNIST.black

    return Findings(
        headline=_(
            "{name}: {drawings:,} drawing(s) by {writers:,} writer(s)",
            name=collection.name,
            drawings=collection.drawings,
            writers=collection.writers,
        ),
        strips=[
            strip
            for label, pictures in by_label.items()
            for strip in strips(f"{label} ({collection.counts[label]})", shares(pictures), SIDE)
        ],
    )
