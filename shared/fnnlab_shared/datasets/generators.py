"""Datasets drawn from a seed: shapes to classify, and functions to fit. All lie in [−1, 1]."""

from collections.abc import Callable
from functools import lru_cache
from string import ascii_uppercase
from typing import Any

import numpy as np

from fnnlab_shared.datasets.formulas import Formula
from fnnlab_shared.datasets.suggestions import task_of
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.portable import exp, sin_pi
from fnnlab_shared.specs.limits import at_most
from fnnlab_shared.specs.run import Generator

# A shape gets each row's class and two uniform numbers in [0, 1), and returns the row's place in
# the plane as a complex number.
Places = Any
Shape = Callable[[Integers, Floats, Floats], Places]


def _turned(turns: np.ndarray) -> Places:
    return sin_pi(2 * turns + 0.5) + 1j * sin_pi(2 * turns)


def circle(label: Integers, u: Floats, v: Floats) -> Places:
    """A disc inside a ring."""
    return np.where(label == 0, 0.45 * np.sqrt(u), 0.7 + 0.3 * u) * _turned(v)


def xor(label: Integers, u: Floats, v: Floats) -> Places:
    """Opposite quadrants share a class."""
    quadrant = label + 2 * (np.arange(len(label)) // 2 % 2)
    return ((0.06 + 0.94 * u) + 1j * (0.06 + 0.94 * v)) * np.array([1, 1j, -1, -1j])[quadrant]


def blobs(label: Integers, u: Floats, v: Floats) -> Places:
    """Points on a circle; the noise makes them clouds."""
    return 0.65 * _turned(label / (label.max() + 1) + 1 / 8)


def spiral(label: Integers, u: Floats, v: Floats) -> Places:
    """An arm for each class. More arms wind less, so that the gap between them stays the same."""
    arms = label.max() + 1
    radius = 0.1 + 0.9 * np.sqrt(u)
    return radius * _turned((label + 3 * radius) / arms)


def moons(label: Integers, u: Floats, v: Floats) -> Places:
    """Two half circles that reach into each other."""
    return (1 - 2 * label) * (_turned(u / 2) - (0.5 + 0.25j)) / 1.5


SHAPES: dict[str, Shape] = {shape.__name__: shape for shape in (circle, xor, blobs, spiral, moons)}
ANY_NUMBER_OF_CLASSES = ("blobs", "spiral")


def wave(x1: Floats) -> Places:
    return sin_pi(x1)


def plane(x1: Floats, x2: Floats) -> Places:
    return 0.6 * x1 + 0.4 * x2


def hills(x1: Floats, x2: Floats) -> Places:
    """Three hills and three hollows, in two rows."""
    peaks = [(0.65 * (n % 3 - 1), 0.9 * (n // 3) - 0.45, (-1) ** n) for n in range(6)]
    return sum(sign * exp(-((x1 - a) ** 2 + (x2 - b) ** 2) / 0.1) for a, b, sign in peaks)


# For regression: each function, and how many features it takes.
FUNCTIONS: dict[str, tuple[Callable[..., Floats], int]] = {
    "wave": (wave, 1),
    "plane": (plane, 2),
    "hills": (hills, 2),
}
FORMULA = "formula"  # the dataset whose function the user writes
MOST_FORMULA_WORK = 10_000_000  # rows times characters


def function_of(name: str, settings: Generator | None) -> tuple[Callable[..., Floats], int] | None:
    if name == FORMULA and settings:
        formula = Formula(settings.formula or "")
        return formula, formula.features
    return FUNCTIONS.get(name)


@lru_cache(maxsize=8)
def generate(name: str, settings: Generator) -> Table:
    if settings.formula is not None:
        if name != FORMULA:
            raise Invalid(
                _("Only this dataset takes a formula."), field="dataset", choices=[FORMULA]
            )
        most = MOST_FORMULA_WORK // (len(settings.formula) or 1)
        at_most(most, settings.size, _("rows"), "generator.size")
    random = np.random.default_rng(settings.seed)
    if known := function_of(name, settings):
        return _draw_values(*known, settings, random)
    return _draw_classes(name, settings, random)


def _rounded(values: Floats) -> Floats:
    return np.round(values, 4) + 0.0


def _draw_values(
    function: Callable[..., Floats], features: int, settings: Generator, random: np.random.Generator
) -> Table:
    """A formula that gives a few whole numbers draws classes, and the noise moves their points."""
    x = _rounded(random.uniform(-1, 1, (features, settings.size)))
    y = function(*x)
    if task_of(Column("y", y)) == "classification":
        x = _rounded(x + random.normal(0, settings.noise, x.shape))
    else:
        y = y + random.normal(0, settings.noise, settings.size)
        y = _rounded(y) if np.ptp(y) > 0.01 else y
    return Table((*(Column(f"x{n}", values) for n, values in enumerate(x, 1)), Column("y", y)))


def _draw_classes(shape: str, settings: Generator, random: np.random.Generator) -> Table:
    label = np.arange(settings.size) % settings.classes
    place = SHAPES[shape](label, *random.random((2, settings.size)))
    jitter = random.normal(0, settings.noise, (2, settings.size))
    x1, x2 = _rounded(np.stack([place.real, place.imag]) + jitter)
    names = tuple(_class_name(index) for index in range(settings.classes))
    return Table((Column("x1", x1), Column("x2", x2), Column("class", label.astype(float), names)))


def _class_name(index: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    lap, letter = divmod(index, len(ascii_uppercase))
    return ascii_uppercase[letter] + (str(lap + 1) if lap else "")
