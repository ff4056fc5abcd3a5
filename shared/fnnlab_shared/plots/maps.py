"""Heatmaps with the data points on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.plots.canvas import INK, Sheet, literal
from fnnlab_shared.plots.palette import VALUE_COLOURS, colour, marker, paint, shade
from fnnlab_shared.plots.shown_run import ShownRun
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.results.points import Points
from fnnlab_shared.wording import held_features

MOST_IN_LEGEND = 12
SPREADING = (0.754878, 0.56984)  # their multiples fill a square evenly


Redraw = Callable[[Heatmap], Artist]  # shows another epoch, and returns what it changed


def draw_map(axes: Axes, shown_run: ShownRun, heatmap: Heatmap, kind: str) -> Redraw:
    points, names = _spread(shown_run.points), shown_run.state.spec.heatmaps.axes
    for axis, name, labels in zip((axes.xaxis, axes.yaxis), names, points.categories, strict=False):
        axis.set_label_text(literal(name), fontsize=9)
        axis.labelpad = 2
        if labels:
            axis.set_ticks(range(len(labels)), [literal(label, 9) for label in labels])
    if len(names) == 1 and not heatmap.classes:
        return _draw_fitted_curve(axes, shown_run, heatmap)
    image = axes.imshow(
        paint(heatmap, kind, points.span),
        origin="lower",
        extent=(*_edges(heatmap.x.tolist()), *_edges(heatmap.y.tolist())),
        aspect="auto",
        interpolation="nearest" if kind == "argmax" else "bilinear",
    )
    if not heatmap.classes:
        inks = shade(points.target, points.span) / 255
        axes.scatter(points.x, points.y, _size(points), inks, edgecolors=INK, linewidths=0.3)
    for label in range(len(heatmap.classes)):
        y = points.y if len(names) > 1 else np.full(len(points.x), _lane(label, heatmap))
        scatter(axes, points, points.x, y, label, points.target == label)
    if len(names) == 1:
        axes.set_yticks([])

    def redraw(other: Heatmap) -> Artist:
        image.set_data(paint(other, kind, points.span))
        return image

    return redraw


def _spread(points: Points) -> Points:
    """The points of one category would all lie on each other."""
    moved: dict[str, Any] = {
        axis: getattr(points, axis) + 0.7 * (points.row * step % 1 - 0.5)
        for axis, step, labels in zip("xy", SPREADING, points.categories, strict=False)
        if labels
    }
    return replace(points, **moved)


def _draw_fitted_curve(axes: Axes, shown_run: ShownRun, heatmap: Heatmap) -> Redraw:
    points = _spread(shown_run.points)
    scatter(axes, points, points.x, points.target, 0, np.ones(len(points.x), bool))
    axes.margins(x=0, y=0.12)
    axes.set_ylim(axes.get_ylim())  # a wild polynomial leaves the picture; the data stays in it
    axes.set_ylabel(literal(shown_run.state.spec.target), fontsize=9, labelpad=2)
    [line] = axes.plot(heatmap.x, heatmap.values[0], color=VALUE_COLOURS[-1], lw=2)

    def redraw(other: Heatmap) -> Artist:
        line.set_ydata(other.values[0])
        return line

    return redraw


def scatter(
    axes: Axes, points: Points, x: Floats, y: Floats, label: int, chosen: np.ndarray
) -> None:
    for held_out in (False, True):
        shown = chosen & (points.held_out == held_out)
        if shown.any():
            axes.scatter(
                x[shown],
                y[shown],
                s=_size(points) * (1.25 if marker(label) in "^v<>" else 1),
                marker=marker(label),
                facecolors="white" if held_out else colour(label),
                edgecolors=colour(label) if held_out else INK,
                linewidths=0.8 if held_out else 0.3,
            )


def _size(points: Points) -> float:
    return min(22, max(5, 7000 / len(points.x)))


def slice_note(shown_run: ShownRun) -> str:
    return "" if shown_run.state.data.image else held_features(shown_run.points.fixed)


def draw_legend(sheet: Sheet, shown_run: ShownRun, left: float, top: float) -> None:
    classes = shown_run.state.data.classes
    entries = {
        Line2D([], [], ls="", marker=marker(i), mfc=colour(i), mec=INK, mew=0.4): literal(name, 18)
        for i, name in enumerate(classes[:MOST_IN_LEGEND])
    }
    if len(classes) > MOST_IN_LEGEND:
        entries[Line2D([], [], ls="")] = _("and {count} more", count=len(classes) - MOST_IN_LEGEND)
    if not classes and len(shown_run.state.spec.heatmaps.axes) > 1:
        name, (low, high) = literal(shown_run.state.spec.target, 18), shown_run.points.span
        for ink, value in zip(VALUE_COLOURS, (low, (low + high) / 2, high), strict=True):
            entries[Line2D([], [], ls="", marker="s", mfc=ink, mec=INK, mew=0.4)] = number(
                value, ".3g"
            )
        entries[Line2D([], [], ls="")] = name
    if shown_run.points.held_out.any():
        entries[Line2D([], [], ls="", marker="o", mfc="white", mec=INK)] = _("held out")
    across, down = sheet.get_size_inches()
    sheet.legend(
        entries.keys(),
        entries.values(),
        loc="upper left",
        bbox_to_anchor=(left / across, 1 - top / down),
        ncols=7,
        frameon=False,
        fontsize=9,
        borderaxespad=0,
        handletextpad=0.1,
        columnspacing=0.9,
    )


def _edges(centres: Sequence[float]) -> tuple[float, float]:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 1
    return centres[0] - half, centres[-1] + half


def _lane(label: int, heatmap: Heatmap) -> float:
    """With one feature, each class gets a line of its own, so that points do not cover others."""
    return 2 * (label + 1) / (len(heatmap.classes) + 1) - 1
