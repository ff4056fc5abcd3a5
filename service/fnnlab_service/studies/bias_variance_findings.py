"""What a study of fresh samples has shown."""

from collections.abc import Sequence

import numpy as np

from fnnlab_service.store.store import Store
from fnnlab_service.studies.bias_variance import decompositions
from fnnlab_service.studies.drawing import axis, mark, panel
from fnnlab_service.studies.labels import Labels
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_service.studies.students_t import EXACT, Scores, any_differ, differ, logarithms
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.findings import Axis, Findings, Panel
from fnnlab_shared.specs.study import Decomposition

MOST_FITS = 100
PEAK = 1.25  # times the error on both sides of it
FITTED = 0.25  # at a peak, the training error is less than this share of the test error
RIPPLE = 0.1  # a rise below this share of the first error is no peak
CAPACITIES = (["architecture.hidden"], ["derived.degree"])


def bias_variance_findings(store: Store, results: StudyResults) -> Findings:
    decomposed, labels = decompositions(store, results), Labels(results)
    found = [each for each, _errors in decomposed]
    errors = [logarithms(each) for _found, each in decomposed]
    if not found:
        return Findings(headline=_("No setting finished all its runs."))
    names = _("Bias²"), _("Variance"), _("Noise"), _("Sum"), _("Test error"), _("Training error")
    columns = np.array(
        [
            [
                d.bias2,
                d.variance,
                d.noise,
                d.bias2 + d.variance + d.noise,
                d.test_error,
                d.train_error,
            ]
            for d in found
        ]
    ).T
    total, error, places = columns[3], columns[4], labels.places[[each.setting for each in found]]
    best = int(error.argmin())
    notes = [
        _(
            "Bias², variance and noise add up to the error on new rows. With these samples, the "
            "two differ by {gap:.1%} at most.",
            gap=float(np.max(np.abs(total - error) / np.where(error > 0, error, 1))),
        )
    ]
    shown = [0, best, len(found) - 1]
    grows = list(results.study.design.vary) in CAPACITIES and not labels.axis.ticks
    if peak := grows and _peak(found, errors):
        notes.append(
            _(
                "Double descent: the error peaks at {setting}, and then falls from {high:.3g} to "
                "{low:.3g}.",
                setting=labels.of(found[peak].setting),
                high=float(error[peak]),
                low=float(error[peak:].min()),
            )
        )
        shown = [int(error[:peak].argmin()), peak, len(found) - 1]
    elif grows:
        notes.append(_("These numbers show no second descent."))
    headline = _("The test error is lowest at {setting}.", setting=labels.of(found[best].setting))
    if len(found) == 1:
        headline = _("The test error is {error:.3g}.", error=float(error[0]))
    elif results.varies_only_seeds or not any_differ([errors[at] for at in error.argsort()]):
        headline = _(
            "No difference beyond chance between these {count} settings.", count=len(found)
        )
    kinds = ("line", "line", "dashes", "line", "points", "dashes")
    looks = zip(kinds, columns, names, (0, 1, 9, None, 4, 3), strict=True)
    marks = [mark(kind, places, values, name, colour) for kind, values, name, colour in looks]
    floor = min(error.min() / 30, columns[2].max() or np.inf) * (error.max() > 5 * error.min())
    overview = panel(
        _("What the error is made of"),
        labels.axis,
        axis(_("Mean squared error"), error, [floor], log=bool(floor)),
        marks,
    )
    return Findings(
        headline=headline,
        notes=notes,
        table=[
            [labels.varied, *names],
            *(
                [labels.values[d.setting], *(number(v, ".3g") for v in row)]
                for d, row in zip(found, columns.T.tolist(), strict=True)
            ),
        ],
        panels=[overview, *(_fits(found[at], labels) for at in dict.fromkeys(shown))],
    )


def _peak(found: list[Decomposition], errors: Sequence[Scores]) -> int | None:
    """Where the error has risen after a first descent, and before a second.

    All three must be beyond chance, and the peak must come from fitting the rows too closely.
    """
    error = np.array([each.test_error for each in found]) + EXACT
    for peak in sorted(range(2, len(found) - 1), key=lambda at: -error[at]):
        before, after = int(error[:peak].argmin()), peak + 1 + int(error[peak + 1 :].argmin())
        slopes = (0, before), (peak, before), (peak, after)
        if (
            error[peak] > PEAK * max(error[before], error[after])
            and error[peak] - error[before] > RIPPLE * error[0]
            and found[peak].train_error < FITTED * error[peak]
            and all(
                np.median([*errors[high].values()]) > np.median([*errors[low].values()])
                and differ(errors[high], errors[low], tries=len(slopes))
                for high, low in slopes
            )
        ):
            return peak
    return None


def _fits(found: Decomposition, labels: Labels) -> Panel:
    marks = [mark("faint line", found.x, fit, colour=0) for fit in found.fits[:MOST_FITS]]
    marks[0].label = _("{count} fits", count=len(marks))
    marks += [
        mark("line", found.x, found.mean, _("their mean"), 4),
        mark("dashes", found.x, found.truth, _("the truth")),
    ]
    reach = 1.8 * max(np.abs(found.truth).max(), found.noise**0.5)
    return panel(labels.of(found.setting), "x1", Axis(label="y", span=[-reach, reach]), marks)
