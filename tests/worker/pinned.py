"""Runs that use most formulas. `python -m tests.worker.pinned` prints their digests."""

import gzip
import hashlib
import json

import numpy as np

from fnnlab_shared.datasets.formulas import Formula
from fnnlab_shared.datasets.generators import FUNCTIONS, SHAPES, generate
from fnnlab_shared.datasets.handwriting import handwriting
from fnnlab_shared.packing import unpack
from fnnlab_shared.specs.run import Generator, merged
from tests.training import examples, record

# Nothing is left to a default, which may change without changing the engine.
BASE = {
    "normalize": "minmax",
    "split": {"validation": 0.2, "test": 0.1},
    "training": {
        "epochs": 30,
        "learning_rate": 0.02,
        "batch_size": None,
        "patience": None,
        "l2": 0,
    },
    "heatmaps": {"resolution": 12, "frames": 3},
}


def run(dataset, hidden, activation, loss, optimizer, training=None, **more):
    architecture = {"hidden": hidden, "activation": activation}
    own = {"dataset": dataset, "architecture": architecture, "loss": loss, **more}
    return merged(BASE, own | {"training": {"optimizer": optimizer} | (training or {})})


PLACES = np.random.default_rng(0).uniform(-1, 1, (2, 5000))
RUNS = {
    "worksheet": run(
        *("ce-vs-mse", [64], "relu", "cce", "momentum", {"epochs": 700, "learning_rate": 0.5}),
        split={"validation": 0, "test": 0},
    ),
    "sines": run(
        *("spiral", [9, 7], "tanh", "mse", "adam", {"batch_size": 10}),
        generator={"size": 200, "noise": 0.05, "classes": 3},
        derived={"degree": 2, "sine": True},
    ),
    "two classes": run(
        *("moons", [5], "elu", "bce", "adamw", {"batch_size": 150, "l2": 0.1}),
        generator={"size": 400, "noise": 0.1},
    ),
    "values": run(
        *("hills", [33], "sigmoid", "mse", "sgd", {"l1": 0.001, "l2": 0.01}),
        generator={"size": 300, "noise": 0.05},
        normalize="standard",
    ),
    "wide": run("digits", [70], "leaky_relu", "cce", "adam", {"epochs": 2, "batch_size": 32}),
    "augmented": run(
        *("digits", [9], "relu", "cce", "adam", {"epochs": 2, "batch_size": 150, "decay": True}),
        normalize="common",
        augment={"shift": 0.1, "turn": 20, "slant": 0.3, "scale": 0.2, "bend": 0.1},
    ),
}


def digest(pieces):
    return hashlib.sha256(b"".join(pieces)).hexdigest()[:16]


def stored(request):
    progress = record(examples(**request))[0]
    yield progress.metrics
    for frame in progress.frames:
        yield frame.weights
        yield from (a.tobytes() for _, a in sorted(unpack(gzip.decompress(frame.heatmap)).items()))


def digests():
    tables = (generate(name, Generator(size=5000, noise=0.05)) for name in (*SHAPES, *FUNCTIONS))
    data = digest(column.values.tobytes() for table in tables for column in table.columns)
    formula = "sin(3*x1) + cos(x2) + exp(x1)*ln(x2 + 2)/tanh(x1 + 2) + log2(2 + x1)^1.5 + 2^x2"
    drawn = {"generated data": data, "formula": digest([Formula(formula)(*PLACES).tobytes()])}
    drawn["handwriting"] = digest(column.values.tobytes() for column in handwriting().columns)
    return drawn | {name: digest(stored(each)) for name, each in RUNS.items()}


if __name__ == "__main__":
    print(json.dumps(digests()))
