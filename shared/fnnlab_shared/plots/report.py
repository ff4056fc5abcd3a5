"""A report as one HTML file that loads nothing from anywhere."""

from collections.abc import Sequence

from fnnlab_shared import wording
from fnnlab_shared.plots.animation import animation
from fnnlab_shared.plots.figure import comparison_figure
from fnnlab_shared.plots.pages import templates
from fnnlab_shared.plots.score_table import results_table
from fnnlab_shared.plots.shown_run import ShownRun


def report(shown_runs: Sequence[ShownRun], epoch: int) -> str:
    states = [shown_run.state for shown_run in shown_runs]
    return templates.get_template("report.html").render(
        shown_runs=shown_runs,
        settings=wording.shared_settings(states),
        title=wording.against([shown_run.label for shown_run in shown_runs]),
        word=wording.word,
        verdict=wording.verdict(states),
        headline=wording.headline,
        percent=wording.percent,
        caveat=wording.caveat([state.spec for state in states]),
        table=results_table(states),
        remarks=wording.remarks,
        figure=comparison_figure(shown_runs, epoch).to_bytes("png"),
        animation=animation(shown_runs),
        credit=states[0].data.credit,
    )
