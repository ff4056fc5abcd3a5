"""Webhooks and deliveries. lua/announcing.lua says how the outbox works."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import orjson

from fnnlab_service.store import tokens
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _, recall
from fnnlab_shared.specs.lms import Delivery, Webhook, WebhookRequest
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store.connection import Connection, Script, key, new_id

MOST_WEBHOOKS = 10


@dataclass(frozen=True)
class DeliveryTry:
    """One try at a delivery, with the lease on its target."""

    id: str
    attempt: str
    target: str
    event: str
    subject: str
    message: str  # a number that rises with each news, and stays for each try
    tries: int  # before this one
    created: datetime
    stamp: datetime  # a whole second, later than that of any try before
    seconds_trying: float


class Outbox:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._script = Script(connection.text, __package__, "outbox")

    def add_webhook(self, owner: str, request: WebhookRequest) -> Webhook:
        webhook_id, created = new_id(), datetime.now(UTC).isoformat()
        fields = request.url, " ".join(request.events), tokens.new_webhook_secret(), created
        if not self._script("add_webhook", webhook_id, owner, *fields, MOST_WEBHOOKS):
            raise Invalid(_("A key can have {most} webhooks.", most=MOST_WEBHOOKS), field="url")
        return self.webhooks([webhook_id], with_secret=True)[0]

    def webhooks(self, ids: Sequence[str], *, with_secret: bool = False) -> list[Webhook]:
        return [
            Webhook.model_validate(
                record
                | {"events": record["events"].split(), "active": "off" not in record}
                | ({} if with_secret else {"secret": None})
            )
            for record in self._connection.records("webhook", ids)
            if record
        ]

    def webhooks_of(self, owner: str, limit: int, cursor: int | None) -> Page[Webhook]:
        ids, total, following = self._connection.page(key("webhooks", owner), limit, cursor)
        return Page(items=self.webhooks(ids), total=total, next=following)

    def switch_webhook(self, webhook_id: str, *, on: bool, cause: str = "") -> None:
        self._script("switch_webhook", webhook_id, int(on), cause)

    def delete_webhook(self, webhook_id: str) -> None:
        self._script("delete_webhook", webhook_id)

    def log(self, holder: str, limit: int, cursor: int | None = None) -> Page[Delivery]:
        """The deliveries of a webhook, an assignment or a class, newest first."""
        ids, total, following = self._connection.page(key("deliveries", holder), limit, cursor)
        return Page(items=self.deliveries(holder, ids), total=total, next=following)

    def deliveries(self, holder: str, ids: Sequence[str]) -> list[Delivery]:
        records = [r for r in self._connection.records("delivery", ids) if r.get("log") == holder]
        if not records:
            return []
        queue = key("outbox", records[0]["target"])
        times = self._connection.text.zmscore(queue, [record["id"] for record in records])
        return [
            Delivery.model_validate(
                {"last_try": None, **record, "next_try": due}
                | {"cause": recall(record.get("cause", "")) or None}
            )
            for record, due in zip(records, times, strict=True)
        ]

    def redeliver(self, ids: Sequence[str]) -> None:
        self._script.for_each("redeliver", ids)

    def claim(self) -> DeliveryTry | None:
        attempt = new_id()
        if not (claimed := self._script("claim", attempt)):
            return None
        record = orjson.loads(claimed)
        return DeliveryTry(
            attempt=attempt,
            **{name: record[name] for name in ("id", "target", "event", "subject", "message")},
            tries=int(record["tries"]),
            created=datetime.fromtimestamp(float(record["created"]), UTC),
            stamp=datetime.fromtimestamp(float(record["last_try"]), UTC),
            seconds_trying=float(record["last_try"]) - float(record["since"]),
        )

    def renew(self, delivery: DeliveryTry) -> None:
        self._script("renew", delivery.target, delivery.attempt)

    def settle(
        self,
        delivery: DeliveryTry,
        status: Literal["delivered", "retrying", "failed", "moot"],
        cause: str = "",
        pause: float = 0,
    ) -> None:
        """`moot`: the subject is gone. `cause` is a stored message."""
        held = delivery.target, delivery.attempt, delivery.id, delivery.message
        self._script("settle", *held, status, cause, pause)
