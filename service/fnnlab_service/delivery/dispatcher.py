"""Working through the outbox, beside the API's requests and never inside one."""

import random
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

import redis

from fnnlab_service.delivery.outgoing import Trouble
from fnnlab_service.store.outbox import DeliveryTry
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import NotFound
from fnnlab_shared.i18n import later
from fnnlab_shared.logs import log
from fnnlab_shared.specs.lms import WEEK

MOST_AT_ONCE = 32  # targets; each has one delivery under way at most
LONGEST_PAUSE = 3600

Sender = Callable[[DeliveryTry], None]  # raises NotFound if the subject is gone


class Refused(Trouble):
    """The other side has understood, and does not want it."""

    def __init__(self, cause: str, tries: int = 3) -> None:
        super().__init__(cause)
        self.tries = tries


class Dispatcher:
    def __init__(self, store: Store, senders: Mapping[str, Sender]) -> None:
        self._store, self._senders = store, senders
        self._under_way: set[DeliveryTry] = set()

    def start(self) -> None:
        threading.Thread(target=self._dispatch, name="dispatcher", daemon=True).start()

    def _dispatch(self) -> None:
        outbox = self._store.outbox
        with self._store.events.listen("outbox") as signal:
            while True:
                signal.clear()
                with suppress(redis.RedisError):
                    for held in list(self._under_way):
                        outbox.renew(held)
                    while len(self._under_way) < MOST_AT_ONCE and (delivery := outbox.claim()):
                        self._under_way.add(delivery)
                        threading.Thread(target=self._run, args=[delivery], daemon=True).start()
                signal.wait(0.5)

    def _run(self, delivery: DeliveryTry) -> None:
        try:
            with suppress(redis.RedisError):  # the lease runs out, and it is tried again
                self._try(delivery)
        finally:
            self._under_way.discard(delivery)
            self._store.events.wake("outbox")

    def _try(self, delivery: DeliveryTry) -> None:
        outbox = self._store.outbox
        try:
            self._senders[delivery.event](delivery)
        except NotFound:
            outbox.settle(delivery, "moot")
        except Trouble as trouble:
            self._postpone(delivery, trouble)
        except redis.RedisError:
            raise
        except Exception:
            log.exception("delivery failed", delivery_id=delivery.id)
            cause = later("Something went wrong on the server. Its log has the details.")
            self._postpone(delivery, Trouble(cause))
        else:
            outbox.settle(delivery, "delivered")

    def _postpone(self, delivery: DeliveryTry, trouble: Trouble) -> None:
        pause = next_pause(delivery.tries + 1, delivery.seconds_trying, trouble)
        log.info("not delivered", delivery_id=delivery.id, status=trouble.status)
        status = "failed" if pause is None else "retrying"
        self._store.outbox.settle(delivery, status, trouble.cause, pause or 0)  # type: ignore[arg-type]


def next_pause(tries: int, seconds_trying: float, trouble: Trouble) -> float | None:
    """2 s, 4 s, 8 s and so on up to an hour, for a week. None: give up."""
    if seconds_trying > WEEK or (isinstance(trouble, Refused) and tries >= trouble.tries):
        return None
    pause = max(2.0 ** min(tries, 20), trouble.retry_after)
    return min(pause, LONGEST_PAUSE) * random.uniform(1, 1.2)
