"""Waking long polls. One subscription serves every waiting request of a process."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis

from fnnlab_shared.store.connection import Connection, key


class Events:
    """A topic is the id of a run or study that has ended, or of a computation that has advanced."""

    def __init__(self, connection: Connection) -> None:
        self._redis = connection.text
        self._lock = threading.Lock()
        self._listeners: defaultdict[str, set[threading.Event]] = defaultdict(set)

    def start(self) -> None:
        threading.Thread(target=self._relay, name="events", daemon=True).start()

    @contextmanager
    def listen(self, *topics: str) -> Iterator[threading.Event]:
        signal = threading.Event()
        with self._lock:
            for topic in topics:
                self._listeners[topic].add(signal)
        try:
            yield signal
        finally:
            with self._lock:
                for topic in topics:
                    self._listeners[topic].discard(signal)
                    if not self._listeners[topic]:
                        del self._listeners[topic]

    def wake(self, topic: str | None = None) -> None:
        """Wake the listeners of one topic, or all of them."""
        with self._lock:
            for each in self._listeners if topic is None else {topic} & self._listeners.keys():
                for signal in self._listeners[each]:
                    signal.set()

    def _relay(self) -> None:
        while True:
            with suppress(redis.RedisError), self._redis.pubsub() as channel:
                channel.subscribe(key("events"))
                while True:
                    if message := channel.get_message(timeout=5):
                        # A new subscription may have missed something: let everybody look again.
                        self.wake(message["data"] if message["type"] == "message" else None)
            time.sleep(0.2)
