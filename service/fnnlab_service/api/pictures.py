"""Seeing why a run reads pictures as it does."""

from dataclasses import replace

from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Index, endpoint
from fnnlab_service.api.finding_frames import MAY_REPLAY, AtEpoch, find_frame
from fnnlab_service.http.lab import lab
from fnnlab_service.inspection import pictures
from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.trial import trial
from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.datasets.strokes import Style
from fnnlab_shared.i18n import translated
from fnnlab_shared.planning.resolve import found_dataset, resolve
from fnnlab_shared.specs.findings import Findings, Trial
from fnnlab_shared.specs.run import RunRequest

ns = Namespace("results")


class SomePictures(AtEpoch):
    offset: Index = 0
    limit: int = Field(48, ge=1, le=96)


class OnDataset(AtEpoch):
    dataset: str = Field(max_length=200)


def _reader(run_id: str, query: AtEpoch) -> tuple[FittedModel, Style]:
    frame = find_frame(run_id, query.epoch, query.wait)
    return frame.model(), pictures.style_of(frame.reader.run.state.data)


@ns.route("/runs/<run_id>/unit-pictures")
class UnitPictures(Resource):
    @endpoint(Findings, also=MAY_REPLAY)
    def get(self, run_id: str, query: SomePictures) -> Findings:
        """Get the weights of each unit in the first layer as a picture."""
        model, style = _reader(run_id, query)
        return pictures.unit_pictures(model, style.side, query.offset, query.limit)


@ns.route("/runs/<run_id>/misread")
class Misread(Resource):
    @endpoint(Findings, also=MAY_REPLAY)
    def get(self, run_id: str, query: SomePictures) -> Findings:
        """Get the held-out pictures that are given the wrong class, the worst first."""
        return pictures.misread_pictures(*_reader(run_id, query), query.offset, query.limit)


@ns.route("/runs/<run_id>/trial")
class TryOn(Resource):
    @endpoint(Trial, also=MAY_REPLAY)
    def get(self, run_id: str, query: OnDataset) -> Trial:
        """Score a run on another dataset's pictures, less any that it has trained on."""
        model, style = _reader(run_id, query)
        dataset = found_dataset(query.dataset, access.usable_dataset)
        dataset = dataset if dataset.uploaded else replace(dataset, title=translated(dataset.title))
        return trial(model, style, dataset, dataset.table(None, lab().settings))


@ns.route("/networks/augmentation")
class Varied(Resource):
    @endpoint(Findings)
    def post(self, body: RunRequest) -> Findings:
        """See what a spec's `augment` does to some of its training pictures. Nothing is trained."""
        plan = resolve(body, lab().settings, access.usable_dataset)
        style = pictures.style_of(plan.data)
        return pictures.varied_pictures(Examples(plan.table, plan.spec), style)
