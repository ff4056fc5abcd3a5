"""The whole store as one file: gzip around a msgpack stream of (name, type, value) entries.

Values are written as plain data, not with DUMP, so that any Redis or Valkey can take them back.
"""

import gzip
import time
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import msgpack

from fnnlab_shared.errors import SetupError
from fnnlab_shared.store.connection import PREFIX, Connection, check_format, key

MARK = b"fnnlab backup"
PAUSE_SECONDS = 5
KEYS_AT_ONCE = 200
FLEETING = tuple(
    key(name).encode()
    for name in (
        "workers",
        "misses",
        "erasing",
        "restoring",
        "ticket",
        "session",
        "login",
        "invitation",
    )
)
CONTENT = ("run-count", "keys", "platforms", "classes:admin", "datasets:admin", "lessons:admin")


def write_backup(connection: Connection, file: IO[bytes]) -> None:
    """Requests wait meanwhile, so the copy is of a single moment."""
    redis = connection.raw
    with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1, filename="") as stream:
        stream.write(msgpack.packb([MARK, connection.format]))
        # The pause is short and renewed, so that a backup that crashes cannot freeze the service.
        renewed = time.monotonic()
        redis.client_pause(PAUSE_SECONDS * 1000, all=False)
        try:
            for names in _names(redis):
                lasting = [name for name in names if not name.startswith(FLEETING)]
                stream.writelines(map(msgpack.packb, _read(redis, lasting)))
                previous, renewed = renewed, time.monotonic()
                redis.client_pause(PAUSE_SECONDS * 1000, all=False)
                if time.monotonic() - previous > PAUSE_SECONDS:
                    raise SetupError("The backup stalled, so it may be inconsistent. Try again.")
        finally:
            redis.client_unpause()


def restore_backup(connection: Connection, path: Path, *, replace: bool) -> None:
    redis = connection.raw
    for _ in _entries(path):  # read it all before anything is touched
        pass
    runs, *others = (key(name) for name in CONTENT)
    in_use = int(redis.get(runs) or 0) or redis.exists(*others)
    if in_use and not replace and not redis.exists(key("restoring")):
        raise SetupError("This store already holds runs, keys or classes. --replace deletes them.")
    redis.set(key("restoring"), 1)
    for names in _names(redis):
        if old := [name for name in names if name != key("restoring").encode()]:
            redis.unlink(*old)
    entries = _entries(path)
    while batch := list(islice(entries, KEYS_AT_ONCE)):
        pipeline = redis.pipeline()
        for name, kind, value in batch:
            _write(pipeline, name, kind, value)
        pipeline.execute()
    redis.pipeline().hincrby(key("erasure"), "wanted").delete(key("restoring")).execute()


def _names(redis: Any) -> Iterator[list[bytes]]:
    names = iter(set(redis.scan_iter(match=PREFIX + "*", count=5000)))  # SCAN may repeat a key
    while batch := list(islice(names, KEYS_AT_ONCE)):
        yield batch


def _read(redis: Any, names: list[bytes]) -> Iterator[tuple[bytes, bytes, Any]]:
    pipeline = redis.pipeline(transaction=False)
    for name in names:
        pipeline.type(name)
    kinds = pipeline.execute()
    readers = {
        b"string": pipeline.get,
        b"hash": pipeline.hgetall,
        b"set": pipeline.smembers,
        b"zset": lambda name: pipeline.zrange(name, 0, -1, withscores=True),
    }
    for name, kind in zip(names, kinds, strict=True):
        readers[kind](name)
    for name, kind, value in zip(names, kinds, pipeline.execute(), strict=True):
        yield name, kind, list(value) if kind == b"set" else value


def _write(pipeline: Any, name: bytes, kind: bytes, value: Any) -> None:
    if kind == b"string":
        pipeline.set(name, value)
    elif kind == b"hash":
        pipeline.hset(name, mapping=value)
    elif kind == b"set":
        pipeline.sadd(name, *value)
    else:
        pipeline.zadd(name, dict(value))


def _entries(path: Path) -> Iterator[tuple[bytes, bytes, Any]]:
    try:
        with gzip.open(path) as stream:
            unpacker = msgpack.Unpacker(stream, max_buffer_size=0)
            mark, found = next(unpacker)
            if mark != MARK:
                raise ValueError(mark)
            check_format(found, "This backup is")
            for name, kind, value in unpacker:
                if not name.startswith(PREFIX.encode()):
                    raise ValueError(name)
                yield name, kind, value
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, TypeError, StopIteration):
        raise SetupError(f"{path} is not a whole fnnlab backup. Nothing was changed.") from None
