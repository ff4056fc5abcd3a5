"""A heatmap as a bare picture. Drawn with Pillow, which is quick enough for a request."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.plots.palette import (
    MARKERS,
    VALUE_COLOURS,
    Pixels,
    colour,
    marker,
    paint,
    rgb,
    shade,
)
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.results.points import Points

SIDE = 600
STRIP = 120  # the height when there is only one feature
RADIUS, REACH = 5.5, 7  # of a marker, and of the square that holds it
FILL, OUTLINE, OUTLINE_COLOUR = 1, 2, rgb("#222222")
# Corners and rotation of the polygon that stands for each marker
POLYGONS = {
    "o": (16, 0), "^": (3, 0), "s": (4, 0), "D": (4, 45), "v": (3, 180),
    "p": (5, 0), "<": (3, 90), ">": (3, 270), "h": (6, 30), "d": (6, 0),
}  # fmt: skip


def heatmap_png(heatmap: Heatmap, points: Points, kind: str) -> bytes:
    across, shapes = _share(points.x, heatmap.x), np.zeros(len(points.x), int)
    if len(heatmap.y) == 1 and not heatmap.classes:  # one feature and a value: a curve
        picture = Image.new("RGB", (SIDE, SIDE), "white")
        heights = np.linspace(*points.span, 100)
        up, fitted = (0.05 + 0.9 * _share(v, heights) for v in (points.target, heatmap.values[0]))
        curve = np.column_stack([_share(heatmap.x, heatmap.x), 1 - fitted]) * SIDE
        ImageDraw.Draw(picture).line(curve.ravel().tolist(), VALUE_COLOURS[-1], 4)
        inks = np.tile(rgb(colour(0)), (len(up), 1))
    else:
        size = SIDE, SIDE if len(heatmap.y) > 1 else STRIP
        smoothing = Image.Resampling.NEAREST if kind == "argmax" else Image.Resampling.BILINEAR
        picture = Image.fromarray(paint(heatmap, kind, points.span)[::-1]).resize(size, smoothing)
        up = _share(points.y, heatmap.y)
        inks = shade(points.target, points.span)
    if heatmap.classes:
        labels = range(len(heatmap.classes))
        shapes = np.array([MARKERS.index(marker(label)) for label in labels])[points.target]
        inks = np.array([rgb(colour(label)) for label in labels])[points.target]
        inks[points.held_out] = 255

    file = io.BytesIO()
    _stamped(picture, across, up, shapes, inks).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _stamped(
    picture: Image.Image, across: Floats, up: Floats, shapes: Integers, inks: Pixels
) -> Image.Image:
    """All markers in one assignment: drawn one by one, they would hold up other requests."""
    canvas = np.pad(np.asarray(picture), ((REACH, REACH), (REACH, REACH), (0, 0)))
    left, top = (across * (picture.width - 1)).round(), ((1 - up) * (picture.height - 1)).round()
    stamps = _stamps()[shapes]
    point, y, x = np.nonzero(stamps)
    colours = np.vstack([inks, OUTLINE_COLOUR]).astype(np.uint8)
    which = np.where(stamps[point, y, x] == OUTLINE, len(inks), point)
    canvas[top.astype(int)[point] + y, left.astype(int)[point] + x] = colours[which]
    return Image.fromarray(canvas[REACH:-REACH, REACH:-REACH])


@cache
def _stamps() -> Pixels:
    """(marker, y, x): 0, FILL or OUTLINE."""
    stamps = [Image.new("L", (2 * REACH + 1,) * 2) for _ in MARKERS]
    for stamp, (corners, rotation) in zip(stamps, map(POLYGONS.__getitem__, MARKERS), strict=True):
        circle = (REACH, REACH, RADIUS * (0.8 if corners > 4 else 1.1))
        ImageDraw.Draw(stamp).regular_polygon(circle, corners, rotation, FILL, OUTLINE)
    return np.array(stamps)


def _share(values: Floats, centres: Floats) -> Floats:
    """Where values lie, from 0 to 1, along a row of cells with these centres."""
    shares: Floats = (np.interp(values, centres, np.arange(len(centres))) + 0.5) / len(centres)
    return shares
