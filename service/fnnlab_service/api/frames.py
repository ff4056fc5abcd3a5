"""A run's heatmaps."""

import gzip
from typing import Any, Literal

import numpy as np
from flask import Response
from flask_restx import Namespace, Resource
from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.api.finding_frames import (
    MAY_REPLAY,
    AtEpoch,
    FoundFrame,
    FrameQuery,
    find_frame,
)
from fnnlab_service.api.following import After, reader_after
from fnnlab_service.http.lab import lab
from fnnlab_service.http.rationing import ration
from fnnlab_service.http.replies import send_zipped, stream_json
from fnnlab_service.inspection.points import points_reply
from fnnlab_service.inspection.reporting import picture_of
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.inspection.unit_maps import packed_units, unit_painter
from fnnlab_shared.packing import pack
from fnnlab_shared.planning import budget
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.results.heatmaps import LEVELS, Heatmap, Painter, compress
from fnnlab_shared.results.points import Points, fixed_features
from fnnlab_shared.specs.replies import FrameList, HeatmapReply, PointsReply, UnitMaps
from fnnlab_shared.specs.run import Plural

ns = Namespace("results")
BUNDLE_BYTES = 2_000_000
BINARY = "application/octet-stream"
Resolution = Plural | None


class BundleQuery(After):
    gzip: bool = Field(False, description="Each heatmap in gzip, as it is stored: the quickest.")


class MapQuery(FrameQuery):
    resolution: Resolution = Field(None, description="In place of the run's own.")


class PictureQuery(MapQuery):
    kind: Literal["probability", "argmax"] = "probability"


class UnitsQuery(AtEpoch):
    resolution: Resolution = Field(None, description="20, or less for a large network.")


def _zipped(frame: FoundFrame, resolution: int | None) -> bytes:
    if resolution is None:
        return frame.stored("heatmaps")
    model = frame.model()
    finest = budget.finest_resolution(Cost.of(model.examples), resolution, lab().settings)
    if finest < resolution:
        raise budget.too_fine(finest, "resolution")
    return compress(Painter(model.examples, resolution).heatmap(model.predictor, frame.epoch))


def _heatmap(frame: FoundFrame, resolution: int | None) -> Heatmap:
    ration(access.caller().id)
    classes = frame.reader.run.state.data.classes
    return Heatmap.from_packed(gzip.decompress(_zipped(frame, resolution)), classes)


@ns.route("/runs/<run_id>/heatmaps")
class Heatmaps(Resource):
    @endpoint(FrameList)
    def get(self, run_id: str) -> FrameList:
        """List the epochs that have a frame."""
        return FrameList(epochs=list(RunReader(lab().store, access.visible_run(run_id)).frames()))


@ns.route("/runs/<run_id>/heatmaps.bin")
class HeatmapBundle(Resource):
    @endpoint(BINARY)
    def get(self, run_id: str, query: BundleQuery) -> Response:
        """Get several heatmaps in the compact form, the earliest first.

        A safetensors file with the bytes of each under its epoch. Ask again until it is empty.
        """
        reader, bundle, size = reader_after(run_id, query.after, query.wait), {}, 0
        epochs = [epoch for epoch in reader.own_frames() if epoch > query.after]
        for epoch, zipped in zip(epochs, reader.each_stored("heatmaps", epochs), strict=True):
            entry = np.frombuffer(zipped if query.gzip else gzip.decompress(zipped), np.uint8)
            bundle[str(epoch)], size = entry, size + len(entry)
            if size >= BUNDLE_BYTES:
                break
        if query.gzip:
            return Response(pack(bundle), content_type=BINARY)
        return send_zipped(compress(pack(bundle)), BINARY)


@ns.route("/runs/<run_id>/heatmaps/<epoch>")
class HeatmapJson(Resource):
    @endpoint(HeatmapReply, also=MAY_REPLAY)
    def get(self, run_id: str, epoch: str, query: MapQuery) -> Response:
        """Get the heatmap of an epoch, of `last` or of `best`.

        For an epoch with no frame, a worker replays the run. The reply is 202 until it is done.
        """
        frame = find_frame(run_id, epoch, query.wait)
        heatmap, reader = _heatmap(frame, query.resolution), frame.reader
        about = {"axes": reader.spec.heatmaps.axes, "fixed": fixed_features(reader.examples)}
        grids = (np.round(grid / LEVELS, 4) for grid in heatmap.levels)
        rest = {name: part for name, part in vars(heatmap).items() if name != "levels"}
        return stream_json(rest | about, "probabilities", grids)


@ns.route("/runs/<run_id>/heatmaps/<epoch>.bin")
class HeatmapBinary(Resource):
    @endpoint(BINARY, also=MAY_REPLAY)
    def get(self, run_id: str, epoch: str, query: MapQuery) -> Response:
        """Get a heatmap in the compact form, a safetensors file."""
        return send_zipped(_zipped(find_frame(run_id, epoch, query.wait), query.resolution), BINARY)


@ns.route("/runs/<run_id>/heatmaps/<epoch>.png")
class HeatmapPicture(Resource):
    @endpoint("image/png", also=MAY_REPLAY)
    def get(self, run_id: str, epoch: str, query: PictureQuery) -> Response:
        """Get a heatmap as a picture, with the data points on it."""
        frame = find_frame(run_id, epoch, query.wait)
        heatmap, points = _heatmap(frame, query.resolution), Points.of(frame.reader.examples)
        return Response(picture_of(heatmap, points, query.kind), content_type="image/png")


@ns.route("/runs/<run_id>/points")
class DataPoints(Resource):
    @endpoint(PointsReply)
    def get(self, run_id: str) -> dict[str, Any]:
        """Get the data points to draw on a heatmap."""
        points = Points.of(RunReader(lab().store, access.visible_run(run_id)).examples)
        return points_reply(points)


@ns.route("/runs/<run_id>/units")
class Units(Resource):
    @endpoint(UnitMaps, also=MAY_REPLAY)
    def get(self, run_id: str, query: UnitsQuery) -> dict[str, Any]:
        """Get a heatmap of each hidden unit's output."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        painter = unit_painter(model, query.resolution, lab().settings)
        layers = painter.units(model.network)
        return {"epoch": model.epoch, "x": painter.grid.x, "y": painter.grid.y, "layers": layers}


@ns.route("/runs/<run_id>/units.bin")
class UnitsBinary(Resource):
    @endpoint(BINARY, also=MAY_REPLAY)
    def get(self, run_id: str, query: UnitsQuery) -> Response:
        """Get the hidden units' heatmaps in the compact form, for drawing."""
        model = find_frame(run_id, query.epoch, query.wait).model()
        layers = unit_painter(model, query.resolution, lab().settings).units(model.network)
        return send_zipped(compress(packed_units(layers)), BINARY)
