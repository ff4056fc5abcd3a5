"""Webhooks, and their delivery logs."""

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.access import KEYHOLDERS
from fnnlab_service.api.endpoint import Paging, endpoint
from fnnlab_service.delivery.outgoing import Trouble
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_shared.errors import Invalid, NotFound
from fnnlab_shared.i18n import _, recall
from fnnlab_shared.specs.lms import Delivery, Webhook, WebhookChanges, WebhookRequest
from fnnlab_shared.specs.replies import Page

ns = Namespace("lms")


def _webhook(webhook_id: str) -> Webhook:
    for found in lab().store.outbox.webhooks([webhook_id]):
        if access.caller().id in (found.owner, "admin"):
            return found
    raise NotFound(_("There is no such webhook."))


@ns.route("/webhooks")
class Webhooks(Resource):
    @endpoint(Webhook, status=201, roles=KEYHOLDERS)
    def post(self, body: WebhookRequest) -> Response:
        """Be told of your own runs and studies, and of those and the grades in your classes.

        Only this reply holds the secret with which messages are signed.
        """
        try:
            lab().outgoing.check(body.url)
        except Trouble as trouble:
            raise Invalid(recall(trouble.cause), field="url") from None
        webhook = lab().store.outbox.add_webhook(access.caller().id, body)
        return send_json(webhook, 201, f"/webhooks/{webhook.id}")

    @endpoint(Page[Webhook], roles=KEYHOLDERS)
    def get(self, query: Paging) -> Page[Webhook]:
        """List your webhooks, newest first."""
        return lab().store.outbox.webhooks_of(access.caller().id, query.limit, query.cursor)


@ns.route("/webhooks/<webhook_id>")
class OneWebhook(Resource):
    @endpoint(Webhook, roles=KEYHOLDERS)
    def get(self, webhook_id: str) -> Webhook:
        """Get a webhook."""
        return _webhook(webhook_id)

    @endpoint(Webhook, roles=KEYHOLDERS)
    def patch(self, webhook_id: str, body: WebhookChanges) -> Webhook:
        """Switch a webhook off, or on again. What happens while it is off is not sent later."""
        lab().store.outbox.switch_webhook(_webhook(webhook_id).id, on=body.active)
        return _webhook(webhook_id)

    @endpoint(None, status=204, roles=KEYHOLDERS)
    def delete(self, webhook_id: str) -> None:
        """Delete a webhook, its log and what it has yet to be sent."""
        lab().store.outbox.delete_webhook(_webhook(webhook_id).id)


@ns.route("/webhooks/<webhook_id>/deliveries")
class Deliveries(Resource):
    @endpoint(Page[Delivery], roles=KEYHOLDERS)
    def get(self, webhook_id: str, query: Paging) -> Page[Delivery]:
        """List the latest 1,000 deliveries, and any older ones that are still being tried."""
        return lab().store.outbox.log(_webhook(webhook_id).id, query.limit, query.cursor)


@ns.route("/webhooks/<webhook_id>/deliveries/<delivery_id>/redeliver")
class Redelivery(Resource):
    @endpoint(Delivery, roles=KEYHOLDERS)
    def post(self, webhook_id: str, delivery_id: str) -> Delivery:
        """Send a message again, under the same `webhook-id`. That can name the delivery too."""
        delivery_id = delivery_id.removeprefix("msg_").partition("_")[0]
        outbox, webhook = lab().store.outbox, _webhook(webhook_id)
        outbox.redeliver([each.id for each in outbox.deliveries(webhook.id, [delivery_id])])
        for found in outbox.deliveries(webhook.id, [delivery_id]):
            return found
        raise NotFound(_("There is no such delivery."))
