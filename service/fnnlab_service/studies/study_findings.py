"""What a study has shown."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from fnnlab_service.store.store import Store
from fnnlab_service.studies.bias_variance_findings import bias_variance_findings
from fnnlab_service.studies.drawing import axis, mark, panel
from fnnlab_service.studies.labels import Labels
from fnnlab_service.studies.series import coefficients, curves
from fnnlab_service.studies.statistics import StudyResults
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import _, recall, translated
from fnnlab_shared.specs.findings import Axis, Findings, Panel
from fnnlab_shared.specs.study import Statistics

MOST_CURVES = 4
MOST_NAMED_PATHS = 10


def study_findings(store: Store, results: StudyResults) -> Findings:
    explain = bias_variance_findings if results.study.design.samples else _comparison
    found = explain(store, results)
    if results.status != "cancelled":
        return found
    headline = _(
        "Stopped after {done} of {count} runs.",
        done=sum(len(results.finished(at)) for at in range(len(results.settings))),
        count=len(results.study.runs),
    )
    return found.model_copy(update={"headline": headline, "notes": [found.headline, *found.notes]})


def _comparison(store: Store, results: StudyResults) -> Findings:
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
            table[-1].append("★" if at == facts.best and not results.is_a_draw else "–")
    panels = [
        _path(store, results, labels),
        _scores(facts, labels, parts, starred=not results.is_a_draw),
        _curves(store, results, labels),
        _differences(facts, labels),
    ]
    headline, *notes = _conclusions(results, facts, labels)
    notes += _about_the_data(results)
    return Findings(headline=headline, notes=notes, table=table, panels=list(filter(None, panels)))


def _about_the_data(results: StudyResults) -> list[str]:
    """Its target, and the warnings that all its runs have, such as of a leak."""
    states = [run.state for run in results.runs.values() if run.state.spec.task != "autoencoder"]
    targets = dict.fromkeys(state.spec.target for state in states)
    advice = [state.summary.advice for state in states if state.summary] or [[]]
    common = [text for text in advice[0] if all(text in others for others in advice)]
    return [_("The target is {name!r}.", name=name) for name in targets] + common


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
    if results.is_a_draw:
        said.append(
            _(
                "No difference beyond chance between these {count} settings.",
                count=len(results.ranking),
            )
        )
    elif len(results.ranking) > 1:
        said.append(_("Best: {setting}. {part} ({metric}): {score}", **best))
    else:
        named = "{setting}. " * (len(facts.settings) > 1)
        said.append((named + "{part} ({metric}): {score}").format(**best))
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
    if results.is_a_draw and study.design.chooses:
        said.append(_("Taken all the same: {setting}. {part} ({metric}): {score}", **best))
    has_winner = len(results.ranking) > 1 and not results.is_a_draw
    if (
        len(results.ranking) > 1
        and (gap := facts.settings[results.ranking[1]].difference)
        and (has_winner or gap.losses)
    ):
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
            if gap.low <= 0 <= gap.high or not has_winner
            else _(
                "Next is {setting}, behind in {losses} of {pairs} pairs. That is hardly chance.",
                **second,
            )
        )
    if (repeats := len(study.design.repeats)) > 1:
        said.append(
            _("Figures and bands are the mean ± standard deviation of {count} runs.", count=repeats)
        )
    elif has_winner:
        said.append(_("Each setting ran once, so the order may be chance. Repeats would tell."))
    if missing := len(study.runs) - sum(each.finished for each in facts.settings):
        said.append(
            _("{count} run(s) did not finish. Their settings cannot be the best.", count=missing)
        )
    return said


def _scores(facts: Statistics, labels: Labels, parts: Sequence[str], starred: bool) -> Panel | None:
    if not any(each.finished for each in facts.settings):
        return None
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
    if facts.best is not None and starred:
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
    states = [run.state for at in ranking for run in results.finished(at).values()]
    titles = {state.spec.kind.epoch_title for state in states}
    if len(titles) != 1 or states[0].epoch < 2:  # a depth and a k share no axis
        return None
    if any(path in ("model.k", "model.depth") for path in results.study.design.vary):
        return None  # each curve would be the start of the next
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
    # The first epochs would squash the rest.
    up = _score_axis(labels, marks, skip=len(marks[0].x) // 7)
    return panel(labels.parts[results.part], translated(titles.pop()), up, marks)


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
