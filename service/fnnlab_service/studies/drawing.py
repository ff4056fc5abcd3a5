"""What all findings are made with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fnnlab_shared.datasets import suggestions
from fnnlab_shared.datasets.table import Column
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.specs.findings import Axis, Mark, Panel, Strip

MOST_TICKS = 12
MOST_COLOURS = 12
MOST_PICTURES = 12


def mark(
    kind: Any, x: ArrayLike, y: ArrayLike, label: str = "", colour: int | None = None, **band: Any
) -> Mark:
    numbers = {
        name: _rounded(each) for name, each in {"x": x, "y": y, **band}.items() if each is not None
    }
    return Mark(kind=kind, label=label, colour=colour, **numbers)


def _rounded(values: ArrayLike) -> Any:
    """To five digits, which no eye can tell from more, after those that all values share."""
    exact = np.nan_to_num(np.ravel(values).astype(float)).clip(-1e300, 1e300)
    size, spread = np.abs(exact).max(initial=0), np.ptp(exact) if len(exact) else 0
    digits = 5 + int(np.log10(max(size / spread, 1))) if spread else 17
    return [float(f"{each:.{digits}g}") for each in exact.tolist()]


def axis(label: str, *values: ArrayLike, log: bool = False) -> Axis:
    """With room for all the values."""
    every = np.concatenate([np.ravel(each) for each in values]).astype(float)
    if log := bool(log and (every > 0).any()):
        every = np.log10(every[every > 0])
    low, high = every.min(), every.max()
    margin = 0.05 * (high - low) or 0.05 * abs(low) or 0.5
    span = np.array([low - margin, high + margin])
    return Axis(label=label, span=(10**span if log else span).tolist(), log=log)


def category_axis(label: str, names: Sequence[str], first: int = 0) -> Axis:
    ticks = dict(list(enumerate(names, first))[:: -(-len(names) // MOST_TICKS)])
    return Axis(label=label, span=[first - 0.6, first + len(names) - 0.4], ticks=ticks)


def panel(title: str, across: Axis | str, up: Axis | str, marks: list[Mark]) -> Panel:
    """An axis that is given only by its label is made to fit the marks."""
    if isinstance(across, str):
        across = axis(across, *(each.x for each in marks))
    if isinstance(up, str):
        ends = [end for each in marks for end in (each.y, each.low, each.high) if end]
        up = axis(up, *ends, *([0] for each in marks if each.kind == "bars"))
    return Panel(title=title, x=across, y=up, marks=marks)


def scatter(
    title: str, names: Sequence[str], places: Floats, column: Column, rows: Integers
) -> Panel:
    """The first two columns of `places`, or a single one against the row, coloured by `column`."""
    x, y = places.T[:2] if places.shape[1] > 1 else (places[:, 0], rows + 1)
    known = ~np.isnan(column.values[rows])
    marks = [] if known.all() else [mark("cloud", x[~known], y[~known], "–")]
    labels, groups = _groups(column, rows[known]) if known.any() else ([], rows[known])
    for at, label in enumerate(labels):
        marks.append(mark("cloud", x[known][groups == at], y[known][groups == at], label, at))
    return panel(title, names[0], names[1] if places.shape[1] > 1 else _("Row"), marks)


def _groups(column: Column, rows: Integers) -> tuple[list[str], Integers]:
    if suggestions.task_of(column) == "classification":
        labels, groups = column.distinct(rows)
        return (labels, groups) if len(labels) <= MOST_COLOURS else ([""], groups * 0)
    edges = np.quantile(column.values[rows], [0, 1 / 3, 2 / 3, 1])
    labels = [
        f"{column.name} {number(edges[n], '.4g')} … {number(edges[n + 1], '.4g')}" for n in range(3)
    ]
    return labels, np.searchsorted(edges[1:3], column.values[rows])


def strip(label: str, rows: Floats, image: list[int], span: tuple[float, float]) -> Strip:
    shares = ((rows[:MOST_PICTURES] - span[0]) / (span[1] - span[0] or 1)).clip(0, 1)
    return Strip(label=label, pictures=shares.astype(float).round(2).reshape(-1, *image).tolist())
