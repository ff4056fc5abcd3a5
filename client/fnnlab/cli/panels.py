"""Curves and maps of some runs, side by side in the terminal."""

from collections.abc import Sequence

import numpy as np
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from fnnlab.cli import charts
from fnnlab.cli.output import console, say
from fnnlab.cli.text import printable
from fnnlab_shared import wording
from fnnlab_shared.i18n import _
from fnnlab_shared.plots.shown_run import ShownRun
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.specs.study import is_a_race

GAP = 3
WIDEST_MAP = 44
MOST_PICTURES = 4


def draw(shown_runs: list[ShownRun], epoch: int) -> None:
    panels = max(len(shown_runs), 2)
    width = min(WIDEST_MAP, (console.width - GAP * (panels - 1)) // panels) // 2 * 2
    if len({(e.state.spec.task, e.state.spec.dataset) for e in shown_runs}) > 1 or width < 20:
        return
    if console.is_terminal and is_a_race([each.state for each in shown_runs]):
        _draw_curves(shown_runs, width)
    if shape := shown_runs[0].state.data.image:
        for shown_run in shown_runs:
            _draw_misread(shown_run, epoch, shape)
    else:
        _draw_maps(shown_runs, [shown_run.heatmap(epoch) for shown_run in shown_runs], width)


def _draw_maps(shown_runs: list[ShownRun], maps: list[Heatmap], width: int) -> None:
    coloured = console.is_terminal and not console.no_color and console.color_system is not None
    spec, points, classes = shown_runs[0].state.spec, shown_runs[0].points, maps[0].classes
    titles = [Text(printable(shown_run.label), "bold") for shown_run in shown_runs]
    captions = [e.caption(m.epoch) for e, m in zip(shown_runs, maps, strict=True)]
    if coloured and classes and len(maps) == 1:
        pair = [charts.colour_map(maps[0], kind, width) for kind in ("probability", "argmax")]
        _side_by_side(width, [_("Probability: white is unsure"), _("Decision")], pair)
        say(captions[0])
    elif not classes and len(maps[0].y) == 1:
        _side_by_side(width, titles, captions, [charts.fitted_curve(m, width) for m in maps])
    elif coloured:
        _side_by_side(
            width, titles, captions, [charts.colour_map(m, "argmax", width) for m in maps]
        )
    else:
        _side_by_side(width, titles, captions, [charts.plain_map(each, width) for each in maps])
    axes = zip(
        (_("across"), _("up")), [*spec.heatmaps.axes, *[spec.target] * (not classes)], strict=False
    )
    note = ", ".join(f"{name} {way}" for way, name in axes)
    note += f". {held}" if (held := wording.held_features(points.fixed)) else ""
    key = charts.class_key(classes, coloured).append("   " * bool(classes))
    console.print(key.append(printable(note), "dim"), end="\n\n")


def _draw_misread(shown_run: ShownRun, epoch: int, shape: list[int]) -> None:
    page = shown_run.rows(epoch)
    rows = page.rows[:MOST_PICTURES]
    say(_("{label}: {total} misread", label=shown_run.label, total=page.total), "bold")
    if rows:
        pictures = [charts.picture(np.array(row.inputs, float).reshape(shape)) for row in rows]
        captions = [
            printable(_("{target} read as {predicted}", target=row.target, predicted=row.predicted))
            for row in rows
        ]
        _side_by_side(len(pictures[0].plain.partition("\n")[0]), pictures, captions)
    say()


def _draw_curves(shown_runs: list[ShownRun], width: int) -> None:
    parts = [shown_run.metrics.train for shown_run in shown_runs]
    loss = "mse" if all(shown_run.state.spec.loss == "mse" for shown_run in shown_runs) else "cce"
    score, title = (
        ("accuracy", _("Training accuracy")) if "accuracy" in parts[0] else ("r2", _("Training R²"))
    )
    drawn = [
        charts.curves([part[loss] for part in parts], width, share=False),
        charts.curves([part[score].clip(0) for part in parts], width, share=True),
    ]
    _side_by_side(width, [_("Training loss as {loss}", loss=loss.upper()), title], drawn)
    names = zip(shown_runs, charts.CURVE_STYLES, strict=False)
    key = Text("   ").join(Text(f"⠒⠒ {printable(e.label)}", style) for e, style in names)
    console.print(key, end="\n\n")


def _side_by_side(width: int, *rows: Sequence[RenderableType]) -> None:
    grid = Table.grid(padding=(0, GAP, 0, 0))
    for _cell in rows[0]:
        grid.add_column(min_width=width, max_width=width, no_wrap=True)
    for row in rows:
        grid.add_row(*row)
    console.print(grid)
