"""Networks that are not trained: a look at the data, weights set by hand, and one traced step."""

from typing import Any

import numpy as np
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.http.lab import lab
from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.points import points_reply
from fnnlab_service.inspection.tracing import trace
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.planning import budget
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.planning.resolve import resolve
from fnnlab_shared.results.heatmaps import Heatmap, Painter
from fnnlab_shared.results.points import Points
from fnnlab_shared.specs.networks import Evaluation, Preview, Trace, TraceRequest
from fnnlab_shared.specs.run import RunRequest
from fnnlab_shared.wording import about_gaps

ns = Namespace("explorer")


@ns.route("/networks/preview")
class NetworkPreview(Resource):
    @endpoint(Preview)
    def post(self, body: RunRequest) -> dict[str, Any]:
        """Resolve a spec without running it, and see its data before and after scaling."""
        plan = resolve(body, lab().settings, access.usable_dataset)
        examples = Examples(plan.table, plan.spec)
        points = Points.of(examples)
        return {
            "spec": plan.spec.model_dump(),
            "data": plan.data.model_dump(),
            "notes": about_gaps(plan.spec, plan.data.dropped_rows),
            "points": points_reply(points),
            "scaled": _scaled(examples, points.x, points.y),
        }


@ns.route("/networks/evaluate")
class NetworkEvaluation(Resource):
    @endpoint(Evaluation)
    def post(self, body: RunRequest) -> dict[str, Any]:
        """Get the regions and the accuracy of a spec's `initial_weights`.

        The activation may be heaviside here. Nothing is trained or stored.
        """
        limits = lab().settings
        model = FittedModel.untrained(body, limits, access.usable_dataset)
        scores, examples, classes = (
            model.training_scores(limits),
            model.examples,
            model.chosen.classes,
        )
        side = budget.finest_resolution(
            Cost.of(examples), examples.spec.heatmaps.resolution, limits
        )
        heatmap = Heatmap.from_packed(Painter(examples, side).heatmap(model.predictor, 0), classes)
        return {
            "weights": model.describe(),
            **scores,
            "grid": {"x": heatmap.x, "y": heatmap.y},
            "scaled_grid": _scaled(examples, heatmap.x, heatmap.y),
            "argmax": heatmap.argmax,
            "values": heatmap.values,
        }


@ns.route("/networks/trace")
class NetworkTrace(Resource):
    @endpoint(Trace)
    def post(self, body: TraceRequest) -> Trace:
        """Follow one row forward and backward through a small network, and take one step."""
        examples = FittedModel.untrained(
            body.network, lab().settings, access.usable_dataset
        ).examples
        with np.errstate(all="ignore"):
            return Trace.model_validate(trace(examples, body.row))


def _scaled(examples: Examples, x: Floats, y: Floats) -> dict[str, Floats]:
    encoding, spec = examples.encoding, examples.spec
    plane = {"x": x, "y": y}
    for name, feature in zip(plane, spec.heatmaps.axes, strict=False):
        column = np.searchsorted(encoding.sources, spec.features.index(feature))
        plane[name] = encoding.scaling.apply(plane[name][:, None], [column])[:, 0]
    return plane
