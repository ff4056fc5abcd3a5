"""What a study has shown."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from fnnlab_service.topics.drawing import axis, category_axis, mark, panel
from fnnlab_service.topics.series import coefficients, curves
from fnnlab_service.topics.statistics import StudyResults
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _, number, recall
from fnnlab_shared.specs.findings import Axis, Findings, Panel
from fnnlab_shared.specs.study import Spread, Statistics
from fnnlab_shared.store.store import Store

MOST_CURVES = 4
MOST_NAMED_PATHS = 10


class Labels:
    """How a study's settings, parts and scores are written, and where each setting lies."""

    def __init__(self, results: StudyResults) -> None:
        design = results.study.design
        self.metric, self.settings = design.metric, results.settings
        self.varied = ", ".join(map(_setting_name, design.vary)) or _("Setting")
        self.values = [", ".join(map(_value_text, each.values())) or "–" for each in self.settings]
        self.parts = {"train": _("Training"), "validation": _("Validation"), "test": _("Test")}
        names = {"accuracy": _("Accuracy, %"), "r2": "R²"}
        self.score_name = names.get(self.metric, self.metric.upper())
        self.unit = 100 if self.metric == "accuracy" else 1
        scores = [
            abs(v) for at in results.ranking[:1] for v in results.scores(at, results.part).values()
        ]
        size = np.floor(
            np.log10(max([*scores, 1e-6]))
        )  # the best setting's score gets three digits
        self.decimals = 1 if self.unit > 1 else int(np.clip(2 - size, 0, 8))
        self.places, self.axis = self._placed()

    def _placed(self) -> tuple[np.ndarray, Axis]:
        values = [value for each in self.settings for value in each.values()]
        values = [
            v[0] if isinstance(v, list) and len(v) == 1 else v for v in values
        ]  # one layer's width
        if len(values) == len(self.settings) > 2 and all(type(v) in (int, float) for v in values):
            places = np.array(values, float)
            is_wide = places.max() > 40 * places[places > 0].min(initial=np.inf)
            if (np.diff(places) > 0).all() and not (is_wide and places[0] <= 0):
                return places, axis(self.varied, places, log=is_wide)
        return np.arange(len(self.settings)), category_axis(self.varied, self.values)

    def of(self, setting: int) -> str:
        changes = self.settings[setting].items()
        named = (
            _value_text(v) if isinstance(v, str) else f"{_setting_name(path)} {_value_text(v)}"
            for path, v in changes
        )
        return ", ".join(named) or _("This setting")

    def score(self, value: float, sign: str = "") -> str:
        return number(
            value * self.unit, sign + (f".{self.decimals}f" if abs(value) < 1e9 else ".3g")
        )

    def spread(self, spread: Spread | None) -> str:
        if spread is None:
            return "–"
        deviation = "" if spread.deviation is None else f" ± {self.score(spread.deviation)}"
        return self.score(spread.mean) + deviation


def _setting_name(path: str) -> str:
    names = {
        "derived.degree": _("degree"),
        "architecture.hidden": _("hidden units"),
        "architecture.activation": _("activation"),
        "training.learning_rate": _("learning rate"),
        "training.batch_size": _("batch size"),
        "training.epochs": _("epochs"),
        "training.l1": _("L1 penalty"),
        "training.l2": _("L2 penalty"),
        "split.train": _("training rows"),
        "generator.size": _("rows"),
        "loss": _("loss"),
    }
    return names.get(path, path)


def _value_text(value: Any) -> str:
    if isinstance(value, list):
        return "-".join(map(_value_text, value))[:60] or "0"
    if value in ("cce", "mse", "bce"):
        return str(value).upper()
    return (
        number(value, ".3g")
        if isinstance(value, float)
        else "–"
        if value is None
        else str(value)[:60]
    )


def study_findings(store: Store, results: StudyResults) -> Findings:
    facts, labels = results.statistics(), Labels(results)
    parts = list(dict.fromkeys(("train", facts.part)))
    paired = any(each.difference for each in facts.settings)
    table = [[labels.varied, *(f"{labels.parts[part]}: {labels.score_name}" for part in parts)]]
    table[0] += [_("Against the best (95% interval)")] * paired
    for at, each in enumerate(facts.settings):
        table.append([labels.values[at], *(labels.spread(getattr(each, part)) for part in parts)])
        if gap := each.difference:
            low, high = (labels.score(end, "+") for end in (gap.low, gap.high))
            table[-1].append(f"{labels.score(gap.mean, '+')} ({low} … {high})")
        elif paired:
            table[-1].append("★" if at == facts.best else "–")
    panels = [
        _path(store, results, labels),
        _scores(facts, labels, parts),
        _curves(store, results, labels),
        _differences(facts, labels),
    ]
    headline, *notes = _conclusions(results, facts, labels)
    return Findings(headline=headline, notes=notes, table=table, panels=list(filter(None, panels)))


def _conclusions(results: StudyResults, facts: Statistics, labels: Labels) -> list[str]:
    study, said = results.study, []
    if facts.best is None:
        return [_("No setting finished all its runs.")]
    best = {
        "setting": labels.of(facts.best),
        "part": labels.parts[facts.part],
        "metric": labels.score_name,
        "score": labels.spread(getattr(facts.settings[facts.best], facts.part)),
    }
    several = len(facts.settings) > 1
    said.append(
        _("Best: {setting}. {part} ({metric}): {score}", **best)
        if several
        else "{part} ({metric}): {score}".format(**best)
    )
    final = results.runs.get(study.final or "")
    if (
        final
        and final.state.summary
        and final.state.summary.test
        and final.state.status == "finished"
    ):
        score = labels.score(getattr(final.state.summary.test, facts.metric))
        said.append(
            _("The test rows were scored once, for this choice: {score}.", score=score)
            if study.chosen == facts.best
            else _(
                "The test rows were scored once, for {setting}: {score}. It has since lost a run.",
                setting=labels.of(study.chosen),
                score=score,
            )
        )
    elif final and final.state.error:
        said.append(final.state.error)
    elif study.no_final:
        said.append(recall(study.no_final))
    if len(results.ranking) > 1 and (gap := facts.settings[results.ranking[1]].difference):
        second = {
            "setting": labels.of(results.ranking[1]),
            "losses": gap.losses,
            "pairs": gap.pairs,
        }
        said.append(
            _(
                "Next is {setting}, behind in {losses} of {pairs} pairs. That could be chance.",
                **second,
            )
            if gap.low <= 0 <= gap.high
            else _(
                "Next is {setting}, behind in {losses} of {pairs} pairs. That is hardly chance.",
                **second,
            )
        )
    if (repeats := len(study.design.repeats)) > 1:
        said.append(
            _("Figures and bands are the mean ± standard deviation of {count} runs.", count=repeats)
        )
    if missing := len(study.runs) - sum(each.finished for each in facts.settings):
        said.append(
            _("{count} run(s) did not finish. Their settings cannot be the best.", count=missing)
        )
    return said


def _scores(facts: Statistics, labels: Labels, parts: Sequence[str]) -> Panel | None:
    marks, kind = [], "points" if labels.axis.ticks else "line"
    for colour, part in enumerate(parts):
        found = {at: s for at, each in enumerate(facts.settings) if (s := getattr(each, part))}
        mean = labels.unit * np.array([each.mean for each in found.values()])
        spread = labels.unit * np.array([each.deviation or 0 for each in found.values()])
        places = labels.places[list(found)] + (kind == "points") * 0.16 * (
            colour - (len(parts) - 1) / 2
        )
        marks.append(
            mark(
                kind,
                places,
                mean,
                labels.parts[part],
                colour,
                low=mean - spread,
                high=mean + spread,
            )
        )
    if facts.best is None:
        return None
    best = labels.unit * getattr(facts.settings[facts.best], facts.part).mean
    marks.append(mark("star", places[list(found).index(facts.best)], best, _("best")))
    return panel(_("Each setting's score"), labels.axis, _score_axis(labels, marks), marks)


def _score_axis(labels: Labels, marks: list[Any], skip: int = 0) -> Axis:
    means = np.concatenate([each.y[skip:] for each in marks])
    if labels.metric not in ("accuracy", "r2") and means.max() > 15 * means.min() > 0:
        return axis(labels.score_name, means.clip(min=np.median(means) / 1000), log=True)
    return axis(
        labels.score_name,
        means,
        *(end[skip:] for each in marks for end in (each.low, each.high) if end),
    )


def _curves(store: Store, results: StudyResults, labels: Labels) -> Panel | None:
    """Of settings from the best to the worst."""
    ranking, marks = results.ranking, []
    if not ranking or next(iter(results.finished(ranking[0]).values())).state.epoch < 2:
        return None
    chosen = np.unique(np.linspace(0, len(ranking) - 1, MOST_CURVES).round().astype(int))
    for colour, curve in enumerate(curves(store, results, [ranking[at] for at in chosen])):
        band = getattr(curve, results.part)
        mean, spread = (labels.unit * np.array(each or 0) for each in (band.mean, band.deviation))
        marks.append(
            mark(
                "line",
                curve.epoch,
                mean,
                labels.of(curve.setting),
                colour,
                low=mean - spread,
                high=mean + spread,
            )
        )
    up = _score_axis(
        labels, marks, skip=len(marks[0].x) // 7
    )  # the first epochs would squash the rest
    return panel(labels.parts[results.part], _("Epoch"), up, marks)


def _differences(facts: Statistics, labels: Labels) -> Panel | None:
    gaps = {at: each.difference for at, each in enumerate(facts.settings) if each.difference}
    if not gaps:
        return None
    mean, low, high = labels.unit * np.array([[g.mean, g.low, g.high] for g in gaps.values()]).T
    marks = [
        mark("dashes", labels.axis.span, [0, 0], _("best")),
        mark("points", labels.places[list(gaps)], mean, _("95% interval"), 3, low=low, high=high),
    ]
    reach = 4 * np.median(np.maximum(high, -low)) or np.inf  # a wild setting is cut off
    up = axis(labels.score_name, [0], low.clip(-reach, reach), high.clip(-reach, reach))
    return panel(_("Paired differences from the best"), labels.axis, up, marks)


def _path(store: Store, results: StudyResults, labels: Labels) -> Panel | None:
    if list(results.study.design.vary) in (["training.l1"], ["training.l2"]):
        with suppress(NotFound):
            found = coefficients(store, results)
            weights, places = np.array(found.weights).T, labels.places[found.settings]
            lasting = np.argsort(-np.abs(weights).sum(axis=1))
            marks = [
                mark("line", places, weights[at], found.inputs[at], rank)
                if rank < MOST_NAMED_PATHS
                else mark("faint line", places, weights[at])
                for rank, at in enumerate(lasting[:100])
            ]
            return panel(
                _("Coefficient paths"), labels.axis, _("Weight of the scaled input"), marks
            )
    return None
