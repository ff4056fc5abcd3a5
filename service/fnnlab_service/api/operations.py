"""For whoever runs the service: status, probes and Prometheus metrics."""

from collections.abc import Iterator

from flask import Blueprint, Response
from flask_restx import Namespace, Resource
from prometheus_client import CONTENT_TYPE_LATEST, PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from fnnlab_service.api.access import ADMIN, require
from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.api.observing import DURATIONS
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_shared.errors import Unavailable
from fnnlab_shared.specs.people import ServiceStatus

ns = Namespace("operations")
probes = Blueprint("probes", __name__)

GAUGES = {
    "workers": "Workers that have shown a sign of life in the last seconds.",
    "training": "Computations that a worker has at this moment.",
    "waiting": "Computations that wait for a worker or for their class.",
    "runs": "Stored runs.",
    "classes": "Stored classes.",
    "store_bytes": "What Redis and the archive hold.",
    "memory_bytes": "Memory that Redis uses.",
    "store_limit_bytes": "What the store could grow to.",
    "erasure_pending": "1 while deleted data may still be in Redis's files or the archive.",
}


@ns.route("/status")
class Status(Resource):
    @endpoint(ServiceStatus, roles=ADMIN)
    def get(self) -> ServiceStatus:
        """Get the state of the workers, the queue and the store."""
        return lab().store.status()


@probes.get("/healthz")
def healthz() -> Response:
    return send_json({"status": "alive"})


@probes.get("/readyz")
def readyz() -> Response:
    if not lab().store.live_workers():
        raise Unavailable("No worker is running.", retry_after=1)
    return send_json({"status": "ready"})


@probes.get("/metrics")
def prometheus() -> Response:
    require(ADMIN)
    return Response(generate_latest(_Figures()), content_type=CONTENT_TYPE_LATEST)


class _Figures(Collector):
    """The store's figures are the same from every API process; the others are this process's."""

    def collect(self) -> Iterator[Metric]:
        status = lab().store.status()
        for name, about in GAUGES.items():
            yield GaugeMetricFamily(f"fnnlab_{name}", about, getattr(status, name))
        if status.last_backup:
            about = "When the latest backup was begun."
            yield GaugeMetricFamily(
                "fnnlab_last_backup_seconds", about, status.last_backup.timestamp()
            )
        events = CounterMetricFamily(
            "fnnlab_events", "Runs, computations, turns.", labels=["event"]
        )
        for event, count in status.totals.items():
            events.add_metric([event], count)
        yield events
        yield GaugeMetricFamily("fnnlab_long_polls", "Requests being held.", len(lab().waiters))
        yield from DURATIONS.collect()
        yield from PROCESS_COLLECTOR.collect()
