"""Keys for teachers and integrations, and who a token belongs to."""

from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import ADMIN
from fnnlab_service.api.endpoint import Paging, endpoint
from fnnlab_service.http.lab import lab
from fnnlab_shared.errors import Conflict, NotFound
from fnnlab_shared.specs.people import Caller, Key, KeyChanges, KeyRequest
from fnnlab_shared.specs.replies import Page

ns = Namespace("keys")


def _key(key_id: str) -> Key:
    for found in lab().store.keys.get([key_id]):
        return found
    raise NotFound("There is no such key.")


@ns.route("/me")
class Me(Resource):
    @endpoint(Caller)
    def get(self) -> Caller:
        """Say whose token this is."""
        return access.caller().model_copy(update={"room_url": lab().settings.public_url})


@ns.route("/keys")
class Keys(Resource):
    @endpoint(Key, status=201, roles=ADMIN)
    def post(self, body: KeyRequest) -> Key:
        """Issue a key. Only this reply holds its token."""
        return lab().store.keys.issue(body)

    @endpoint(Page[Key], roles=ADMIN)
    def get(self, query: Paging) -> Page[Key]:
        """List the keys, newest first."""
        return lab().store.keys.page(query.limit, query.cursor)


@ns.route("/keys/<key_id>")
class OneKey(Resource):
    @endpoint(Key, roles=ADMIN)
    def patch(self, key_id: str, body: KeyChanges) -> Key:
        """Say which sites may frame the page and call the API from a browser."""
        if _key(key_id).revoked:
            raise Conflict("This key is revoked. Give it a new token first.")
        lab().store.keys.set_origins(key_id, body.origins)
        return _key(key_id)

    @endpoint(None, status=204, roles=ADMIN)
    def delete(self, key_id: str) -> None:
        """Revoke a key. Its webhooks and origins go. Its classes stay, and its pupils can go on."""
        lab().store.keys.revoke(_key(key_id).id)


@ns.route("/keys/<key_id>/token")
class KeyToken(Resource):
    @endpoint(Key, roles=ADMIN)
    def post(self, key_id: str) -> Key:
        """Give a key a new token, in place of a lost or revoked one."""
        return lab().store.keys.reissue(_key(key_id))
