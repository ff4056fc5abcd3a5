"""The admin's side of LTI: registering platforms, and our signing keys."""

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api.access import ADMIN
from fnnlab_service.api.endpoint import Paging, endpoint
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import public_url, send_json
from fnnlab_service.http.tool import INVITATION_SECONDS, tool
from fnnlab_shared.errors import NotFound
from fnnlab_shared.specs.lms import (
    InvitationRequest,
    Link,
    Platform,
    PlatformChanges,
    PlatformRequest,
    Tool,
)
from fnnlab_shared.specs.replies import Page

ns = Namespace("lms")


def _platform(platform_id: str) -> Platform:
    for found in lab().store.platforms.get([platform_id]):
        return found
    raise NotFound("There is no such platform.")


@ns.route("/platforms")
class Platforms(Resource):
    @endpoint(Platform, status=201, roles=ADMIN)
    def post(self, body: PlatformRequest) -> Response:
        """Register an LTI platform by hand."""
        platform = lab().store.platforms.add(body)
        return send_json(platform, 201, f"/platforms/{platform.id}")

    @endpoint(Page[Platform], roles=ADMIN)
    def get(self, query: Paging) -> Page[Platform]:
        """List the platforms, newest first."""
        return lab().store.platforms.page(query.limit, query.cursor)


@ns.route("/platforms/<platform_id>")
class OnePlatform(Resource):
    @endpoint(Platform, roles=ADMIN)
    def get(self, platform_id: str) -> Platform:
        """Get a platform."""
        return _platform(platform_id)

    @endpoint(Platform, roles=ADMIN)
    def patch(self, platform_id: str, body: PlatformChanges) -> Platform:
        """Change a platform. It keeps its classes."""
        changes = body.model_dump(exclude_none=True)
        changes |= body.model_dump(include={"token_audience"}, exclude_unset=True)  # null clears it
        platform = _platform(platform_id).model_copy(update=changes)
        lab().store.platforms.change(platform)
        return platform

    @endpoint(None, status=204, roles=ADMIN)
    def delete(self, platform_id: str) -> None:
        """Delete a registration. Its classes stay, for the admin, but no launch leads to them."""
        lab().store.platforms.delete(_platform(platform_id).id)


@ns.route("/platform-invitations")
class Invitations(Resource):
    @endpoint(Link, status=201, roles=ADMIN)
    def post(self, body: InvitationRequest) -> Link:
        """Get a URL for dynamic registration. It registers one platform, within a day."""
        secret = lab().store.platforms.invite(body, INVITATION_SECONDS)
        return Link.lasting(INVITATION_SECONDS, f"{public_url()}/lti/register?invitation={secret}")


@ns.route("/tool")
class OurTool(Resource):
    @endpoint(Tool, roles=ADMIN)
    def get(self) -> Tool:
        """Get what an LMS asks for when a tool is added by hand."""
        return tool()


@ns.route("/tool/key")
class ToolKey(Resource):
    @endpoint(Tool, roles=ADMIN)
    def post(self) -> Tool:
        """Rotate the signing key. The old one stays published until the next rotation."""
        lab().signer.rotate()
        return tool()
