"""Ready-made requests for the lecture topics, the kernel check, and autoencoders."""

from typing import Any

from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Paging, Waiting, endpoint
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.api.following import MAY_WAIT, require_ended, run_at_its_end
from fnnlab_service.http.lab import lab
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.studies.autoencoders import Bottleneck, autoencoder_findings
from fnnlab_service.studies.examples import TOPICS, changed, example
from fnnlab_service.studies.kernel_findings import kernel_findings
from fnnlab_service.studies.kernels import check_kernel
from fnnlab_service.studies.typed_matrix import read_matrix
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.findings import Findings, Topic, TopicChanges
from fnnlab_shared.specs.kernels import KernelCheck, KernelRequest
from fnnlab_shared.specs.projections import Codes
from fnnlab_shared.specs.replies import Page

ns = Namespace("topics")


@ns.route("/topics")
class Topics(Resource):
    @endpoint(Page[Topic])
    def get(self, query: Paging) -> Page[Topic]:
        """List ready-made requests, each of which makes one point."""
        chosen, following = query.cut(list(TOPICS))
        items = [example(name) for name in chosen]
        return Page[Topic](items=items, total=len(TOPICS), next=following)


@ns.route("/topics/<topic_id>")
class ChangedTopic(Resource):
    @endpoint(Topic)
    def post(self, topic_id: str, body: TopicChanges) -> Topic:
        """Get a topic with changes to its request. Nothing is stored or started.

        What they leave without sense goes, such as the features of another dataset.
        """
        return changed(topic_id, body.changes, lab().settings, access.usable_dataset)


@ns.route("/kernel-check")
class Kernels(Resource):
    @endpoint(KernelCheck)
    def post(self, body: KernelRequest) -> KernelCheck:
        """Check a kernel or a Gram matrix. Nothing is stored."""
        if isinstance(body.gram, str):
            body = parse(KernelRequest, {"gram": read_matrix(body.gram)})
        check = check_kernel(body)
        return check.model_copy(update={"findings": kernel_findings(check)})


@ns.route("/runs/<run_id>/codes")
class RunCodes(Resource):
    @endpoint(Codes, also=MAY_REPLAY)
    def get(self, run_id: str, query: AtEpoch) -> dict[str, Any]:
        """Get what an autoencoder's bottleneck makes of the rows, and how PCA compares."""
        return Bottleneck(find_frame(run_id, query.epoch, query.wait).model()).reply()


@ns.route("/runs/<run_id>/findings")
class RunFindings(Resource):
    @endpoint(Findings, also=MAY_WAIT)
    def get(self, run_id: str, query: Waiting) -> Findings:
        """Get what an autoencoder shows, as text and pictures."""
        run = run_at_its_end(run_id, query.wait)
        require_ended(run.state.status)
        return autoencoder_findings(RunReader(lab().store, run))
