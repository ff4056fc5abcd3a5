"""How runs are named and described, the same in the terminal, in figures and in reports."""

from collections.abc import Mapping, Sequence
from typing import Any

from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.study import leader
from fnnlab_shared.specs.summary import PartSummary

LOSS_NAMES = {
    "cce": "Cross entropy (CCE)",
    "mse": "Squared error (MSE)",
    "bce": "Binary cross entropy (BCE)",
}


def percent(share: float) -> str:
    """Only a share of exactly 1 is called 100%."""
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def score_text(scores: Mapping[str, Any]) -> str:
    """The accuracy, or for regression R²."""
    accuracy = scores.get("accuracy")
    return f"R² {scores['r2']:.3f}" if accuracy is None else percent(accuracy)


def flatten(spec: RunSpec) -> dict[str, Any]:
    """{"training.l2": 0.1, …}"""
    flat: dict[str, Any] = {}
    for key, value in spec.model_dump().items():
        flat |= {f"{key}.{k}": v for k, v in value.items()} if type(value) is dict else {key: value}
    return flat


def differences(specs: Sequence[RunSpec]) -> list[str]:
    flat = [flatten(spec) for spec in specs]
    paths = dict.fromkeys(path for each in flat for path in each)
    return [path for path in paths if any(each.get(path) != flat[0].get(path) for each in flat)]


def labels(specs: Sequence[RunSpec]) -> list[str]:
    """Name each run by what sets it apart from the others."""
    paths = differences(specs)
    if set(paths) <= {"loss", "architecture.output"}:
        return [LOSS_NAMES[spec.loss] for spec in specs]
    paths = ["dataset"] if "dataset" in paths else [p for p in paths if p != "heatmaps.axes"][:3]
    return [", ".join(_setting(p, flatten(spec).get(p)) for p in paths) for spec in specs]


def _setting(path: str, value: Any) -> str:
    if isinstance(value, str):
        return value.upper() if path == "loss" else value
    shown = f"{value:g}" if isinstance(value, float) else "all" if value is None else value
    return f"{path.rpartition('.')[2].replace('_', ' ')} {shown}"


def shared_settings(runs: Sequence[RunState]) -> str:
    """One line with the main settings that the runs have in common."""
    spec, varied = runs[0].spec, set(differences([run.spec for run in runs]))
    training = spec.training
    sizes = "-".join(map(str, spec.architecture.hidden))
    phrases = {
        "dataset": runs[0].data.title if runs[0].data.uploaded else spec.dataset,
        "target": runs[0].data.uploaded and f"target {spec.target}",
        "derived.degree": spec.derived.degree > 1 and f"degree {spec.derived.degree}",
        "architecture.hidden": f"{sizes} hidden units" if sizes else "no hidden layer",
        "architecture.activation": spec.architecture.hidden and spec.architecture.activation,
        "training.optimizer": training.optimizer,
        "training.learning_rate": training.optimizer != "exact"
        and f"rate {training.learning_rate:g}",
        "training.batch_size": f"batch {training.batch_size}"
        if training.batch_size
        else "full batch",
        "training.l1": training.l1 and f"L1 {training.l1:g}",
        "training.l2": training.l2 and f"L2 {training.l2:g}",
        "seed": f"seed {spec.seed}",
    }
    return " · ".join(str(text) for path, text in phrases.items() if text and path not in varied)


def figures(run: RunState) -> dict[str, str]:
    """A run's column in a table of results."""
    rows = {"Status": run.status, "Epochs": f"{run.epoch:,}"}
    if summary := run.summary:
        if summary.best_accuracy is not None:
            first = summary.first_perfect_epoch
            rows["First 100% epoch"] = "never" if first is None else f"{first:,}"
            rows["Best training accuracy"] = percent(summary.best_accuracy)
        if summary.best_validation_epoch is not None:
            rows["Best validation epoch"] = f"{summary.best_validation_epoch:,}"
        for name, part in summary.parts.items():
            title = {"train": "Training"}.get(name, name.capitalize())
            rows |= {f"{title} {score}": text for score, text in _part_figures(part).items()}
        if summary.penalty:
            rows["Penalty"] = f"{summary.penalty:.4g}"
        if run.spec.architecture.hidden:
            rows["Dead units"] = f"{summary.dead_share:.0%}"
    return rows


def _part_figures(part: PartSummary) -> dict[str, str]:
    if part.accuracy is None or part.baseline_accuracy is None:
        return {"R²": f"{part.r2:.4f}", "RMSE": f"{part.rmse:.4g}", "MAE": f"{part.mae:.4g}"}
    return {
        "accuracy": percent(part.accuracy),
        "accuracy, nearest mean": percent(part.baseline_accuracy),
        "CCE": f"{part.cce:.4g}",
        "MSE": f"{part.mse:.4g}",
    }


def results_table(runs: Sequence[RunState]) -> dict[str, list[str]]:
    columns = [figures(run) for run in runs]
    titles = dict.fromkeys(title for column in columns for title in column)
    return {title: [column.get(title, "–") for column in columns] for title in titles}


def verdict(runs: Sequence[RunState]) -> str:
    """A sentence on who did best on the training rows, or "" if there is nothing to say."""
    names = labels([run.spec for run in runs])
    scored = {r.id: (n, r.summary) for n, r in zip(names, runs, strict=True) if r.summary}
    best = leader(runs)
    if len(runs) < 2 or best is None:
        return ""
    name, summary = scored.pop(best)
    if summary.best_accuracy is None:
        return f"{name} fits the training rows best, with {score_text(vars(summary.train))}."
    text = f"{name} reached {percent(summary.best_accuracy)} in epoch {summary.best_epoch:,}."
    if len(scored) == 1:
        [(other, theirs)] = scored.values()
        if theirs.best_accuracy == summary.best_accuracy:
            return f"{text} {other} got there in epoch {theirs.best_epoch:,}."
        return f"{text} {other} never got past {percent(theirs.best_accuracy or 0)}."
    return text


def remarks(run: RunState) -> list[str]:
    dropped = run.data.dropped_rows
    said = [run.error] if run.error else list(run.summary.advice) if run.summary else []
    if run.summary and run.summary.stopped_early:
        said.append("Stopped early, as the validation loss no longer improved.")
    return said + [f"{dropped:,} row(s) with a missing value were left out."] * bool(dropped)
