"""Colours and marker shapes. A class is told apart by both, so that colour need not be seen."""

import numpy as np
from numpy.typing import NDArray

from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.results.heatmaps import LEVELS, Heatmap

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness,
# followed by three of Paul Tol's.
COLOURS = (
    "#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00",
    "#56b4e9", "#f0e442", "#332288", "#882255", "#777777",
)  # fmt: skip
MARKERS = ("o", "^", "s", "D", "v", "p", "<", ">", "h", "d")
RUN_COLOURS = ("#1a1a1a", "#d55e00", "#009e73", "#0072b2", "#cc79a7", "#e69f00")
VALUE_COLOURS = ("#0072b2", "#f7f7f7", "#d55e00")
REGION_STRENGTH = 0.34  # regions are paler than the points on them
SURE_STRENGTH = 0.6

Pixels = NDArray[np.uint8]


def rgb(text: str) -> Pixels:
    return np.frombuffer(bytes.fromhex(text[1:]), np.uint8)


def colour(label: int) -> str:
    return COLOURS[label % len(COLOURS)]


def marker(label: int) -> str:
    # Each further round of the colours shifts the shapes, which gives 100 different pairs.
    return MARKERS[(label + label // len(COLOURS)) % len(MARKERS)]


def shade(values: Floats, span: tuple[float, float]) -> Pixels:
    """For regression: blue at the low end of `span`, white in the middle, orange at the top."""
    stops = np.array([rgb(each) for each in VALUE_COLOURS])
    places = np.linspace(span[0], max(span[1], np.nextafter(span[0], np.inf)), len(stops))
    return np.stack([np.interp(values, places, channel) for channel in stops.T], -1).astype(
        np.uint8
    )


def paint(heatmap: Heatmap, kind: str, span: tuple[float, float] | None = None) -> Pixels:
    """(y, x, RGB). "argmax" is flat; "probability" fades to white where the network is unsure."""
    count = len(heatmap.classes)
    if not count:
        return shade(heatmap.values, span or (heatmap.values.min(), heatmap.values.max()))
    inks = 255.0 - np.array([rgb(colour(label)) for label in range(count)])
    strength: float | Floats = REGION_STRENGTH
    if kind != "argmax":  # as strong as the likeliest class leads the second, as on the page
        second, first = np.partition(heatmap.levels, count - 2, axis=0)[-2:] / LEVELS
        strength = SURE_STRENGTH * (first - second)[..., None] ** 1.5
    ink = strength * inks[heatmap.argmax]
    pixels: Pixels = np.rint(255 - ink).clip(0, 255).astype(np.uint8)
    return pixels
