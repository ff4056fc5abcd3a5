"""A report as one HTML file that loads nothing from anywhere."""

from collections.abc import Sequence

from fnnlab_shared import wording
from fnnlab_shared.plots.animation import animation
from fnnlab_shared.plots.exhibit import Exhibit
from fnnlab_shared.plots.figure import comparison_figure
from fnnlab_shared.plots.pages import templates


def report(exhibits: Sequence[Exhibit], epoch: int) -> str:
    states = [exhibit.state for exhibit in exhibits]
    return templates.get_template("report.html").render(
        exhibits=exhibits,
        settings=wording.shared_settings(states),
        verdict=wording.verdict(states),
        headline=wording.headline,
        percent=wording.percent,
        caveat=wording.caveat([state.spec for state in states]),
        table=wording.results_table(states),
        remarks=wording.remarks,
        figure=comparison_figure(exhibits, epoch).to_bytes("png"),
        animation=animation(exhibits),
        credit=states[0].data.credit,
    )
