"""Metrics against epochs."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import (
    LogLocator,
    MaxNLocator,
    NullFormatter,
)

from fnnlab_shared.i18n import _, marked, translated
from fnnlab_shared.plots.canvas import FAINT, literal, ticks_as
from fnnlab_shared.plots.palette import RUN_COLOURS
from fnnlab_shared.plots.shown_run import ShownRun
from fnnlab_shared.wording import word

PART_STYLES = {"train": "-", "validation": "--", "test": ":"}
TITLES = {
    "accuracy": marked("Accuracy"),
    "r2": "R²",
    "cce": marked("Measured as cross entropy"),
    "rmse": marked("Root mean squared error, in original units"),
    "mse": marked("Measured as squared error"),
}


def draw_curves(axes: Axes, shown_runs: Sequence[ShownRun], score: str) -> None:
    for shown_run, ink in zip(shown_runs, RUN_COLOURS, strict=False):
        for name, part in shown_run.metrics.parts.items():
            style, shown = PART_STYLES[name], slice(shown_run.state.spec.kind.first_epoch, None)
            axes.plot(shown_run.metrics.epoch[shown], part[score][shown], style, color=ink, lw=1.2)
        if (first := shown_run.first_perfect_epoch) is not None:
            axes.axvline(first, color=ink, lw=0.7, ls=(0, (4, 3)), alpha=0.7)
            axes.plot(first, shown_run.metrics.train[score][first], "*", ms=10, color=ink)
    axes.set_title(translated(TITLES[score]), loc="left", fontsize=10, pad=4)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e6e6", lw=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.margins(x=0.01)
    if score in ("accuracy", "r2"):
        _zoom_to_the_top(axes, shown_runs, score)
    else:
        _log_scale(axes)


def draw_key(axes: Axes, shown_runs: Sequence[ShownRun]) -> None:
    entries = {}
    for shown_run, ink in zip(shown_runs, RUN_COLOURS, strict=False):
        first = shown_run.first_perfect_epoch
        reached = "" if first is None else _(": 100% in epoch {first:,}", first=first)
        line = Line2D([], [], color=ink, marker="*" if reached else "", ms=8)
        entries[line] = literal(shown_run.label, 32) + reached
    parts = dict.fromkeys(name for shown_run in shown_runs for name in shown_run.metrics.parts)
    if len(parts) > 1:
        entries |= {Line2D([], [], color=FAINT, ls=PART_STYLES[name]): word(name) for name in parts}
    axes.legend(entries.keys(), entries.values(), fontsize=8, loc="lower right", framealpha=0.9)


def _zoom_to_the_top(axes: Axes, shown_runs: Sequence[ShownRun], score: str) -> None:
    """The first few epochs are guesses, and would squeeze the rest into a corner."""
    series = [
        part[score][max(len(part[score]) // 100, each.state.spec.kind.first_epoch) :]
        for each in shown_runs
        for part in each.metrics.parts.values()
    ]
    low = min(each.min(initial=1) for each in series)
    span = max(1 - low, 0.05)
    axes.set_ylim(max(1 - 1.15 * span, -0.02), 1 + 0.07 * span)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if score == "accuracy":
        axes.yaxis.set_major_formatter(ticks_as(".0%"))


def _log_scale(axes: Axes) -> None:
    if axes.dataLim.ymax <= 0:
        return
    axes.set_yscale("log", nonpositive="mask")
    decades = np.ptp(np.log10(axes.get_ylim()))
    steps = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.7 else range(1, 10)
    axes.yaxis.set_major_locator(LogLocator(subs=steps, numticks=12))
    axes.yaxis.set_major_formatter(ticks_as("g"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.tick_params(which="minor", length=0)
