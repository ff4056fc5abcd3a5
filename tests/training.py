"""The engine alone, with no Redis."""

import math

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.results.metrics import MetricLayout
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest
from fnnlab_worker.engine.recorder import Recorder


def plan(**request):
    return resolve(parse(RunRequest, request), Limits())


def examples(**request):
    resolved = plan(**request)
    return Examples(resolved.table, resolved.spec)


def record(data):
    """All of a run in one slice, and its metrics."""
    progress = Recorder(data).advance(math.inf)
    return progress, MetricLayout.of(data.spec).read(progress.metrics, 0)
