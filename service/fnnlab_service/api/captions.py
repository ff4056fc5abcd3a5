"""What is said about a run, or about two side by side."""

from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Query, endpoint
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.inspection.confusion import confusions
from fnnlab_service.studies.captions import captions
from fnnlab_shared.specs.captions import Captions, Confusions

ns = Namespace("captions")


class Beside(Query):
    beside: str | None = Field(None, description="The id of a run to compare it with.")


@ns.route("/runs/<run_id>/captions")
class RunCaptions(Resource):
    @endpoint(Captions)
    def get(self, run_id: str, query: Beside) -> Captions:
        """Get the verdict, the yardsticks and the remarks, in the reader's language."""
        return captions([access.visible_run(each).state for each in (run_id, query.beside) if each])


@ns.route("/runs/<run_id>/confusion")
class RunConfusion(Resource):
    @endpoint(Confusions, also=MAY_REPLAY)
    def get(self, run_id: str, query: AtEpoch) -> Confusions:
        """Get the confusion matrices at an epoch, and at the other frames if that is quick."""
        frame = find_frame(run_id, query.epoch, query.wait)
        return confusions(frame.reader, frame.model())
