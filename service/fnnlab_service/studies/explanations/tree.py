"""One node of a tree: how mixed its rows are, and what every question would gain there."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fnnlab_service.studies.drawing import axis, mark, panel
from fnnlab_service.studies.explanations.scene import Scene, figure, joined
from fnnlab_service.studies.explanations.tree_layout import answer_of, drawn_nodes, question_of
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, translated
from fnnlab_shared.maths.arrays import Floats, Integers
from fnnlab_shared.maths.splitting import CRITERIA, EQUAL, Tally, between, impurity
from fnnlab_shared.models.tree import BRANCHES, LEAF, Tree
from fnnlab_shared.specs.findings import Mark, Panel

MOST_LISTED, MOST_CHARTS, MOST_CHARTED = 24, 4, 300  # questions, features, and thresholds of each


@dataclass(frozen=True)
class Candidates:
    """The questions about one feature: one for each threshold, or the one for a category."""

    feature: int
    tally: Tally
    values: Floats  # that it has in the node
    thresholds: Floats  # NaN for a category
    gains: Floats

    @property
    def best(self) -> int:
        return int(np.argmax(self.gains >= self.gains.max() - EQUAL))

    def branches(self, at: int) -> Floats:
        """(classes, branches)"""
        counts = self.tally.counts
        if np.isnan(self.thresholds[at]):
            return counts
        return np.add.reduceat(counts, [0, at + 1], axis=1)


def explain(scene: Scene, tree: Tree) -> dict[str, Any]:
    node, criterion = _asked_node(scene, tree), tree.criterion
    path, counts = tree.path_to(node), tree.arrays["counts"][node]
    rows = np.flatnonzero(tree.walk(tree.values, len(path) - 1) == node)
    is_mixed, asked = np.count_nonzero(counts) > 1, int(tree.arrays["feature"][node])
    features = range(len(scene.spec.features) * bool(is_mixed))
    found = [each for at in features if (each := _candidates(scene, tree, rows, at))]

    steps = [_step(scene, tree, parent, child) for parent, child in pairwise(path)]
    place = "; ".join(steps) or _("All training rows")
    tally = (f"{n} × {name}" for n, name in zip(counts, scene.chosen.classes, strict=True) if n)
    notes = [f"{translated(CRITERIA[criterion].title)}: {_working(counts, criterion)}"]
    notes += _outcome(scene, tree, node, found)
    if scene.point is not None:
        answer = scene.chosen.classes[counts.argmax()]
        name = scene.name_of(scene.point, scene.row)
        notes.insert(0, _("{point} ends at this node, and gets {name}.", point=name, name=answer))
    listed, is_all = _listed(found, asked)
    if not is_all:
        notes.append(
            _("The table has each feature's best question, and a chart all of its thresholds.")
        )
    head = [_("Question"), _("Branches"), _("Left over"), _("Gain")]
    before = {name: float(impurity(counts, name)) for name in CRITERIA}
    return {
        "headline": f"{place}: {joined(tally, ', ')}",
        "notes": notes,
        "table": [head, *(_line(scene, tree, *each, asked) for each in listed)] * bool(found),
        "panels": [] if is_all else _charts(scene, found),
        "hint": _("Tap a node of the tree, or a place on the map."),
        "tree": drawn_nodes(scene, tree, path),
        "overlay": _region(scene, tree, path),
        "values": {
            "node": node,
            "counts": counts.tolist(),
            "impurity": before,
            "gains": {name: _best_gains(scene, found, name) for name in CRITERIA},
            "threshold": None if np.isnan(cut := tree.arrays["threshold"][node]) else float(cut),
        },
    }


def _asked_node(scene: Scene, tree: Tree) -> int:
    if scene.point is not None:
        return int(tree.walk(tree.decoded(scene.inputs_of(scene.point)))[0])
    if (node := scene.focus.node or 0) > (last := len(tree.parents) - 1):
        raise Invalid(_("At this depth the nodes are 0 to {last:,}.", last=last), field="node")
    return node


def _step(scene: Scene, tree: Tree, parent: int, child: int) -> str:
    column = scene.chosen.features[tree.arrays["feature"][parent]]
    return f"{column.name} {'= ' * bool(column.labels)}{answer_of(scene, tree, child)}"


def _candidates(scene: Scene, tree: Tree, rows: Integers, feature: int) -> Candidates | None:
    values, ranks = np.unique(tree.values[feature, rows], return_inverse=True)
    if len(values) < 2:
        return None
    tally = Tally.of(0 * ranks, ranks, tree.labels[rows], len(scene.chosen.classes))
    is_category = scene.chosen.is_category[feature]
    thresholds = np.array([np.nan]) if is_category else between(values[:-1], values[1:])
    gains = tally.gains(is_category, tree.criterion)[: len(thresholds)]
    return Candidates(feature, tally, values, thresholds, gains.clip(0))


def _best_gains(scene: Scene, found: list[Candidates], criterion: str) -> dict[str, float]:
    is_category = scene.chosen.is_category
    gains = ((c.feature, c.tally.gains(is_category[c.feature], criterion).max()) for c in found)
    return {scene.spec.features[feature]: max(float(gain), 0.0) for feature, gain in gains}


def _working(counts: Integers, criterion: str) -> str:
    shares = [f"{count}/{counts.sum()}" for count in counts if count]
    formula = {
        "entropy": "−" + joined((f"{p} · log₂({p})" for p in shares), " − "),
        "gini": "1 − " + joined((f"({p})²" for p in shares), " − "),
        "error": f"1 − {counts.max()}/{counts.sum()}",
    }[criterion]
    return f"{formula} = {figure(impurity(counts, criterion), '.3f')}"


def _outcome(scene: Scene, tree: Tree, node: int, found: list[Candidates]) -> list[str]:
    rule = _(
        "A question's gain is that, less what is left over in its branches, each weighed by its "
        "share of the rows. The largest gain wins (★)."
    )
    if tree.arrays["feature"][node] != LEAF:
        top = max(each.gains.max() for each in found)
        is_tied = sum(np.sum(each.gains >= top - EQUAL) for each in found) > 1
        return [rule] + [_("Of equal gains, the first is taken.")] * bool(is_tied)
    name = scene.chosen.classes[tree.arrays["counts"][node].argmax()]
    if found:
        return [_("At this depth it is a leaf, and answers {name}.", name=name), rule]
    return [_("No question can improve on this leaf. It answers {name}.", name=name)]


def _listed(found: list[Candidates], asked: int) -> tuple[list[tuple[Candidates, int]], bool]:
    """Every question if there is room, and whether there was."""
    if sum(len(each.gains) for each in found) <= MOST_LISTED:
        return [(each, at) for each in found for at in range(len(each.gains))], True
    ranked = sorted(found, key=lambda each: (each.feature != asked, -each.gains.max()))
    return [(each, each.best) for each in ranked[:MOST_LISTED]], False


def _line(scene: Scene, tree: Tree, candidates: Candidates, at: int, asked: int) -> list[str]:
    branches, column = (
        candidates.branches(at).astype(int),
        scene.chosen.features[candidates.feature],
    )
    names = list(map(column.text, candidates.values)) if column.labels else ["≤", ">"]
    sizes, left = branches.sum(axis=0), impurity(branches, tree.criterion)
    terms = (
        f"{n}/{sizes.sum()} · {figure(each, '.3f')}" for n, each in zip(sizes, left, strict=True)
    )
    counts = (":".join(map(str, each)) for each in branches.T)
    is_taken = candidates.feature == asked and at == candidates.best
    return [
        question_of(column, candidates.thresholds[at]) + " ★" * is_taken,
        joined(
            (f"{name} ({each})" for name, each in zip(names, counts, strict=True)),
            ", ",
        ),
        f"{joined(terms)} = {figure(sizes @ left / sizes.sum(), '.3f')}",
        figure(candidates.gains[at], ".3f"),
    ]


def _charts(scene: Scene, found: list[Candidates]) -> list[Panel]:
    numbers = [each for each in found if not np.isnan(each.thresholds[0])]
    numbers.sort(key=lambda each: -each.gains.max())
    panels = []
    for each in numbers[:MOST_CHARTS]:
        some = np.union1d(
            np.arange(0, len(each.gains), len(each.gains) // MOST_CHARTED + 1), each.best
        )
        name, up = scene.spec.features[each.feature], axis(_("Gain"), 0, numbers[0].gains.max())
        marks = [
            mark("line", each.thresholds[some], each.gains[some], colour=3),
            mark("star", each.thresholds[each.best], each.gains[each.best]),
        ]
        panels.append(panel(_("Gain of each threshold"), name, up, marks))
    return panels


def _region(scene: Scene, tree: Tree, path: list[int]) -> list[Mark]:
    """The box that the path fences off, and the node's own cut through it."""
    box, axes = np.array([scene.grid.x, scene.up]), list(scene.grid.axes)
    features, thresholds = tree.arrays["feature"], tree.arrays["threshold"]
    for parent, child in pairwise(path):
        if features[parent] in axes:
            ends, branch = box[axes.index(features[parent])], tree.arrays["link"][child] % BRANCHES
            if np.isnan(thresholds[parent]):
                ends[:] = branch - 0.49, branch + 0.49
            else:
                ends[1 - branch] = thresholds[parent]
    marks = [mark("line", box[0, [0, 1, 1, 0, 0]], box[1, [0, 0, 1, 1, 0]], _("this node"))]
    if features[path[-1]] in axes and not np.isnan(thresholds[path[-1]]):
        box[axes.index(features[path[-1]])] = thresholds[path[-1]]
        marks.append(mark("dashes", box[0], box[1], _("its question")))
    return marks + ([] if scene.point is None else [scene.mark("star", scene.point)])
