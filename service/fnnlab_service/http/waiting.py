"""Long polls: hold a request until there is something to say."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

from flask import current_app

from fnnlab_service.store.events import Events
from fnnlab_shared.specs.people import Caller

MOST_FOR_A_SEAT = 16

Found = TypeVar("Found")


class Waiters:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._lock = threading.Lock()
        self._waiting: Counter[str] = Counter()
        self._closing = False

    def __len__(self) -> int:
        with self._lock:
            return self._waiting.total()

    def poll(
        self,
        caller: Caller,
        seconds: float,
        topics: Sequence[str],
        look: Callable[[], Found],
        enough: Callable[[Found], bool],
    ) -> Found:
        """What `look` finds once it is enough, or when time is up. With too many waiting: now."""
        deadline = monotonic() + seconds
        with self._place(caller) as admitted, self._events.listen(*topics) as signal:
            while True:
                signal.clear()
                found, left = look(), deadline - monotonic()
                if enough(found) or left <= 0 or not admitted or self._closing:
                    return found
                signal.wait(left)

    def release_all(self) -> None:
        self._closing = True
        self._events.wake()

    @contextmanager
    def _place(self, caller: Caller) -> Iterator[bool]:
        with self._lock:
            self._waiting[caller.id] += 1
            greedy = caller.role == "seat" and self._waiting[caller.id] > MOST_FOR_A_SEAT
            admitted = not greedy and self._waiting.total() <= current_app.config["MAX_WAITING"]
        try:
            yield admitted
        finally:
            with self._lock:
                self._waiting[caller.id] -= 1
                if not self._waiting[caller.id]:
                    del self._waiting[caller.id]
