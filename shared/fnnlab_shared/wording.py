"""How runs are named and described, the same in the terminal, in figures and in reports."""

from collections.abc import Mapping, Sequence
from typing import Any

from fnnlab_shared.datasets.splits import part_names
from fnnlab_shared.i18n import _, language, marked, number, translated
from fnnlab_shared.specs.choices import CHOICES
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.study import is_a_race, leader
from fnnlab_shared.specs.summary import Summary

MOST_HELD = 12
PART_NAMES = {
    "test": marked("test"),
    "validation": marked("validation"),
    "train": marked("training"),
}
# The API's words, which `word` translates for people to read.
WORDS = (
    *(marked("queued"), marked("running"), marked("finished"), marked("diverged")),
    *(marked("failed"), marked("cancelled"), marked("upcoming"), marked("open"), marked("closed")),
    *(marked("none"), marked("draft"), marked("wrong"), marked("right"), marked("to mark")),
    *(marked("marked"), marked("number"), marked("category"), marked("target"), marked("feature")),
    *(marked("unused"), marked("identifier"), marked("date"), marked("constant"), marked("gaps")),
    *(
        marked("copy"),
        marked("too many"),
        marked("hidden"),
        marked("learning rate"),
        marked("seed"),
    ),
    *(marked("batch size"), marked("epochs"), marked("degree"), marked("depth"), marked("size")),
    *(
        marked("noise"),
        marked("corrections"),
        marked("passes"),
        marked("converged"),
        marked("loss"),
    ),
    *(marked("leaves"), marked("logits"), marked("powers"), marked("sum"), marked("probabilities")),
    *(
        marked("true class"),
        marked("gradient"),
        marked("errors"),
        marked("squares"),
        marked("tree"),
    ),
    *(marked("weighted error"), marked("neighbours"), marked("perceptron"), marked("entropy")),
)


def word(name: str) -> str:
    """One of `WORDS`, or a part. Any other stays as it is."""
    name = PART_NAMES.get(name, name).replace("_", " ")
    return translated(name) if name in (*WORDS, *PART_NAMES.values()) else name


def _in_a_sentence(title: str) -> str:
    """German keeps a noun's capital."""
    return title.lower() if language.get() == "en" else translated(title)


def percent(share: float | None) -> str:
    """Only a share of exactly 1 is called 100%."""
    if share is None:
        return "–"
    return _("{figure}%", figure="100" if share == 1 else number(100 * min(share, 0.999), ".1f"))


def score_text(scores: Mapping[str, Any]) -> str:
    """The accuracy, or for regression R²."""
    accuracy = scores.get("accuracy")
    return f"R² {number(scores['r2'], '.3f')}" if accuracy is None else percent(accuracy)


def labelled_scores(parts: Mapping[str, Mapping[str, Any] | None]) -> str:
    """The held-out score comes first: "test 81.0%, training 97.5%"."""
    present = ((name, parts.get(part)) for part, name in PART_NAMES.items())
    return ", ".join(f"{word(name)} {score_text(scores)}" for name, scores in present if scores)


def judged_score(summary: Summary) -> str:
    name, part = summary.judged
    return labelled_scores({name: vars(part)})


def held_features(fixed: Mapping[str, str | float]) -> str:
    """Where the features stay that a map does not show."""
    values = [f"{k} = {v if isinstance(v, str) else number(v, '.4g')}" for k, v in fixed.items()]
    listed = "; ".join(values[:MOST_HELD]) + "; …" * (len(values) > MOST_HELD)
    text = _(
        "The map is a slice. The other features stay at typical values: {values}", values=listed
    )
    return text * bool(fixed)


def short_name(loss: str) -> str:
    return loss.upper().replace("_", " ")


def model_name(spec: RunSpec) -> str:
    """In a list of runs, a network goes by its loss."""
    return spec.loss if spec.takes("loss") else word(spec.model.kind)


def epoch_name(specs: Sequence[RunSpec]) -> str:
    """What the epochs of these runs stand for."""
    return " / ".join(dict.fromkeys(_in_a_sentence(spec.kind.epoch_title) for spec in specs))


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
    paths, kinds = differences(specs), [spec.model.kind for spec in specs]
    if "model.kind" in paths:
        alike = {kind: iter(labels([s for s in specs if s.model.kind == kind])) for kind in kinds}
        own = (f", {next(alike[kind])}" * (kinds.count(kind) > 1) for kind in kinds)
        return [translated(spec.kind.title) + more for spec, more in zip(specs, own, strict=True)]
    if set(paths) <= {"loss", "architecture.output"}:
        return [
            translated(CHOICES["loss"][s.loss] if s.takes("loss") else s.kind.title) for s in specs
        ]
    paths = ["dataset"] if "dataset" in paths else [p for p in paths if p != "heatmaps.axes"][:3]
    return [", ".join(_setting(p, flatten(spec).get(p)) for p in paths) for spec in specs]


def _setting(path: str, value: Any) -> str:
    if path == "augment.enabled":
        return _("augmented") if value else _("not augmented")
    if isinstance(value, str):
        return short_name(value) if path == "loss" else value
    shown = number(value, "g") if isinstance(value, float) else _("all") if value is None else value
    return f"{word(path.rpartition('.')[2])} {shown}"


def shared_settings(runs: Sequence[RunState]) -> str:
    """One line with the main settings that the runs have in common."""
    spec, varied = runs[0].spec, set(differences([run.spec for run in runs]))
    training = spec.training
    sizes = "-".join(map(str, spec.architecture.hidden))
    phrases = {
        "dataset": runs[0].data.title if runs[0].data.uploaded else spec.dataset,
        "generator.formula": spec.generator and spec.generator.formula,
        "target": _("target {target}", target=spec.target),
        "model.kind": not spec.takes("loss") and _in_a_sentence(spec.kind.title),
        "model.k": f"k {spec.model.k}",
        "model.depth": _("depth {depth}", depth=spec.model.depth),
        "model.criterion": word(spec.model.criterion or ""),
        "derived.degree": spec.derived.degree > 1
        and _("degree {degree}", degree=spec.derived.degree),
        "architecture.hidden": _("{sizes} hidden units", sizes=sizes)
        if sizes
        else _("no hidden layer"),
        "architecture.activation": spec.architecture.hidden and spec.architecture.activation,
        "training.optimizer": training.optimizer,
        "training.learning_rate": training.optimizer != "exact"
        and _("rate {learning_rate:g}", learning_rate=training.learning_rate),
        "training.batch_size": _("batch {batch_size}", batch_size=training.batch_size)
        if training.batch_size
        else _("full batch"),
        "training.l1": training.l1 and "L1 " + number(training.l1, "g"),
        "training.l2": training.l2 and "L2 " + number(training.l2, "g"),
        "seed": _("seed {seed}", seed=spec.seed),
    }
    shared = (path for path in phrases if path not in varied and spec.takes(path))
    return " · ".join(str(phrases[path]) for path in shared if phrases[path])


def headline(run: RunState) -> str:
    """The score that counts, on which rows, and beside what."""
    if not run.summary or run.spec.task == "autoencoder":
        return ""
    name, part = run.summary.judged
    score = score_text(vars(part))
    score = score if part.accuracy is None else _("{share} right", share=score)
    text = _("{score} on {rows}.", score=score, rows=rows_of(name, part.rows))
    return f"{run.spec.target}: {text} {yardsticks(run.summary)}".strip()


def rows_of(part: str, count: int) -> str:
    return _("{count:,} {part} rows", count=count, part=word(part))


def yardsticks(summary: Summary | None) -> str:
    """What simpler models score on the rows that count."""
    part = summary.judged[1] if summary else None
    if part and part.majority_accuracy is not None and part.linear_accuracy is not None:
        guess, linear = percent(part.majority_accuracy), percent(part.linear_accuracy)
        return _(
            "Always guessing gives {guess}, and a linear model {linear}.",
            guess=guess,
            linear=linear,
        )
    if part and part.linear_r2 is not None:
        return _("A linear model gives {score:.3f}.", score=part.linear_r2)
    return ""


def caveat(specs: Sequence[RunSpec]) -> str:
    """How the optimiser bears on a comparison of losses, or "" for any other comparison."""
    optimizers = {spec.training.optimizer for spec in specs}
    losses = {spec.loss for spec in specs if spec.takes("loss")}
    if "mse" not in losses or len(losses) < 2 or len(optimizers) > 1:
        return ""
    if optimizers <= {"adam", "adamw"}:
        return _(
            "These runs use Adam, which rescales the weak signal of squared error and so hides the "
            "difference between the losses. To see it, choose momentum."
        )
    return _(
        "These runs use plain or momentum descent. With Adam the difference would shrink, or even "
        "turn round: it rescales the weak signal of squared error."
    )


def reached(name: str, summary: Summary | None) -> str:
    if summary is None or summary.best_accuracy is None:
        return ""
    return _(
        "On the training rows, {name} reached {share} in epoch {epoch:,}.",
        name=name,
        share=percent(summary.best_accuracy),
        epoch=summary.best_epoch,
    )


def verdict(runs: Sequence[RunState], names: Sequence[str] = ()) -> str:
    """A sentence on who did best on the training rows, or "" if there is nothing to say."""
    is_named, names = bool(names), names or labels([run.spec for run in runs])
    if not is_a_race(runs):
        return _final_scores(runs, names)
    scored = {r.id: (n, r.summary) for n, r in zip(names, runs, strict=True) if r.summary}
    best = leader(runs)
    if len(runs) < 2 or best is None:
        return ""
    name, summary = scored.pop(best)
    if summary.best_accuracy is None:
        score = score_text(vars(summary.train))
        return _("{name} fits the training rows best, with {score}.", name=name, score=score)
    text = reached(name, summary)
    if len(scored) > 1 or not scored:
        return text
    [(other, theirs)] = scored.values()
    if theirs.best_accuracy == summary.best_accuracy:
        behind = _("{name} got there in epoch {epoch:,}.", name=other, epoch=theirs.best_epoch)
    else:
        behind = _(
            "{name} never got past {share}.", name=other, share=percent(theirs.best_accuracy or 0)
        )
    return f"{text} {behind[:1].upper() + behind[1:] if is_named else behind}"


def _final_scores(runs: Sequence[RunState], names: Sequence[str]) -> str:
    judged = [(n, *r.summary.judged) for n, r in zip(names, runs, strict=True) if r.summary]
    if len(judged) < 2 or len({part for _name, part, _scores in judged}) > 1:
        return ""
    (name, part, best), (other, _part, second), *_rest = sorted(judged, key=lambda j: -j[2].score)
    return _(
        "{part}: {name} gets {share} right, and {other} {other_share}.",
        part=part_names()[part],
        name=name,
        share=percent(best.accuracy),
        other=other,
        other_share=percent(second.accuracy),
    )


def remarks(run: RunState) -> list[str]:
    said = [run.error] if run.error else list(run.summary.advice) if run.summary else []
    if run.summary and run.summary.stopped_early:
        said.append(_("Stopped early, as the validation loss no longer improved."))
    return said + about_gaps(run.spec, run.data.dropped_rows)


def about_gaps(spec: RunSpec, dropped: int) -> list[str]:
    filled = _("Gaps in the features were filled with typical values of the training rows.")
    left_out = _("{count:,} row(s) with a missing value were left out.", count=dropped)
    return [filled] * (spec.missing == "fill") + [left_out] * bool(dropped)


def against(names: Sequence[str]) -> str:
    return _(" against ").join(names)
