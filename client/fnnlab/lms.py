"""`client.platforms` and `client.webhooks`"""

from collections.abc import Sequence
from typing import Any

from fnnlab.school import Group
from fnnlab.transport import at
from fnnlab_shared.specs.lms import Delivery, Link, Platform, Tool, Webhook, WebhookEvent
from fnnlab_shared.tabular import Listing


class Platforms(Group):
    def __iter__(self) -> Listing[Platform]:
        return self._transport.pages(Platform, "/platforms")

    def invite(self, name: str, origins: Sequence[str] = ()) -> Link:
        """A URL with which an LMS's admin registers it, once."""
        body = {"name": name, "origins": list(origins)}
        return self._transport.fetch(Link, "POST", "/platform-invitations", body=body)

    def create(self, name: str, **settings: Any) -> Platform:
        """`settings` are issuer, client_id, deployments, auth_url, token_url and jwks_url."""
        return self._transport.fetch(
            Platform, "POST", "/platforms", body={"name": name, **settings}
        )

    def get(self, platform_id: str) -> Platform:
        return self._transport.fetch(Platform, "GET", at("platforms", platform_id))

    def change(self, platform_id: str, **changes: Any) -> Platform:
        return self._transport.fetch(Platform, "PATCH", at("platforms", platform_id), body=changes)

    def delete(self, platform_id: str) -> None:
        self._transport.send("DELETE", at("platforms", platform_id))

    def tool(self) -> Tool:
        """What an LMS asks for when a tool is added by hand."""
        return self._transport.fetch(Tool, "GET", "/tool")

    def rotate_key(self) -> Tool:
        return self._transport.fetch(Tool, "POST", "/tool/key")


class Webhooks(Group):
    def __iter__(self) -> Listing[Webhook]:
        return self._transport.pages(Webhook, "/webhooks")

    def create(self, url: str, events: Sequence[WebhookEvent] = ()) -> Webhook:
        """For all events, unless some are named. Only this reply holds the secret."""
        body = {"url": url} | ({"events": events} if events else {})
        return self._transport.fetch(Webhook, "POST", "/webhooks", body=body)

    def get(self, webhook_id: str) -> Webhook:
        return self._transport.fetch(Webhook, "GET", at("webhooks", webhook_id))

    def change(self, webhook_id: str, *, active: bool) -> Webhook:
        path = at("webhooks", webhook_id)
        return self._transport.fetch(Webhook, "PATCH", path, body={"active": active})

    def deliveries(self, webhook_id: str) -> Listing[Delivery]:
        return self._transport.pages(Delivery, at("webhooks", webhook_id) + "/deliveries")

    def redeliver(self, webhook_id: str, delivery_id: str) -> Delivery:
        path = at("webhooks", webhook_id) + at("deliveries", delivery_id) + "/redeliver"
        return self._transport.fetch(Delivery, "POST", path, repeatable=True)

    def delete(self, webhook_id: str) -> None:
        self._transport.send("DELETE", at("webhooks", webhook_id))
