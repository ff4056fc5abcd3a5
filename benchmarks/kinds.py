"""The perceptron, the neighbours and the tree beside scikit-learn, in CPU milliseconds.

"Fit and map" is the same work on both sides: fit the scaled training rows, and answer for the
10,000 cells. A "whole run" is what users get: it also prepares the table, scores every row and
stores a map in every epoch, and writes the summary. Beside it, scikit-learn scores every row once.
"""

import math
import time
from functools import partial

import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from fnnlab_shared.datasets.catalogue import Dataset, built_in
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.models import new_model
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.results.heatmaps import Painter
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest
from fnnlab_worker.engine.compiler import compiled
from fnnlab_worker.engine.recorder import Recorder

ROUNDS = 3
TABLES = {
    "400 × 2": {"dataset": "moons", "generator": {"size": 400, "noise": 0.2}},
    "40,000 × 2": {"dataset": "moons", "generator": {"size": 40_000, "noise": 0.2}},
    "40,000 × 20": {"dataset": "numbers"},
    "40,000 × 4 categories": {"dataset": "categories"},
    "1,797 × 64": {"dataset": "digits", "heatmaps": {"resolution": 100}},
}
PEERS = {
    "perceptron": lambda spec: Perceptron(max_iter=spec.training.epochs, tol=None, shuffle=False),
    "neighbours": lambda spec: KNeighborsClassifier(spec.model.k),
    "tree": lambda spec: DecisionTreeClassifier(criterion="entropy", max_depth=spec.model.depth),
}


def find(name):
    """Besides the built-in tables, two in which the class follows two of the columns."""
    if name not in ("numbers", "categories"):
        return built_in(name)
    random, labels = np.random.default_rng(0), ("a", "b", "c") if name == "categories" else None
    x = random.integers(0, 3, (4, 40_000)) * 1.0 if labels else random.normal(1, 1, (20, 40_000))
    y = (x[0] - 1) * (x[1] - 1) + random.normal(0, 0.5, 40_000) > 0
    columns = [Column(f"x{n}", values, labels) for n, values in enumerate(x)]
    table = Table((*columns, Column("y", y * 1.0, ("no", "yes"))))
    suggested = {"features": [c.name for c in columns], "target": "y", "split": {"test": 0.25}}
    return Dataset(name, name, suggested, lambda: table)


def ours(examples, cells):
    model = new_model(examples)
    model.compiled = compiled
    model.start()
    for _epoch in range(examples.spec.last_epoch):
        while not model.fit():
            pass
        if model.is_complete:
            break
    model.predict(cells)


def theirs(examples, cells, scored=()):
    spec, (inputs, labels) = examples.spec, examples.part(0)
    peer = PEERS[spec.model.kind](spec).fit(inputs[:, :-1], labels)
    for rows in (cells, *(examples.part(part)[0] for part in scored)):
        peer.predict(rows[:, :-1])


def whole_run(planned):
    Recorder(Examples(planned.table, planned.spec)).advance(math.inf)


def milliseconds(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def main():
    print("| Table | Kind | Fit and map | scikit-learn | Whole run | scikit-learn | Estimate |")
    for title, table in TABLES.items():
        for kind in PEERS:
            planned = resolve(parse(RunRequest, table | {"model": {"kind": kind}}), Limits(), find)
            examples = Examples(planned.table, planned.spec)
            given = examples, Painter(examples, 100).cells
            works = [partial(ours, *given), partial(theirs, *given)]
            works += [partial(whole_run, planned), partial(theirs, *given, scored=(0, 2))]
            rounds = [list(map(milliseconds, works)) for _ in range(ROUNDS)]
            best = [*map(min, zip(*rounds, strict=True)), 1000 * planned.seconds]
            print(f"| {title} | {kind} |", " | ".join(f"{each:.1f}" for each in best), "|")


if __name__ == "__main__":
    main()
