"""How a perceptron, the nearest neighbours or a tree come to their answers."""

from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.studies.explanations import explanation
from fnnlab_shared.specs.explanations import Explanation, Focus

ns = Namespace("results")


class WhatToExplain(Focus, AtEpoch):
    map: bool = Field(True, description="Begin the panels with the overlay on the data points.")


@ns.route("/runs/<run_id>/explanation")
class RunExplanation(Resource):
    @endpoint(Explanation, also=MAY_REPLAY)
    def get(self, run_id: str, query: WhatToExplain) -> Explanation:
        """Get a perceptron's learning step, a point's neighbours, or a tree and a node's gains."""
        return explanation(find_frame(run_id, query.epoch, query.wait).model(), query, query.map)
