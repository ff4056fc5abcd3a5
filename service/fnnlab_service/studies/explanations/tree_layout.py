"""Where a tree's nodes are drawn, and what is written on them."""

from collections import deque
from itertools import count

import numpy as np

from fnnlab_service.studies.explanations.scene import Scene, figure
from fnnlab_shared.datasets.table import Column
from fnnlab_shared.models.tree import BRANCHES, LEAF, Tree
from fnnlab_shared.specs.explanations import TreeNode

MOST_LEAVES, MOST_CHILDREN = 8, 24


def question_of(column: Column, threshold: float) -> str:
    return column.name + ("" if column.labels else f" ≤ {figure(threshold, '.10g')}")


def _threshold(value: float) -> str:
    """A branch has little room, and the table has all digits."""
    exact = figure(value, ".10g")
    return exact if len(exact) <= 6 or abs(value) >= 1000 else figure(value, ".3g")


def answer_of(scene: Scene, tree: Tree, child: int) -> str:
    parent, branch = divmod(int(tree.arrays["link"][child]), BRANCHES)
    column = scene.chosen.features[int(tree.arrays["feature"][parent])]
    if column.labels:
        return column.text(branch)
    return f"{'≤>'[branch]} {_threshold(tree.arrays['threshold'][parent])}"


def drawn_nodes(scene: Scene, tree: Tree, path: list[int]) -> list[TreeNode]:
    """A large tree is opened along the path, and from its end on as far as there is room."""
    parents = tree.parents

    def children(node: int) -> range:
        return range(*np.searchsorted(parents, [node, node + 1]))

    def opened(node: int) -> list[int]:
        return [n for at, n in enumerate(children(node)) if at < MOST_CHILDREN or n in path]

    shown = {node: opened(node) for node in path}
    waiting = deque(n for node in reversed(path) for n in shown[node] if n not in path)
    leaves = len(waiting) + (not shown[path[-1]])
    while waiting:
        below = opened(node := waiting.popleft())
        if below and leaves + len(below) - 1 <= MOST_LEAVES:
            shown[node], leaves = below, leaves + len(below) - 1
            waiting.extend(below)

    places = count()

    def laid_out(node: int, depth: int) -> list[TreeNode]:
        below = [laid_out(child, depth + 1) for child in shown.get(node, ())]
        feature, counts = tree.arrays["feature"][node], tree.arrays["counts"][node]
        own = TreeNode(
            node=node,
            parent=int(parents[node]) if node else None,
            depth=depth,
            place=(below[0][0].place + below[-1][0].place) / 2 if below else next(places),
            answer=answer_of(scene, tree, node) if node else "",
            question="" if feature == LEAF else scene.spec.features[feature],
            counts=counts.tolist(),
            predicted=int(counts.argmax()),
            on_path=node in path,
            has_more=len(below) < len(children(node)),
        )
        return [own, *(each for nodes in below for each in nodes)]

    return laid_out(0, 0)
