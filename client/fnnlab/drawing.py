"""Figures, reports and notebook output, for one run or several."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Sequence
from functools import cache, partial
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from fnnlab.errors import Invalid, NotFound
from fnnlab.findings import Findings
from fnnlab_shared import wording
from fnnlab_shared.plots.palette import RUN_COLOURS
from fnnlab_shared.plots.shown_run import ShownRun, last_epoch, telling_epoch, telling_rows
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.results.metrics import Metrics
from fnnlab_shared.results.points import Points
from fnnlab_shared.specs.replies import Predictions, RunState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf", ".html", ".gif")
Epoch = int | Literal["last", "best"]


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise Invalid(f"The ending of {path.name!r} names no format.", choices=FORMATS)


class RunResults(Protocol):
    """What is drawn of a run."""

    state: RunState

    def frames(self) -> list[int]: ...
    def metrics(self) -> Metrics: ...
    def points(self) -> Points: ...
    def heatmap(self, epoch: int) -> Heatmap: ...
    def rows(self, epoch: int) -> Predictions: ...


class Drawable(ABC):
    """matplotlib takes half a second to load, so each method here imports it only when called."""

    @property
    @abstractmethod
    def runs(self) -> Sequence[RunResults]: ...

    @property
    def has_findings(self) -> bool:
        """Its picture is that of its findings, and not heatmaps side by side."""
        return False

    def findings(self) -> Findings:
        raise NotFound("Only a study, a projection or an autoencoder has findings.")

    def shown_runs(self) -> list[ShownRun]:
        """Of the runs that have an epoch to show."""
        shown_runs = []
        for run, label in zip(
            self.runs, wording.labels([r.state.spec for r in self.runs]), strict=True
        ):
            if frames := run.frames():
                shown = (run.state, run.metrics(), run.points(), frames, cache(run.heatmap))
                shown_runs.append(
                    ShownRun(label, *shown, partial(run.rows, **telling_rows(run.state.data)))
                )
        if not shown_runs:
            raise NotFound("There is nothing to draw: no epoch has been stored.")
        return shown_runs

    def plot(self, epoch: Epoch | None = None) -> "Figure":
        """Heatmaps and curves. Several runs are shown where the first of them reached 100%."""
        from fnnlab_shared.plots.figure import comparison_figure

        if self.has_findings:
            return self.findings().plot()
        shown_runs = self.shown_runs()
        return comparison_figure(shown_runs, choose_epoch(shown_runs, epoch))

    def save(self, path: str | PathLike[str], epoch: Epoch | None = None) -> Path:
        """The figure as .png, .svg or .pdf, a report as .html, or an animation as .gif."""
        from fnnlab_shared.plots import animation, figure, report

        if self.has_findings:
            return self.findings().save(path)
        path = Path(path)
        check_format(path)
        shown_runs, kind = self.shown_runs(), path.suffix.lower()[1:]
        shown = choose_epoch(shown_runs, epoch)
        if kind == "html":
            content = report.report(shown_runs, shown).encode()
        elif kind == "gif":
            content = animation.animation(shown_runs)
        else:
            content = figure.comparison_figure(shown_runs, shown).to_bytes(kind)
        path.write_bytes(content)
        return path

    def _repr_html_(self) -> str:
        from fnnlab_shared.plots.figure import comparison_figure

        states = [run.state for run in self.runs]
        if self.has_findings:
            ended = all(run.ended for run in states)
            return _image(self.findings()._repr_png_(), "Findings") if ended else escape(repr(self))
        rows = {"": wording.labels([run.spec for run in states]), **wording.results_table(states)}
        html = "".join(f"<p><b>{escape(wording.headline(run))}</b></p>" for run in states[:2])
        html += "<table>"
        for title, cells in rows.items():
            html += f"<tr><th>{title}</th>{''.join(f'<td>{escape(c)}</td>' for c in cells)}</tr>"
        html += "</table>"
        html += "".join(f"<p>{escape(text)}</p>" for run in states for text in wording.remarks(run))
        html += f"<p>{escape(wording.caveat([run.spec for run in states]))}</p>"
        if 0 < len(states) <= len(RUN_COLOURS) and all(run.summary for run in states):
            shown_runs = self.shown_runs()
            picture = comparison_figure(shown_runs, telling_epoch(shown_runs)).to_bytes("png")
            html += _image(picture, "Heatmaps and curves")
        return html


def _image(png: bytes, text: str) -> str:
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img alt="{text}" style="max-width:100%" src="{source}">'


def choose_epoch(shown_runs: list[ShownRun], epoch: Epoch | None) -> int:
    last = last_epoch(shown_runs)
    if epoch is None:
        return telling_epoch(shown_runs)
    if epoch == "last":
        return last
    if epoch == "best":
        summary = shown_runs[0].state.summary
        if summary is None or summary.best_validation_epoch is None:
            raise Invalid("Only a run with a validation part has a best epoch.", field="epoch")
        epoch = summary.best_validation_epoch
    if not 0 <= epoch <= last:
        raise Invalid(f"There are epochs 0 to {last:,}.", field="epoch")
    for shown_run in shown_runs:  # no other epoch is to stand in for one that was asked for
        shown_run.fetch_heatmap(min(epoch, shown_run.frames[-1]))
    return epoch
