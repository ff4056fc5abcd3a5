"""Every key of the store as it is at one moment, read while the service goes on.

Redis reports each key that changes during the copy, and those are read again, round after round.
Only the last round stops writers, and for less than a second.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any, AnyStr

import redis

from fnnlab_shared.errors import SetupError
from fnnlab_shared.store.connection import PREFIX, Connection, key
from fnnlab_shared.store.jobs import Jobs

Entry = tuple[bytes, bytes, Any]  # name, type and value. The type "none" undoes an earlier entry

KEYS_AT_ONCE, BYTES_AT_ONCE = 200, 4_000_000
PAUSE_SECONDS = 0.7
QUICK_ROUND_SECONDS = 0.3
MOST_ROUNDS = 30
# What is of no use later or elsewhere, and what a restore works out anew.
FLEETING = (
    *("workers", "misses", "erasing", "restoring", "ticket", "session", "login", "invitation"),
    *("archive", "files", "file-bytes", "discarded", "warning", "backing-up", "backed-up", "alive"),
)
_FLEETING = tuple(key(name).encode() for name in FLEETING)


def snapshot(connection: Connection) -> Iterator[Entry]:
    """Of several entries with one name, the last counts."""
    client, hold = connection.raw, key("backing-up", "hold")

    def read(names: Iterable[bytes]) -> Iterator[Entry]:
        for batch in in_batches(names):
            yield from _entries(client, batch)
            changes.collect()

    with closing(_Changes(connection.url)) as changes:
        yield from read(client.scan_iter(match=PREFIX + "*", count=1000))
        yield from read(changes.take())
        try:
            for _ in range(MOST_ROUNDS):
                # Workers change whole results, too large for the last round. They get no new turn.
                client.set(hold, 1, ex=5)
                started = time.monotonic()
                yield from read(changes.take())
                if time.monotonic() - started > QUICK_ROUND_SECONDS:
                    continue
                client.client_pause(int(PAUSE_SECONDS * 1000), all=False)
                last = [e for batch in in_batches(changes.take()) for e in _entries(client, batch)]
                changes.collect()
                client.client_unpause()
                yield from last
                if not changes.names:
                    return
        finally:
            client.delete(hold)
            Jobs(connection).call_workers()
    raise SetupError("The store changes faster than it can be copied. Try again later.")


def in_batches(names: Iterable[AnyStr]) -> Iterator[list[AnyStr]]:
    remaining = iter(names)
    while batch := list(islice(remaining, KEYS_AT_ONCE)):
        yield batch


def _entries(client: Any, names: list[bytes]) -> Iterator[Entry]:
    names = [name for name in names if not name.startswith(_FLEETING)]
    pipeline = client.pipeline(transaction=False)
    for name in names:
        pipeline.type(name).memory_usage(name)
    facts = pipeline.execute()
    readers = {
        b"none": lambda name: pipeline.echo(""),
        b"string": pipeline.get,
        b"hash": pipeline.hgetall,
        b"set": pipeline.smembers,
        b"zset": lambda name: pipeline.zrange(name, 0, -1, withscores=True),
    }
    asked, asked_bytes, done = [], 0, 0
    for name, kind, size in zip(names, facts[::2], facts[1::2], strict=True):
        readers[kind](name)
        asked.append((name, kind))
        asked_bytes += size or 0
        if (done := done + 1) == len(names) or asked_bytes > BYTES_AT_ONCE:
            for (each, its_kind), value in zip(asked, pipeline.execute(), strict=True):
                if value is None or (its_kind != b"string" and not value):  # deleted meanwhile
                    yield each, b"none", None
                else:
                    yield each, its_kind, list(value) if its_kind == b"set" else value
            asked, asked_bytes = [], 0


class _Changes:
    """The keys that have changed. A broken connection raises, so none can be missed."""

    def __init__(self, url: str) -> None:
        pool = redis.ConnectionPool.from_url(url, protocol=2, socket_timeout=30)
        self._line: Any = pool.make_connection()
        self.names: set[bytes] = set()
        own_id = self._call("CLIENT", "ID")
        self._call("CLIENT", "TRACKING", "ON", "REDIRECT", own_id, "BCAST", "PREFIX", PREFIX)
        self._call("SUBSCRIBE", "__redis__:invalidate")

    def _call(self, *words: object) -> Any:
        self._line.send_command(*words)
        return self._line.read_response()

    def collect(self) -> None:
        reply = self._call("PING")  # its answer comes after the news of all that was done before
        while reply[0] == b"message":
            self.names.update(name for name in reply[2] if not name.startswith(_FLEETING))
            reply = self._line.read_response()

    def take(self) -> set[bytes]:
        self.collect()
        names, self.names = self.names, set()
        return names

    def close(self) -> None:
        self._line.disconnect()
