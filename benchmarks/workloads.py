"""The work that is timed, and how a result is put against its target."""

import time
from functools import cache

import numpy as np
from threadpoolctl import threadpool_info

from fnnlab_shared.datasets.catalogue import Dataset, built_in
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest


def workload(dataset, hidden, batch, epochs, rate=0.01, activation="relu", **more):
    training = {"epochs": epochs, "batch_size": batch, "optimizer": "adam", "learning_rate": rate}
    return {
        "dataset": dataset,
        "architecture": {"hidden": hidden, "activation": activation},
        "training": training | {"l2": 0, "patience": None},
        "split": {"test": 0, "validation": 0},
        **more,
    }


MOST_MB = {"api": 150, "worker": 250}
SMALL = ("worksheet", "playground", "minibatch", "digits")
OTHERS = ("tanh, deep", "sigmoid, full", "wide, deep", "row by row")
WORKLOADS = {
    "worksheet": workload("ce-vs-mse", [64], None, 1000),
    "playground": workload("circle", [8, 8], 10, 300, generator={"size": 250}),
    "minibatch": workload("ce-vs-mse", [64], 32, 200),
    "digits": workload("digits", [64], 32, 50, 0.001, split={"test": 0, "train": 1792}),
    "large": workload("large", [128], 128, 3, 0.001),
    "tanh, deep": workload("circle", [6, 6, 6, 6], 20, 150, activation="tanh"),
    "sigmoid, full": workload("blobs", [12], None, 1500, activation="sigmoid"),
    "wide, deep": workload("moons", [100, 50], 200, 100, generator={"size": 2000}),
    "row by row": workload("xor", [10], 1, 20, generator={"size": 300}),
}


@cache
def _large():
    """Ten clouds in 784 dimensions."""
    random, labels = np.random.default_rng(0), np.arange(10_240) % 10
    rows = random.normal(size=(10, 784))[labels] * 0.2 + random.normal(size=(len(labels), 784))
    columns = [Column(f"x{n}", values.copy()) for n, values in enumerate(rows.T)]
    table = Table((*columns, Column("y", labels.astype(float))))
    suggested = {"features": [column.name for column in columns], "target": "y"}
    return Dataset("large", "", suggested, lambda: table)


def planned(name, seed=42):
    request = RunRequest.model_validate(WORKLOADS[name] | {"seed": seed})
    return resolve(request, Limits(), lambda dataset: built_in(dataset) or _large())


def examples(name, seed=42):
    plan = planned(name, seed)
    return Examples(plan.table, plan.spec)


def timed(action):
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def blas_kernel():
    return threadpool_info()[0].get("architecture", "unknown")


def verdict(what, figure, target, unit="×", at_most=False):
    met = figure <= target if at_most else figure >= target
    print(f"{'met   ' if met else 'MISSED'}  {what:62}{figure:8.2f} {unit:2} (target {target:g})")
