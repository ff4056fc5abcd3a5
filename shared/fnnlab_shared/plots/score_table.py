"""The table of results, the same in the terminal, in Jupyter and in reports."""

from collections.abc import Sequence
from typing import Any

from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.summary import PartSummary
from fnnlab_shared.wording import epoch_name, percent, word


def results_table(runs: Sequence[RunState]) -> dict[str, list[str]]:
    columns = [_column(run) for run in runs]
    titles = dict.fromkeys(title for column in columns for title in column)
    return {title: [column.get(title, "–") for column in columns] for title in titles}


def _column(run: RunState) -> dict[str, str]:
    """A run's column in a table of results."""
    is_network = run.spec.takes("loss")
    rows = {_("Status"): word(run.status)} | (
        {_("Epochs"): number(run.epoch, ",")} if is_network else {}
    )
    if summary := run.summary:
        rows |= {
            word(name).capitalize() if name[1:] else name: number(n, ",")
            for name, n in summary.model.items()
        }
        for name, part in reversed(summary.parts.items()):
            scores = _part_figures(part, with_losses=is_network)
            scores |= {_("total loss"): _rounded(part.total_loss)} if is_network else {}
            rows |= {score_title(name, score): text for score, text in scores.items()}
        if summary.best_accuracy is not None and is_network:
            first = summary.first_perfect_epoch
            rows[_("First 100% epoch")] = _("never") if first is None else number(first, ",")
            rows[_("Best training accuracy")] = percent(summary.best_accuracy)
        if summary.best_validation_epoch is not None:
            rows[_("Best validation {epoch_name}", epoch_name=epoch_name([run.spec]))] = number(
                summary.best_validation_epoch, ","
            )
        if summary.penalty:
            rows[_("Penalty")] = number(summary.penalty, ".4g")
        if run.spec.architecture.hidden:
            rows[_("Dead units")] = number(summary.dead_share, ".0%")
    return rows


def score_title(part: str, score: str) -> str:
    return _("{part} {score}", part=part_names()[part], score=score)


def _rounded(value: Any) -> str:
    return number(value, ",.0f" if 1e4 <= value < 1e9 else ".4g")


def _part_figures(part: PartSummary, with_losses: bool) -> dict[str, str]:
    if part.accuracy is None:
        linear = (
            {} if part.linear_r2 is None else {_("R², linear model"): number(part.linear_r2, ".4f")}
        )
        errors = {"RMSE": _rounded(part.rmse), "MAE": _rounded(part.mae)}
        return {"R²": number(part.r2 or 0, ".4f"), **linear, **errors}
    shares = {
        _("accuracy"): part.accuracy,
        _("accuracy, always guessing"): part.majority_accuracy,
        _("accuracy, linear model"): part.linear_accuracy,
        _("accuracy, nearest mean"): part.baseline_accuracy,
    }
    losses = {"CCE": _rounded(part.cce), "MSE": number(part.mse, ".4g")} if with_losses else {}
    return {title: percent(share) for title, share in shares.items() if share is not None} | losses
