"""Heatmaps and curves made of characters."""

from collections.abc import Sequence

import numpy as np
from rich.color import Color
from rich.style import Style
from rich.text import Text

from fnnlab.cli.text import printable
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.plots.palette import VALUE_COLOURS, colour, paint
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.specs.findings import Axis, Panel

SYMBOLS = ".#o+x*=%@&"  # for the classes, where there is no colour
CURVE_STYLES = ("default", "dark_orange3", "green", "blue", "magenta", "yellow")
BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
AXIS_WIDTH, HEIGHT = 10, 7
SHADES = " .:+#@"


def colour_map(heatmap: Heatmap, kind: str, width: int) -> Text:
    """Each character shows two cells: its upper half, and its background."""
    pixels = paint(heatmap, kind)[_cells(heatmap, width, width)].tolist()
    lines = []
    for upper, lower in zip(pixels[::2], pixels[1::2], strict=True):
        styles = (
            Style(color=Color.from_rgb(*above), bgcolor=Color.from_rgb(*below))
            for above, below in zip(upper, lower, strict=True)
        )
        lines.append(Text.assemble(*(("▀", style) for style in styles)))
    return Text("\n").join(lines)


def plain_map(heatmap: Heatmap, width: int) -> Text:
    grid, signs = (
        (heatmap.argmax, SYMBOLS) if heatmap.classes else (_levels(heatmap.values), SHADES)
    )
    rows = grid[_cells(heatmap, width, width // 2)] % len(signs)
    return Text("\n".join("".join(signs[index] for index in row) for row in rows))


def class_key(classes: Sequence[str], coloured: bool) -> Text:
    entries = (
        Text.assemble(
            ("██", colour(i)) if coloured else SYMBOLS[i % len(SYMBOLS)], " ", printable(name)
        )
        for i, name in enumerate(classes)
    )
    return Text("   ").join(entries)


def _cells(heatmap: Heatmap, width: int, height: int) -> tuple[Integers, ...]:
    rows = np.linspace(len(heatmap.y) - 1, 0, height if len(heatmap.y) > 1 else 4)
    columns = np.linspace(0, len(heatmap.x) - 1, width)
    return np.ix_(rows.round().astype(int), columns.round().astype(int))


def picture(pixels: Floats, signed: bool = False) -> Text:
    """Two letters for a pixel. A large picture is halved, so that some fit side by side."""
    if len(pixels) > 16:
        pixels = pixels.reshape(len(pixels) // 2, 2, -1, 2).mean(axis=(1, 3))
    if not signed:
        return Text("\n".join("".join(SHADES[at] * 2 for at in row) for row in _levels(pixels)))
    signs = np.digitize(pixels / (np.abs(pixels).max() or 1), (-0.2, 0.2))
    marks = list(zip(("--", "  ", "++"), VALUE_COLOURS, strict=True))
    return Text("\n").join(Text.assemble(*(marks[at] for at in row)) for row in signs)


def _levels(values: Floats) -> Integers:
    shares = (values - values.min()) / (np.ptp(values) or 1)
    levels: Integers = np.rint(shares * (len(SHADES) - 1)).astype(int)
    return levels


def curves(series: Sequence[Floats], width: int, *, share: bool) -> Text:
    """Against epochs. A share has a linear axis, a loss a log axis."""
    values = [each if share else np.log10(np.maximum(each, 1e-9)) for each in series]
    low = min(each[len(each) // 100 :].min() for each in values)
    high = 1.0 if share else max(each.max() for each in values)
    ticks = [number(end, ".0%") if share else number(10**end, ".2g") for end in (low, high)]
    return _lines(
        values,
        (low, high),
        ticks,
        ["0", _("epoch {epoch:,}", epoch=max(map(len, values)) - 1)],
        width,
    )


def fitted_curve(heatmap: Heatmap, width: int) -> Text:
    span = heatmap.values.min(), heatmap.values.max()
    ticks, ends = ([number(end, ".3g") for end in pair] for pair in (span, heatmap.x[[0, -1]]))
    return _lines([heatmap.values[0]], span, ticks, ends, width)


def _lines(
    series: Sequence[Floats],
    span: tuple[float, float],
    ticks: list[str],
    ends: list[str],
    width: int,
) -> Text:
    (low, high), last = span, max(map(len, series)) - 1
    lines = [
        _joined(np.arange(len(each)) / max(last, 1), (each - low) / (high - low or 1), 16 * width)
        for each in series
    ]
    return _dots([(x, y.clip(0, 1)) for x, y in lines], CURVE_STYLES, ticks, ends, width, HEIGHT)


def panel(shown: Panel, width: int, coloured: bool) -> Text:
    def shares(axis: Axis, values: list[float]) -> Floats:
        every = np.array([*_inner(axis), *values])
        low, high, *places = np.log(np.maximum(every, 1e-300)) if axis.log else every
        return np.array((np.array(places) - low) / (high - low)).round(4)

    marks = [each for each in shown.marks if each.kind not in ("faint line", "star")]
    drawn = []
    for mark in marks:
        x, y = shares(shown.x, mark.x), shares(shown.y, mark.y)
        if mark.kind == "bars":
            x, y = np.tile(x, 50), np.linspace(shares(shown.y, [0] * len(y)), y, 50).ravel()
        drawn.append(_joined(x, y, 16 * width) if mark.kind in ("line", "dashes") else (x, y))
    styles = ["default" if each.colour is None else colour(each.colour) for each in marks]
    ticks, ends = ([_short(end) for end in _inner(axis)] for axis in (shown.y, shown.x))
    if labels := list((shown.x.ticks or {}).values()):
        ends = [printable(labels[0]), printable(labels[-1])]
    text = _dots(drawn, styles, ticks, ends, width, 2 * HEIGHT)
    if coloured:
        key = (
            Text.assemble(("⣿", s), " ", printable(m.label))
            for m, s in zip(marks, styles, strict=True)
        )
        text += Text("\n") + Text("  ").join(key)
    return text + Text("\n")


def _inner(axis: Axis) -> list[float]:
    """Without the margin of a twentieth on each side, so that the ends are those of the data."""
    low, high = np.log(axis.span) if axis.log else axis.span
    ends = np.array([21 * low + high, low + 21 * high]) / 22
    ends[abs(ends) < 1e-9 * (high - low)] = 0
    return axis.span if axis.ticks else list(np.exp(ends) if axis.log else ends)


def _short(value: float) -> str:
    return number(value, ".0f" if 1e3 <= round(abs(value)) < 1e7 else ".3g")


def _joined(x: Floats, y: Floats, count: int) -> tuple[Floats, Floats]:
    """So densely that steep parts connect."""
    places = np.linspace(0, len(x) - 1, count)
    return np.interp(places, np.arange(len(x)), x), np.interp(places, np.arange(len(x)), y)


def _dots(
    series: Sequence[tuple[Floats, Floats]],
    styles: Sequence[str],
    ticks: list[str],
    ends: list[str],
    width: int,
    height: int,
) -> Text:
    """Points from 0 to 1 as Braille dots, 2 × 4 to a character."""
    columns = width - AXIS_WIDTH
    dots, owner = np.zeros((4 * height, 2 * columns), int), np.zeros((height, columns), int)
    for index, (across, up) in reversed(list(enumerate(series))):
        inside = (up >= 0) & (up <= 1) & (across >= 0) & (across <= 1)
        x = np.rint(across[inside] * (2 * columns - 1)).astype(int)
        y = np.rint((1 - up[inside]) * (4 * height - 1)).astype(int)
        dots[y, x], owner[y // 4, x // 2] = 1, index
    codes = np.einsum("rycx,yx->rc", dots.reshape(height, 4, columns, 2), BRAILLE_DOTS)

    text = Text()
    for row in range(height):
        tick = {0: ticks[1], height - 1: ticks[0]}.get(row, "")
        text.append(f"{tick:>{AXIS_WIDTH - 2}} {'┤' if tick else '│'}", "dim")
        for code, index in zip(codes[row], owner[row], strict=True):
            text.append(chr(0x2800 + code) if code else " ", styles[index])
        text.append("\n")
    return text.append(f"{'':{AXIS_WIDTH}}{ends[0]}{ends[1]:>{columns - len(ends[0])}}", "dim")
