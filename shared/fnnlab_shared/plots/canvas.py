"""Figures that need no window and no global state."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, ScalarFormatter

from fnnlab_shared.i18n import language, number, speaking

INK, FAINT = "#1a1a1a", "#666666"


class _Ticks(ScalarFormatter):
    """A figure may be drawn long after it was made, so this keeps the language of that time."""

    def __init__(self) -> None:
        super().__init__()
        self.mark = number(0.5, "g")[1]

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos).replace(".", self.mark)

    def get_offset(self) -> str:
        return super().get_offset().replace(".", self.mark)


def ticks_as(form: str) -> FuncFormatter:
    code = language.get()

    def label(value: float, _position: int) -> str:
        with speaking(code):
            return number(value, form)

    return FuncFormatter(label)


class Sheet(Figure):
    """A matplotlib figure, which Jupyter shows without being set up for it."""

    def __init__(self, width: float, height: float, dpi: int = 130) -> None:
        super().__init__((width, height), dpi=dpi, facecolor="white")
        self.raster: Any = FigureCanvasAgg(self)

    def place(self, left: float, top: float, width: float, height: float) -> Axes:
        """Axes at a position in inches. Fixed places draw in half the time of a layout engine."""
        across, down = self.get_size_inches()
        axes = self.add_axes(
            (left / across, 1 - (top + height) / down, width / across, height / down)
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(_Ticks())
        axes.tick_params(labelsize=8, length=2.5, color=FAINT)
        for spine in axes.spines.values():
            spine.set(color=FAINT, linewidth=0.6)
        return axes

    def write(self, left: float, top: float, text: str, **style: Any) -> None:
        across, down = self.get_size_inches()
        fitting = int((across - left) * 135 / style["fontsize"])  # letters, at their usual width
        self.text(left / across, 1 - top / down, literal(text, fitting), **style)

    def to_bytes(self, kind: str) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format=kind)
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.to_bytes("png")


def literal(text: str, longest: int = 45) -> str:
    """Text as matplotlib must be given it so as to print it unchanged, and not read it as TeX."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("$", r"\$")
