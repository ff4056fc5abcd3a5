"""Findings as a figure, and as a page."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from fnnlab.tree_figure import draw_tree, tree_height
from fnnlab_shared.plots import palette
from fnnlab_shared.plots.canvas import FAINT, INK, Sheet, literal
from fnnlab_shared.plots.pages import templates
from fnnlab_shared.specs.explanations import Explanation
from fnnlab_shared.specs.findings import Findings, Mark, Panel, Strip

# In inches
LEFT, WIDTH, COLUMN, HEIGHT, ROW, LINE, TILE = 0.85, 4.5, 5.45, 3.0, 4.35, 0.2, 0.72
STRIP = TILE + 0.42
SIGNED = LinearSegmentedColormap.from_list("signed", palette.VALUE_COLOURS)
LETTERS_IN_AN_INCH = 14


def findings_figure(findings: Findings) -> Sheet:
    columns = max(
        2 if len(findings.panels) > 3 else len(findings.panels), 1 + bool(findings.strips)
    )
    across = max(columns * COLUMN + 0.2, 8)
    lines = [
        line
        for note in findings.notes[:12]
        for line in textwrap.wrap(note, int((across - 1.2) * LETTERS_IN_AN_INCH))
    ]
    top = 0.95 + LINE * len(lines) if findings.headline else 0.4
    tree = tree_height(findings) if isinstance(findings, Explanation) else 0
    top += tree and tree + 0.3
    strips_top = top + ROW * -(-len(findings.panels) // columns) - 0.2
    sheet = Sheet(across, strips_top + STRIP * len(findings.strips) + 0.1)
    if isinstance(findings, Explanation) and tree:
        draw_tree(sheet.place(0.4, top - tree - 0.4, across - 0.8, tree), findings)
    sheet.write(0.4, 0.4, findings.headline, fontsize=12, weight="bold")
    for at, line in enumerate(lines):
        sheet.write(0.4, 0.66 + LINE * at, line, fontsize=9, color=FAINT)
    for at, panel in enumerate(findings.panels):
        row, column = divmod(at, columns)
        _draw_panel(sheet.place(LEFT + COLUMN * column, top + ROW * row, WIDTH, HEIGHT), panel)
    for at, strip in enumerate(findings.strips):
        _draw_strip(sheet, strip, strips_top + STRIP * at + 0.2)
    return sheet


def findings_page(findings: Findings) -> str:
    figure = findings_figure(findings.model_copy(update={"headline": "", "notes": []}))
    return templates.get_template("findings.html").render(
        findings=findings, figure=figure.to_bytes("png")
    )


def _draw_panel(axes: Axes, panel: Panel) -> None:
    axes.set_title(literal(panel.title), loc="left", fontsize=10, pad=4)
    for name, axis in (("x", panel.x), ("y", panel.y)):
        axes.set(**{f"{name}scale": "log"} if axis.log else {}, **{f"{name}lim": axis.span})
        getattr(axes, f"set_{name}label")(literal(axis.label), fontsize=9, labelpad=2)
    if ticks := panel.x.ticks:
        room = max(5, 72 // len(ticks))
        axes.set_xticks(list(ticks), [literal(text, room) for text in ticks.values()])
    if ticks := panel.y.ticks:
        axes.set_yticks(list(ticks), [literal(text, 8) for text in ticks.values()])
    axes.grid(color="#e6e6e6", linewidth=0.6)
    axes.set_axisbelow(True)
    handles = [(_draw_mark(axes, mark), literal(mark.label, 24)) for mark in panel.marks]
    if named := [each for each in handles if each[1]]:
        columns = 6 if max(len(label) for _, label in named) < 6 else 3
        place: dict[str, Any] = {
            "loc": "upper left",
            "bbox_to_anchor": (0, -0.13),
            "ncols": columns,
        }
        axes.legend(*zip(*named, strict=True), frameon=False, fontsize=8, **place)


def _draw_mark(axes: Axes, mark: Mark) -> object:
    colour = INK if mark.colour is None else palette.colour(mark.colour)
    shape = palette.marker(mark.colour or 0)
    if mark.low and mark.high and mark.kind == "points":
        axes.vlines(mark.x, mark.low, mark.high, color=colour, linewidth=1.2)
    elif mark.low and mark.high:
        axes.fill_between(mark.x, mark.low, mark.high, color=colour, alpha=0.18, linewidth=0)
    if mark.kind == "bars":
        return axes.bar(mark.x, mark.y, color=colour)
    styles = {
        "line": {"linewidth": 1.8}
        | ({"marker": shape, "markersize": 3} if len(mark.x) < 30 else {}),
        "dashes": {"linewidth": 1.4, "linestyle": "--"},
        "faint line": {"linewidth": 0.7, "alpha": 0.3},
        "points": {"linestyle": "", "marker": shape, "markersize": 5},
        "cloud": {
            "linestyle": "",
            "marker": shape,
            "markersize": 3.4,
            "markeredgewidth": 0,
            "alpha": 0.85,
        },
        "star": {"linestyle": "", "marker": "*", "markersize": 13},
    }
    return axes.plot(mark.x, mark.y, color=colour, **styles[mark.kind])[0]  # type: ignore[arg-type]


def _draw_strip(sheet: Sheet, strip: Strip, top: float) -> None:
    sheet.write(LEFT, top - 0.06, strip.label, fontsize=10)
    for at, picture in enumerate(strip.pictures):
        axes = sheet.place(LEFT + (TILE + 0.1) * at, top, TILE, TILE)
        colours = SIGNED if strip.signed else "gray_r"
        axes.imshow(np.array(picture), cmap=colours, vmin=-strip.signed, vmax=1)
        if strip.captions:
            axes.set_xlabel(literal(strip.captions[at], 14), fontsize=8, labelpad=2)
        axes.set(xticks=[], yticks=[])
