"""What every explanation starts from: the map, and the row or place that was asked about."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.studies.drawing import MOST_COLOURS, axis, category_axis, mark
from fnnlab_shared.datasets.splits import TRAIN, UNUSED
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.seeds import sample
from fnnlab_shared.results.points import MOST_POINTS
from fnnlab_shared.specs.explanations import Focus
from fnnlab_shared.specs.findings import Mark, Panel

MOST_TERMS = 6


def figure(value: float, form: str = ".4g") -> str:
    """Whole digits are never cut off, and a minus is a minus."""
    form = ".0f" if form == ".4g" and 1e4 <= abs(value) < 1e12 else form
    return number(float(value) + 0.0, form).replace("-", "−")


def factor(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)


def joined(terms: Iterable[str], between: str = " + ") -> str:
    """The first few of many."""
    every = list(terms)
    return between.join(every[:MOST_TERMS] + ["…"] * (len(every) > MOST_TERMS))


class Scene:
    """A *point* has a value for each feature, in original units."""

    def __init__(self, model: FittedModel, focus: Focus) -> None:
        self.model, self.focus = model, focus
        self.examples, self.chosen, self.spec = model.examples, model.chosen, model.spec
        self.grid = self.examples.grid(2)  # its corners
        self.up = self.grid.y if len(self.grid.axes) > 1 else np.array([-1.0, 1.0])
        if focus.node is not None and not self.spec.takes("model.depth"):
            raise Invalid(_("Only a tree has nodes."), field="node")
        ways = (focus.row, focus.node, focus.y if focus.x is None else focus.x)
        if sum(way is not None for way in ways) > 1:
            raise Invalid(_("Ask about one thing: a row, a place or a node."), field="row")

    @cached_property
    def training(self) -> Integers:
        """Positions in the selection."""
        return np.flatnonzero(self.examples.parts == TRAIN)

    @cached_property
    def row(self) -> int | None:
        """The position in the selection of the row that was asked about."""
        if self.focus.row is None:
            return None
        if not len(found := self.model.select(row=self.focus.row)):
            raise Invalid(_("There is no complete row {row:,}.", row=self.focus.row), field="row")
        return int(found[0])

    @cached_property
    def point(self) -> Floats | None:
        if self.row is not None:
            return np.array(self.chosen.inputs[self.row])
        if self.focus.x is None and self.focus.y is None:
            return None
        point = self.grid.typical.copy()
        for name, at in zip("xy", self.grid.axes, strict=False):
            if (value := getattr(self.focus, name)) is None:
                raise Invalid(_("A place needs both x and y."), field=name)
            labels = self.chosen.features[at].labels
            point[at] = np.clip(round(value), 0, len(labels) - 1) if labels else value
        return point

    def name_of(self, point: Floats, row: int | None) -> str:
        if row is not None:
            return _("Row {row}", row=self.number_of(row))
        return _("The point ({values})", values="; ".join(self.cells(point, self.grid.axes)))

    def number_of(self, row: int) -> int:
        return int(self.chosen.source_rows[row]) + 1

    def cells(self, point: Floats, features: Iterable[int]) -> list[str]:
        columns = ((self.chosen.features[at], point[at]) for at in features)
        return [column.text(value) if column.labels else figure(value) for column, value in columns]

    def inputs_of(self, points: ArrayLike) -> Floats:
        return self.examples.encoding.apply(np.atleast_2d(points), float)

    def mark(
        self, kind: str, points: ArrayLike, label: str = "", colour: int | None = None
    ) -> Mark:
        x, *y = np.atleast_2d(points).T[self.grid.axes]
        return mark(kind, x, y[0] if y else 0 * x, label, colour)

    @property
    def is_plain(self) -> bool:
        """The inputs change evenly along the map, so a line stays a line."""
        has_categories = any(self.chosen.is_category[at] for at in self.grid.axes)
        encoding = self.examples.encoding
        return not (has_categories or encoding.products or encoding.sines)

    def map_with(self, overlay: list[Mark]) -> Panel:
        rows = sample(np.flatnonzero(self.examples.parts < UNUSED), MOST_POINTS)
        clouds = [
            self.mark("cloud", self.chosen.inputs[own], name * (label < MOST_COLOURS), label)
            for label, name in enumerate(self.chosen.classes)
            if len(own := rows[self.chosen.targets[rows] == label])
        ]
        columns = [self.chosen.features[at] for at in self.grid.axes]
        across, *up = (
            category_axis(each.name, each.labels) if each.labels else axis(each.name, ends)
            for each, ends in zip(columns, (self.grid.x, self.up), strict=False)
        )
        y = up[0] if up else axis("", self.up)
        return Panel(title=_("Map"), x=across, y=y, marks=clouds + overlay)
