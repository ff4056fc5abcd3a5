"""What a projection has shown."""

import numpy as np

from fnnlab_service.studies.drawing import MOST_PICTURES, category_axis, mark, panel, scatter, strip
from fnnlab_service.studies.projections import ProjectionReader
from fnnlab_shared.i18n import _, number
from fnnlab_shared.maths.seeds import sample
from fnnlab_shared.results.points import MOST_POINTS
from fnnlab_shared.specs.findings import Findings, Strip

MOST_BARS = 30


def projection_findings(reader: ProjectionReader) -> Findings:
    spec, cloud, result = reader.state.spec, reader.cloud, reader.result
    count, shares = spec.components, reader.explained
    shown = sample(np.arange(len(cloud.rows)), MOST_POINTS)
    colours = cloud.table.column(spec.target), cloud.source_rows[shown]
    names = [_("Component {number}", number=n + 1) for n in range(count)]
    title = "PCA" if reader.is_linear else _("Kernel PCA, {kernel}", kernel=spec.kernel)
    panels = [scatter(title, names, result["scores"][shown], *colours)]
    if len(spec.features) == 2 and cloud.encoding.width == 2:
        panels.insert(0, scatter(_("The data"), spec.features, cloud.rows[shown], *colours))
    bars = 100 * shares[: max(count, MOST_BARS)]
    numbers = np.arange(1, len(bars) + 1)
    marks = [
        mark("bars", numbers[:count], bars[:count], _("kept"), 0),
        mark("bars", numbers[count:], bars[count:], _("left out"), 9),
        mark("line", numbers, bars.cumsum(), _("running total"), 4),
    ]
    across = category_axis(_("Component"), list(map(str, numbers)), first=1)
    panels.append(panel(_("Explained variance"), across, "%", [each for each in marks if each.x]))
    facts = {"count": count, "inputs": cloud.encoding.width, "share": float(shares[:count].sum())}
    notes = [_("The colours show {name!r}.", name=spec.target)]
    if len(cloud.rows) < len(cloud.table) - reader.state.data.dropped_rows:
        notes.append(_("It is fitted to a random sample of {count:,} rows.", count=len(cloud.rows)))
    if dropped := reader.state.data.dropped_rows:
        notes.append(_("{count:,} row(s) with a missing value were left out.", count=dropped))
    rows = zip(
        result["values"][:count].tolist(), shares.tolist(), shares.cumsum().tolist(), strict=False
    )
    return Findings(
        headline=_("{count} of {inputs} dimensions keep {share:.1%} of the variance.", **facts)
        if reader.is_linear
        else _(
            "{count} component(s) keep {share:.1%} of the variance in the kernel's feature space.",
            **facts,
        ),
        notes=notes,
        table=[
            [_("Component"), _("Eigenvalue"), _("Share"), _("running total")],
            *(
                [str(n), number(v, ".4g"), number(s, ".1%"), number(t, ".1%")]
                for n, (v, s, t) in enumerate(rows, 1)
            ),
        ],
        panels=panels,
        strips=_pictures(reader),
    )


def _pictures(reader: ProjectionReader) -> list[Strip]:
    image, rows = reader.state.data.image, reader.cloud.rows
    rebuilt = reader.project(rows[:MOST_PICTURES])[1] if image and reader.is_linear else None
    if rebuilt is None or image is None:
        return []
    span, axes = (rows.min(), rows.max()), reader.result["axes"].T
    reach = np.abs(axes).max()
    return [
        strip(_("Original"), rows, image, span),
        strip(_("Rebuilt from {count} number(s)", count=len(axes)), rebuilt, image, span),
        strip(_("The components"), axes, image, (-reach, reach)),
    ]
