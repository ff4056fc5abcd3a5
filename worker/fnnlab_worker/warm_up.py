"""A tiny run before the first real one, which loads the compiled code or else compiles it."""

import math

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest, Training
from fnnlab_worker.engine.recorder import Recorder


def warm_up() -> None:
    plan = resolve(RunRequest(dataset="xor", training=Training(epochs=1)), Limits())
    Recorder(Examples(plan.table, plan.spec)).advance(math.inf)


if __name__ == "__main__":  # for building an image
    warm_up()
