"""Heatmaps: drawing one from a model, and the compact form in which it is stored and sent."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.models.model import Model
from fnnlab_shared.models.network import Network
from fnnlab_shared.packing import Arrays, pack, unpack

GZIP = 31
OUTPUTS_AT_ONCE = 1_000_000
LEVELS = 255  # a stored probability is a whole number of 255ths
VALUE_LEVELS = 65_535  # a regression's values are spread over these, from lowest to highest
WILD = 30  # times the targets' range. Those levels would show such a fit as a staircase.


def compress(packed: bytes) -> bytes:
    """As gzip, which HTTP clients undo by themselves."""
    return zlib.compress(packed, level=1, wbits=GZIP)


def _differences(grid: Integers) -> Integers:
    """Each cell less the one to its left, then less the one below, wrapping around.

    A smooth picture becomes mostly zeros. Summing along both axes gives it back exactly.
    """
    for plane in grid.reshape(-1, *grid.shape[-2:]):  # in place, as there may be many large ones
        plane[:, 1:] -= plane[:, :-1]
        plane[1:] -= plane[:-1]
    return grid


def _summed(arrays: Arrays, name: str) -> Integers:
    if name not in arrays:
        return np.zeros(0, np.uint8)
    kind = arrays[name].dtype
    grid: Integers = arrays[name].cumsum(-1, kind)
    return grid.cumsum(-2, kind, out=grid)


class Painter:
    """Evaluates models over the grid of one run's examples."""

    def __init__(self, examples: Examples, resolution: int) -> None:
        self.examples, self.grid = examples, examples.grid(resolution)
        self.cells = examples.encoding.apply(self.grid.points(), examples.spec.dtype)
        self.shape = (len(self.grid.y), len(self.grid.x))

    def heatmap(self, model: Model, epoch: int) -> bytes:
        if self.examples.spec.task == "autoencoder":
            raise NotFound(_("An autoencoder has no heatmap. See its codes and its findings."))
        arrays, grids = self._place(epoch), Arrays()
        if self.examples.selection.classes:
            grids["totals"], grids["argmax"] = self._classified(model)
        else:
            values = self.examples.in_original_units(np.nan_to_num(model.predict(self.cells)[1][0]))
            low, high = arrays["range"] = np.array([values.min(), values.max()], float)
            if high - low > WILD * np.ptp(self.examples.selection.targets):
                arrays["exact"] = values.astype(float).reshape(self.shape)
            else:
                levels = np.rint((values - low) / (high - low or 1) * VALUE_LEVELS)
                grids["values"] = levels.astype(np.uint16).reshape(self.shape)
        return pack(arrays | {name: _differences(grid) for name, grid in grids.items()})

    def _classified(self, model: Model) -> tuple[Integers, Integers]:
        """Running totals over the classes, whose last is always 1 and is left out; and argmax."""
        count = len(self.examples.selection.classes)
        totals = np.zeros((count - 1, len(self.cells)), np.uint8)
        argmax = np.zeros(len(self.cells), np.min_scalar_type(count))
        for start in range(0, len(self.cells), step := OUTPUTS_AT_ONCE // count):
            some = slice(start, start + step)
            _logits, outputs, argmax[some] = model.predict(self.cells[some])
            totals[:, some] = np.rint(np.stack(list(accumulate(outputs[:-1]))) * LEVELS)
        return totals.reshape(-1, *self.shape), argmax.reshape(self.shape)

    def units(self, network: Network) -> list[Floats]:
        """What each hidden unit gives: for each layer (units, y, x)."""
        return [np.nan_to_num(a).reshape(-1, *self.shape) for a in network.hidden(self.cells)]

    def _place(self, epoch: int) -> Arrays:
        ends = [0, -1]
        return {"epoch": np.array(epoch, np.int32), "x": self.grid.x[ends], "y": self.grid.y[ends]}


@dataclass(frozen=True, eq=False)
class Heatmap:
    """What a network answers over a grid of inputs, in original units.

    A classifier fills `probabilities` and `argmax`, a regression `values`. The others are empty.
    """

    epoch: int
    x: Floats
    y: Floats
    classes: list[str]
    levels: Integers  # (classes, y, x): the probabilities in 255ths, an eighth of their size
    argmax: Integers  # (y, x), taken before the probabilities were rounded
    values: Floats  # (y, x)

    @cached_property
    def probabilities(self) -> Floats:
        """(classes, y, x)"""
        return self.levels / LEVELS

    @classmethod
    def from_packed(cls, packed: bytes, classes: list[str]) -> Self:
        arrays = unpack(packed)
        [(height, width)] = (arrays[n].shape for n in ("argmax", "values", "exact") if n in arrays)
        totals = _summed(arrays, "totals")
        low, high = arrays.get("range", (0, 0))
        none, whole = np.array([0, LEVELS], np.uint8)
        return cls(
            epoch=int(arrays["epoch"]),
            x=np.linspace(arrays["x"][0], arrays["x"][1], width),
            y=np.linspace(arrays["y"][0], arrays["y"][1], height),
            classes=classes,
            levels=np.diff(totals, axis=0, prepend=none, append=whole) if classes else totals,
            argmax=_summed(arrays, "argmax"),
            values=arrays.get(
                "exact", low + _summed(arrays, "values") * ((high - low) / VALUE_LEVELS)
            ),
        )
