"""A run's metrics, read after a cursor."""

from typing import Any

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api.endpoint import SheetQuery, endpoint, send_csv
from fnnlab_service.api.following import After, reader_after
from fnnlab_service.tables.csv_export import heading
from fnnlab_shared.specs.replies import MetricsReply

ns = Namespace("results")


class AfterAsSheet(After, SheetQuery):
    pass


@ns.route("/runs/<run_id>/metrics")
class Metrics(Resource):
    @endpoint(MetricsReply)
    def get(self, run_id: str, query: After) -> dict[str, Any]:
        """Get the metrics of each epoch, or wait for the next ones."""
        reader = reader_after(run_id, query.after, query.wait)
        return {"status": reader.run.state.status, **reader.metrics(query.after + 1)}


@ns.route("/runs/<run_id>/metrics.csv")
class MetricsCsv(Resource):
    @endpoint("text/csv")
    def get(self, run_id: str, query: AfterAsSheet) -> Response:
        """Download the metrics, a row for each epoch."""
        columns = reader_after(run_id, query.after, query.wait).metric_columns(query.after + 1)
        headed = [(heading(name, query.dialect), cells) for name, cells in columns]
        return send_csv(headed, query, f"metrics-{run_id}")
