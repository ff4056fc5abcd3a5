"""The one place where strokes become pixels: for the pad, for collections and for generated digits.

Size and place on the pad count for nothing. Only exactly rounded operations are used, so a drawing
gives the same pixels on every processor.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers

GRID = 255  # a drawing is kept as whole numbers up to this, along its longer side
LINES_AT_ONCE = 64

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Style:
    """How the pictures of a dataset are laid out. Lengths are in pixels."""

    side: int
    box: int  # the ink fits into a square of this size
    pen: float
    black: int
    widest: float = 1  # as a share of the box. What is wider is squeezed


MNIST = Style(side=28, box=20, pen=2.3, black=255)
STYLES = {28: MNIST, 8: Style(side=8, box=8, pen=1.4, black=16, widest=0.63)}  # by their side


def fitted(strokes: Sequence[Any], field: str = "strokes") -> list[Integers]:
    """The shape alone, on the grid. Doing this again changes nothing."""
    halves = [np.array(each, float) / 2 for each in strokes if len(each)]  # so nothing overflows
    if not halves:
        raise Invalid(_("This drawing is empty."), field=field)
    every = np.concatenate(halves)
    corner, extent = every.min(axis=0), np.ptp(every, axis=0).max()
    if not extent:
        raise Invalid(_("This drawing is a single point. Draw a line or more."), field=field)
    snapped = (np.rint((each - corner) / extent * GRID).astype(int) for each in halves)
    return [each[np.append(True, (each[1:] != each[:-1]).any(axis=1))] for each in snapped]


def rasterised(shape: Sequence[Integers], style: Style = MNIST) -> Pixels:
    """(side × side): the ink of each pixel, row by row, for strokes that are `fitted`."""
    starts = np.concatenate([each[: max(len(each) - 1, 1)] for each in shape])
    ends = np.concatenate([each[min(len(each) - 1, 1) :] for each in shape])  # a dot is a line too
    size, room = np.maximum(starts, ends).max(axis=0), style.box - style.pen
    scale = np.array([min(room / GRID, style.widest * room / max(size[0], 1)), room / GRID])
    lines = ((np.stack([starts, ends]) - size / 2) * scale).astype(np.float32)
    pixels = np.arange(style.box, dtype=np.float32) - (style.box - 1) / 2
    nearest = np.full((style.box, style.box), np.inf, np.float32)
    for at in range(0, len(starts), LINES_AT_ONCE):
        nearest = np.minimum(nearest, _distances(pixels, *lines[:, at : at + LINES_AT_ONCE]))
    covered = np.clip(style.pen / 2 + 0.5 - nearest, 0, 1)
    return centred(np.rint(covered * style.black).astype(np.uint8), style.side)


def _distances(pixels: Floats, starts: Floats, ends: Floats) -> Floats:
    """(y, x): from each pixel to the nearest of some straight lines."""
    (x0, y0), (dx, dy) = starts.T[..., None, None], (ends - starts).T[..., None, None]
    x, y = pixels - x0, pixels[:, None] - y0
    along = np.clip((x * dx + y * dy) / np.maximum(dx * dx + dy * dy, 1e-12), 0, 1)
    distances: Floats = np.sqrt((np.square(x - along * dx) + np.square(y - along * dy)).min(axis=0))
    return distances


def centred(ink: Pixels, side: int) -> Pixels:
    """In a larger square, with its centre of mass in the middle as far as there is room."""
    corner = []
    for weights in (ink.sum(axis=1, dtype=int), ink.sum(axis=0, dtype=int)):
        centre = (weights * np.arange(len(weights))).sum() / max(weights.sum(), 1)
        corner.append(min(max(round(side / 2 - centre), 0), side - len(weights)))
    picture, (top, left) = np.zeros((side, side), np.uint8), corner
    picture[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    return picture.ravel()
