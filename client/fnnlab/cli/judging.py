"""Tables by which to judge a run: which classes it confuses, and which columns it relies on."""

from rich.table import Table

from fnnlab.cli.output import table
from fnnlab_shared.specs.replies import Importance, RunState
from fnnlab_shared.wording import PART_NAMES, percent

MOST_CLASSES = 12  # beyond these the matrix is too wide, and only precision and recall are shown


def confusion(run: RunState, label: str) -> list[str | Table]:
    if not (run.summary and run.data.classes):
        return []
    (name, part), classes = run.summary.judged, run.data.classes
    shown = classes if len(classes) <= MOST_CLASSES else []
    facts = zip(classes, part.confusion or (), part.recall or (), part.precision or (), strict=True)
    rows = (
        [each, *counts[: len(shown)], percent(recall), percent(precision)]
        for each, counts, recall, precision in facts
    )
    heading = f"{label}Confusion matrix of the {PART_NAMES[name]} rows: true down, predicted across"
    return [heading, table([run.spec.target, *shown, "Recall", "Precision"], rows, left=1), ""]


def importance(run: RunState, measured: Importance, limit: int) -> list[str | Table]:
    score = "Accuracy" if run.data.classes else "R²"
    heading = (
        f"What matters for {run.spec.target}, on {measured.rows:,} {PART_NAMES[measured.part]} rows"
    )
    rows = (
        [item.feature, f"{item.drop:.1%}" if run.data.classes else f"{item.drop:.3f}"]
        for item in measured.items[:limit]
    )
    return [heading, table(["Feature", f"{score} lost when shuffled"], rows, left=1)]
