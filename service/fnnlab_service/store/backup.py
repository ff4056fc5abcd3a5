"""The whole store as gzip around a msgpack stream of (name, type, value) entries.

Values are written as plain data, not with DUMP, so that any Redis or Valkey can take them back.
After Redis's keys come the archive's files, each as (its record, "file", [its name, its content]).
A backup that is a folder has that stream in `store`, and the contents beside it in `files`.
"""

import gzip
import os
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import msgpack

from fnnlab_service.store.snapshot import BYTES_AT_ONCE, KEYS_AT_ONCE, Entry, in_batches, snapshot
from fnnlab_shared.errors import SetupError
from fnnlab_shared.store.archive import FILE_NAME, Archive, Folder, archive_of, attach
from fnnlab_shared.store.connection import PREFIX, Connection, check_format, key
from fnnlab_shared.store.result_files import write_to_redis

MARK = b"fnnlab backup"
STREAM, FILES = "store", "files"
LOCK_SECONDS = 20
LOOK_EVERY_BYTES = 250_000
CONTENT = ("run-count", "keys", "platforms", "classes:admin", "datasets:admin", "lessons:admin")
MOVABLE = key("computation", "").encode(), key("table", "").encode()


def write_backup(
    connection: Connection,
    file: IO[bytes],
    check_room: Callable[[], None],
    beside: Folder | None = None,
    earlier: Sequence[Folder] = (),
) -> int:
    """Returns how many files the archive lacks. Those in `beside` are links wherever possible."""
    archive, moved, missing = archive_of(connection), dict[bytes, bytes](), 0
    sources = [each for each in (archive, *earlier) if isinstance(each, Folder)]
    with (
        _lock(connection) as keep_alive,
        gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1, filename="") as stream,
    ):

        def write(*entry: object) -> None:
            keep_alive()
            before = stream.tell()
            stream.write(msgpack.packb(entry))
            if before // LOOK_EVERY_BYTES != stream.tell() // LOOK_EVERY_BYTES:
                check_room()

        check_room()
        write(MARK, connection.format)
        for name, kind, value in snapshot(connection):
            write(name, kind, value)
            moved.pop(name, None)
            if kind == b"hash" and name.startswith(MOVABLE) and b"file" in value:
                moved[name] = value[b"file"]
        for record, its_file in moved.items():
            assert archive
            check_room()
            try:
                content = _copied(its_file.decode(), archive, beside, sources)
                write(record, b"file", [its_file, content])
            except FileNotFoundError:  # the rest is still worth having
                missing += 1
    return missing


def _copied(name: str, source: Archive, to: Archive | None, links: list[Folder]) -> bytes | None:
    """The content, if there is no place to put it."""
    if to is None:
        return source.read(name)
    if isinstance(to, Folder):
        for folder in links:
            with suppress(OSError):  # it is not there, or on another disk
                os.link(folder.path / name, to.path / name)
                return None
    to.write(name, source.read(name))
    return None


@contextmanager
def _lock(connection: Connection) -> Iterator[Callable[[], None]]:
    """While it is held, no file is deleted from the archive and no other backup begins."""
    lock = connection.text.lock(key("backing-up"), timeout=LOCK_SECONDS)
    renewed = 0.0

    def keep_alive() -> None:
        nonlocal renewed
        if time.time() > renewed + 1:
            renewed = time.time()
            lock.reacquire()  # raises if it has run out, as files may be gone then

    with lock:
        yield keep_alive


def check_backup(path: Path) -> None:
    for _ in _entries(path):
        pass


def is_in_use(connection: Connection) -> bool:
    runs, *others = (key(name) for name in CONTENT)
    return bool(int(connection.raw.get(runs) or 0) or connection.raw.exists(*others))


def restore_backup(
    connection: Connection, path: Path, archive_url: str | None, *, replace: bool
) -> None:
    """Of a backup that has been checked. Without an archive, all results go into Redis."""
    redis = connection.raw
    replace |= bool(redis.exists(key("restoring")))
    if is_in_use(connection) and not replace:
        raise SetupError("This store already holds runs, keys or classes. --replace deletes them.")
    attach(connection, archive_url, take_over=replace)
    redis.set(key("restoring"), 1)
    kept = {key(name).encode() for name in ("restoring", "archive", "alive")}
    for names in in_batches(redis.scan_iter(match=PREFIX + "*", count=1000)):
        if old := set(names) - kept:
            redis.unlink(*old)
    archive, beside = archive_of(connection), Folder(path / FILES)
    if archive:
        for name in list(archive.names()):
            archive.delete(name)
    pipeline, queued_bytes = redis.pipeline(), 0
    for (record, kind, value), size in _entries(path):
        if kind == b"file":
            _restore_file(pipeline, record.decode(), value, beside, archive)
        else:
            _write(pipeline, record, kind, value)
        if (queued_bytes := queued_bytes + size) > BYTES_AT_ONCE or len(pipeline) > KEYS_AT_ONCE:
            pipeline.execute()
            queued_bytes = 0
    pipeline.hincrby(key("erasure"), "wanted").delete(key("restoring")).execute()


def _restore_file(
    pipeline: Any, record: str, value: Any, beside: Folder, archive: Archive | None
) -> None:
    name, content = value[0].decode(), value[1]
    size = len(content) if content else (beside.path / name).stat().st_size
    if archive is None:
        write_to_redis(pipeline, record, content or beside.read(name))
        pipeline.hdel(record, "file").zadd(key("resident"), {record: 0})
        pipeline.incrby(key("resident-bytes"), size)
        return
    if content:
        archive.write(name, content)
    else:
        _copied(name, beside, archive, [beside])
    pipeline.sadd(key("files"), name).incrby(key("file-bytes"), size)


def _write(pipeline: Any, name: bytes, kind: bytes, value: Any) -> None:
    pipeline.unlink(name)
    if kind == b"string":
        pipeline.set(name, value)
    elif kind == b"hash":
        pipeline.hset(name, mapping=value)
    elif kind == b"set":
        pipeline.sadd(name, *value)
    elif kind == b"zset":
        pipeline.zadd(name, dict(value))


def _entries(path: Path) -> Iterator[tuple[Entry, int]]:
    """Each with its size in bytes."""
    try:
        with gzip.open(path / STREAM if path.is_dir() else path) as stream:
            unpacker = msgpack.Unpacker(stream, max_buffer_size=0)
            mark, found = next(unpacker)
            if mark != MARK:
                raise ValueError(mark)
            check_format(found, "This backup is")
            start = 0
            for name, kind, value in unpacker:
                if not name.startswith(PREFIX.encode()):
                    raise ValueError(name)
                if kind == b"file" and not FILE_NAME.fullmatch(value[0].decode()):
                    raise ValueError(value[0])
                if kind == b"file" and not value[1]:
                    (path / FILES / value[0].decode()).stat()
                yield (name, kind, value), unpacker.tell() - start
                start = unpacker.tell()
    except (OSError, zlib.error, EOFError, ValueError, TypeError, StopIteration) as error:
        cause = f" ({error})" if isinstance(error, PermissionError | FileNotFoundError) else ""
        raise SetupError(
            f"{path} is not a whole fnnlab backup{cause}. Nothing was changed."
        ) from None
