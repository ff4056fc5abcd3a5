"""The softmax explorer."""

from flask_restx import Namespace, Resource

from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.inspection.explorer import explore, logistic, sweep
from fnnlab_shared.specs.softmax import (
    SoftmaxReply,
    SoftmaxRequest,
)

ns = Namespace("explorer")


@ns.route("/softmax")
class Explorer(Resource):
    @endpoint(SoftmaxReply)
    def post(self, body: SoftmaxRequest) -> SoftmaxReply:
        """Work out softmax, both losses and both gradients for some logits."""
        reply = explore(body.logits, body.target)
        if body.range:
            reply.sweep = sweep(body.logits, reply.target, body.range)
            if len(body.logits) == 2:
                difference = body.logits[reply.target] - body.logits[1 - reply.target]
                reply.logistic = logistic(difference, 2 * body.range)
        return reply
