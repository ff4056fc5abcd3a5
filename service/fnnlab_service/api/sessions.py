"""Signing a browser in by a link, so that a key's own token never has to appear in one."""

from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import KEYHOLDERS, OWN_SECRET
from fnnlab_service.api.endpoint import endpoint
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import public_url
from fnnlab_service.store.keys import OWN_BROWSER
from fnnlab_shared.specs.lms import Link
from fnnlab_shared.specs.people import Session

ns = Namespace("keys")


@ns.route("/sign-in-link")
class OwnSignInLink(Resource):
    @endpoint(Link, status=201, roles=KEYHOLDERS)
    def post(self) -> Link:
        """Get a link that signs a browser in as you. It works once, within a day."""
        caller = access.caller()
        ticket = lab().store.keys.issue_ticket(caller.role, caller.id, OWN_BROWSER)
        return Link.lasting(OWN_BROWSER[0], f"{public_url()}/#ticket={ticket}")


@ns.route("/session")
class OwnSession(Resource):
    @endpoint(Session, status=201, roles=OWN_SECRET)
    def post(self) -> Session:
        """Exchange a sign-in link's ticket, sent as the bearer token, for a token.

        It lasts 30 days for a key and 12 hours for a seat, or until their own token is replaced.
        """
        return lab().store.keys.redeem_ticket(access.bearer())

    @endpoint(None, status=204)
    def delete(self) -> None:
        """Sign out. A token from a ticket stops working; a key or a slip is not affected."""
        lab().store.keys.end_session(access.bearer())
