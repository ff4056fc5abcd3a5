"""A run's weights, and its network as a file to take away."""

from typing import Any

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api.endpoint import as_download, endpoint
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.http.replies import send_json
from fnnlab_shared.datasets.table import Column
from fnnlab_shared.specs.replies import ModelFile, WeightsReply

ns = Namespace("results")


@ns.route("/runs/<run_id>/weights")
class Weights(Resource):
    @endpoint(WeightsReply, also=MAY_REPLAY)
    def get(self, run_id: str, query: AtEpoch) -> dict[str, Any]:
        """Get the scaling and the weights at an epoch."""
        return find_frame(run_id, query.epoch, query.wait).model().describe()


@ns.route("/runs/<run_id>/model.json")
class ModelJson(Resource):
    @endpoint(ModelFile, also=MAY_REPLAY)
    def get(self, run_id: str, query: AtEpoch) -> Response:
        """Download all that it takes to run the network elsewhere."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        encoding, features = model.examples.encoding, model.chosen.features
        filling = model.chosen.filling
        columns = [
            {"feature": features[source].name, "equals": features[source].shown(category)}
            for source, category in zip(encoding.sources, encoding.categories, strict=True)
        ]
        content = {
            "features": model.spec.features,
            "target": model.spec.target,
            "classes": model.chosen.classes,
            "fill": None if filling is None else list(map(Column.shown, features, filling)),
            "columns": columns,
            "products": encoding.products,
            "sines": encoding.sines,
            **model.describe(),
        }
        return as_download(send_json(content), f"model-{run_id}.json")


@ns.route("/runs/<run_id>/model.onnx")
class ModelOnnx(Resource):
    @endpoint("application/octet-stream", also=MAY_REPLAY)
    def get(self, run_id: str, query: AtEpoch) -> Response:
        """Download the network, with its scaling, as ONNX."""
        from fnnlab_service.inspection.onnx_export import to_onnx

        content = to_onnx(find_frame(run_id, query.epoch, query.wait).model())
        response = Response(content, content_type="application/octet-stream")
        return as_download(response, f"model-{run_id}.onnx")
