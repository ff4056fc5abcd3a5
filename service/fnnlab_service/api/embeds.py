"""Signed links that show one picture or report of one run, to whoever has them, for a while."""

import hashlib
import secrets
import time
from datetime import UTC, datetime

from flask import Blueprint, Response
from flask_restx import Namespace, Resource
from itsdangerous import BadSignature, URLSafeSerializer

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.http.framing import ancestors
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import public_url
from fnnlab_service.inspection.reporting import picture_of, report_of
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_shared.errors import Forbidden, NotFound, existing
from fnnlab_shared.i18n import _
from fnnlab_shared.results.points import Points
from fnnlab_shared.specs.lms import EmbedRequest, Link

ns = Namespace("lms")
embeds = Blueprint("embeds", __name__)
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox; frame-ancestors "
)


def _serializer() -> URLSafeSerializer:
    secret = lab().store.platforms.secrets(["embeds"], secrets.token_urlsafe)["embeds"]
    return URLSafeSerializer(secret, signer_kwargs={"digest_method": hashlib.sha256})


@ns.route("/runs/<run_id>/embed-link")
class EmbedLink(Resource):
    @endpoint(Link, status=201)
    def post(self, run_id: str, body: EmbedRequest) -> Link:
        """Get a URL for an `<img>` or an iframe. It needs no token, and opens nothing else.

        It shows the run's latest frame, until it expires or the run is deleted.
        """
        run, expires = access.visible_run(run_id), int(time.time()) + body.seconds
        if run.state.spec.task == "autoencoder":
            raise NotFound(_("An autoencoder has no heatmap. See its codes and its findings."))
        signed = _serializer().dumps([run.state.id, body.kind, expires])
        return Link(
            url=f"{public_url()}/embed/{signed}", expires=datetime.fromtimestamp(expires, UTC)
        )


@embeds.get("/embed/<path:signed>")
def show(signed: str) -> Response:
    try:
        run_id, kind, expires = _serializer().loads(signed)
    except BadSignature:
        raise Forbidden(_("This link is not valid.")) from None
    if time.time() > expires:
        raise Forbidden(_("This link has expired."))
    store = lab().store
    reader = RunReader(store, existing(store.runs.get([run_id])))
    if not (frames := reader.own_frames()):
        raise reader.no_frame()
    if kind == "report":
        response = Response(report_of(reader), mimetype="text/html")
        response.vary.add("Accept-Language")
        framed_by = ancestors(store.platforms.origins())
        response.headers["Content-Security-Policy"] = REPORT_POLICY + framed_by
    else:
        picture = picture_of(reader.heatmap(frames[-1]), Points.of(reader.examples), kind)
        response = Response(picture, mimetype="image/png")
    if reader.run.state.ended:
        response.headers["Cache-Control"] = (
            f"private, max-age={min(int(expires - time.time()), 300)}"
        )
    return response
