"""Tiny runs before the first real one, which load the compiled code or else compile it."""

import math

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest
from fnnlab_worker.engine.recorder import Recorder


def warm_up() -> None:
    for kind in ("network", "perceptron"):
        request = {"dataset": "blobs", "generator": {"noise": 0}, "training": {"epochs": 2}}
        plan = resolve(parse(RunRequest, request | {"model": {"kind": kind}}), Limits())
        Recorder(Examples(plan.table, plan.spec)).advance(math.inf)


if __name__ == "__main__":  # for building an image
    warm_up()
