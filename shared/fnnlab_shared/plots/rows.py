"""Pictures of single rows: misread digits, and predicted against true values."""

import numpy as np
from matplotlib.axes import Axes

from fnnlab_shared.i18n import _
from fnnlab_shared.plots.canvas import FAINT, literal
from fnnlab_shared.plots.palette import colour
from fnnlab_shared.plots.shown_run import ShownRun

ACROSS, DOWN = 4, 8


def draw_misread(axes: Axes, shown_run: ShownRun, epoch: int, shape: list[int]) -> int:
    """The pictures that the network got most wrong. Returns how many it got wrong in all."""
    worst, (height, width) = shown_run.rows(epoch), shape
    rows = worst.rows[: ACROSS * DOWN]
    darkest = max((float(value) for row in rows for value in row.inputs), default=1)
    for index, row in enumerate(rows):
        top, left = divmod(index, ACROSS)
        pixels = np.array(row.inputs, float).reshape(height, width)
        place = (left + 0.15, left + 0.85, top + 0.72, top + 0.08)
        axes.imshow(pixels, "Greys", vmin=0, vmax=darkest, extent=place, aspect="auto")
        text = literal(
            _("{target} read as {predicted}", target=row.target, predicted=row.predicted)
        )
        axes.text(left + 0.5, top + 0.9, text, ha="center", fontsize=7.5)
    axes.set(xlim=(0, ACROSS), ylim=(DOWN, 0), xticks=[], yticks=[], frame_on=False)
    return worst.total


def draw_agreement(axes: Axes, shown_run: ShownRun, epoch: int) -> None:
    """A perfect regression would put every row on the diagonal."""
    rows, name = shown_run.rows(epoch).rows, shown_run.state.spec.target
    for held_out in (False, True):
        shown = [row for row in rows if (row.part != "train") == held_out]
        true, predicted = (
            np.array([getattr(r, n) for r in shown]) for n in ("target", "predicted")
        )
        face = "white" if held_out else colour(0)
        axes.scatter(true, predicted, 12, facecolors=face, edgecolors=colour(0), linewidths=0.7)
    axes.plot(shown_run.points.span, shown_run.points.span, color=FAINT, lw=1)
    axes.set_xlabel(literal(_("true {name}", name=name)), fontsize=9, labelpad=2)
    axes.set_ylabel(_("predicted"), fontsize=9, labelpad=2)
