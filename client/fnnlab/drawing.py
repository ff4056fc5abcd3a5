"""Figures, reports and notebook output, for one run or several."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from fnnlab.errors import Invalid, NotFound
from fnnlab.findings import Findings
from fnnlab_shared import wording
from fnnlab_shared.i18n import _, speaking
from fnnlab_shared.plots.palette import RUN_COLOURS
from fnnlab_shared.plots.score_table import results_table
from fnnlab_shared.plots.shown_run import ShownRun, last_epoch, telling_epoch, telling_rows
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.results.metrics import Metrics
from fnnlab_shared.results.points import Points
from fnnlab_shared.specs.replies import Predictions, RunState
from fnnlab_shared.tabular import Tabular, html_image, html_table, html_text

if TYPE_CHECKING:
    from fnnlab_shared.plots.canvas import Sheet

FORMATS = (".png", ".svg", ".pdf", ".html", ".gif")
Epoch = int | Literal["last", "best"]


def check_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise Invalid(_("The ending of {name!r} names no format.", name=path.name), choices=FORMATS)


class RunResults(Protocol):
    """What is drawn of a run."""

    state: RunState

    def frames(self) -> list[int]: ...
    def metrics(self) -> Metrics: ...
    def points(self) -> Points: ...
    def heatmap(self, epoch: int) -> Heatmap: ...
    def rows(self, epoch: int) -> Predictions: ...


class Drawable(Tabular, ABC):
    """matplotlib takes half a second to load, so each method here imports it only when called."""

    @property
    @abstractmethod
    def runs(self) -> Sequence[RunResults]: ...

    if TYPE_CHECKING:

        @property
        def language(self) -> str: ...

    @property
    def has_findings(self) -> bool:
        """Its picture is that of its findings, and not heatmaps side by side."""
        return False

    def findings(self) -> Findings:
        raise NotFound(_("Only a study, a projection or an autoencoder has findings."))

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
            raise NotFound(_("There is nothing to draw: no epoch has been stored."))
        return shown_runs

    def plot(self, epoch: Epoch | None = None) -> "Sheet":
        """Heatmaps and curves. Several runs are shown where the first of them reached 100%."""
        from fnnlab_shared.plots.figure import comparison_figure

        if self.has_findings:
            return self.findings().plot()
        with speaking(self.language):
            shown_runs = self.shown_runs()
            return comparison_figure(shown_runs, choose_epoch(shown_runs, epoch))

    def save(self, path: str | PathLike[str], epoch: Epoch | None = None) -> Path:
        """The figure as .png, .svg or .pdf, a report as .html, or an animation as .gif."""
        from fnnlab_shared.plots import animation, report

        if self.has_findings:
            return self.findings().save(path)
        path = Path(path)
        check_format(path)
        with speaking(self.language):
            if (kind := path.suffix.lower()[1:]) == "html":
                shown_runs = self.shown_runs()
                content = report.report(shown_runs, choose_epoch(shown_runs, epoch)).encode()
            elif kind == "gif":
                content = animation.animation(self.shown_runs())
            else:
                content = self.plot(epoch).to_bytes(kind)
        path.write_bytes(content)
        return path

    def _repr_html_(self) -> str:
        states = [run.state for run in self.runs]
        if not states or (self.has_findings and not all(run.ended for run in states)):
            return html_text(repr(self))
        if self.has_findings:
            return self.findings()._repr_html_()
        specs = [run.spec for run in states]
        with speaking(self.language):
            rows = {"": wording.labels(specs), **results_table(states)}
            html = html_text(*map(wording.headline, states[:2]), bold=True)
            html += html_table([title, *cells] for title, cells in rows.items())
            remarks = dict.fromkeys(text for run in states for text in wording.remarks(run))
            html += html_text(*remarks, wording.caveat(specs))
        if len(states) <= len(RUN_COLOURS) and all(run.summary for run in states):
            html += html_image(self.plot().to_bytes("png"), _("Heatmaps and curves"))
        return html


def choose_epoch(shown_runs: list[ShownRun], epoch: Epoch | None) -> int:
    last = last_epoch(shown_runs)
    if epoch is None:
        return telling_epoch(shown_runs)
    if epoch == "last":
        return last
    if epoch == "best":
        summary = shown_runs[0].state.summary
        if summary is None or summary.best_validation_epoch is None:
            raise Invalid(_("Only a run with a validation part has a best epoch."), field="epoch")
        epoch = summary.best_validation_epoch
    if not 0 <= epoch <= last:
        raise Invalid(_("There are epochs 0 to {last:,}.", last=last), field="epoch")
    for shown_run in shown_runs:  # no other epoch is to stand in for one that was asked for
        shown_run.fetch_heatmap(min(epoch, shown_run.frames[-1]))
    return epoch
