"""Tables by which to judge a run: which classes it confuses, and which columns it relies on."""

from rich.table import Table

from fnnlab.cli.output import table
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.captions import Confusion
from fnnlab_shared.specs.replies import Importance, RunState
from fnnlab_shared.specs.summary import PartSummary
from fnnlab_shared.wording import percent, rows_of, word

MOST_CLASSES = 12  # beyond these the matrix is too wide, and only precision and recall are shown


def confusion(
    run: RunState, name: str, part: PartSummary | Confusion, label: str = ""
) -> list[str | Table]:
    classes = run.data.classes
    shown = classes if len(classes) <= MOST_CLASSES else []
    facts = zip(classes, part.confusion or (), part.recall or (), part.precision or (), strict=True)
    rows = (
        [each, *counts[: len(shown)], percent(recall), percent(precision)]
        for each, counts, recall, precision in facts
    )
    heading = label + _(
        "Confusion matrix of the {part} rows: true down, predicted across", part=word(name)
    )
    return [
        heading,
        table([run.spec.target, *shown, _("Recall"), _("Precision")], rows, left=1),
        "",
    ]


def importance(run: RunState, measured: Importance, limit: int) -> list[str | Table]:
    score = _("Accuracy") if run.data.classes else "R²"
    heading = _(
        "What matters for {target}, on {rows}",
        target=run.spec.target,
        rows=rows_of(measured.part, measured.rows),
    )
    rows = (
        [item.feature, number(item.drop, ".1%") if run.data.classes else number(item.drop, ".3f")]
        for item in measured.items[:limit]
    )
    return [
        heading,
        table([_("Feature"), _("{score} lost when shuffled", score=score)], rows, left=1),
    ]
