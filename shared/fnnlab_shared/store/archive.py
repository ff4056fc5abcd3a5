"""Where results go when they leave Redis: a folder, or an S3 bucket.

Redis knows the archive's address, so every process finds it. A file is written once, under a random
name, and never changes.
"""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from fnnlab_shared.errors import SetupError
from fnnlab_shared.store.connection import ALPHABET, Connection, key, new_id

OWNER_FILE = "store-id"
NAME_LENGTH = 26
FILE_NAME = re.compile(f"[{ALPHABET}]{{{NAME_LENGTH}}}")
MOST_BYTES_IN_MEMORY = 1_000_000
S3_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


class Archive(ABC):
    """Whatever fails raises OSError."""

    @abstractmethod
    def write(self, name: str, content: bytes) -> None:
        """Once this returns, the file would survive a power cut."""

    @abstractmethod
    def open(self, name: str) -> IO[bytes]: ...

    @abstractmethod
    def delete(self, name: str) -> None:
        """It need not exist."""

    @abstractmethod
    def listing(self) -> Iterator[str]: ...

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read()

    def names(self) -> Iterator[str]:
        """Of results. Other people's files are left alone."""
        return filter(FILE_NAME.fullmatch, self.listing())


class Folder(Archive):
    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, name: str, content: bytes) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.path / name).touch(mode=0o600)
        (self.path / name).write_bytes(content)
        for each in (self.path / name, self.path):
            sync(each)

    def open(self, name: str) -> IO[bytes]:
        return (self.path / name).open("rb")

    def delete(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def listing(self) -> Iterator[str]:
        return (entry.name for entry in os.scandir(self.path))


class Bucket(Archive):
    def __init__(self, url: str) -> None:
        from obstore.store import S3Store  # a server with a folder is spared its memory

        # Without them, the library would ask a cloud's metadata service.
        if not all(map(os.environ.get, S3_KEYS)):
            raise SetupError(f"The archive at {url} needs {' and '.join(S3_KEYS)}.")
        patience = timedelta(seconds=5)
        self._store = S3Store.from_url(
            url,
            client_options={"allow_http": True, "connect_timeout": patience},
            retry_config={"max_retries": 2, "retry_timeout": patience},
        )

    def write(self, name: str, content: bytes) -> None:
        with _as_os_error():  # in one piece: no listing shows the parts of an upload that broke off
            self._store.put(name, content, use_multipart=False)

    def open(self, name: str) -> IO[bytes]:
        copy = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        with _as_os_error():
            for piece in self._store.get(name).stream(MOST_BYTES_IN_MEMORY):
                copy.write(piece)
        copy.seek(0)
        return copy

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), _as_os_error():
            self._store.delete(name)

    def listing(self) -> Iterator[str]:
        with _as_os_error():
            yield from (each["path"] for page in self._store.list() for each in page)


@contextmanager
def _as_os_error() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except BaseError as error:
        raise OSError(str(error).partition("\n")[0]) from None


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@cache
def archive_at(url: str) -> Archive:
    return Bucket(url) if url.startswith("s3://") else Folder(Path(url))


def archive_of(connection: Connection) -> Archive | None:
    url = connection.text.hget(key("archive"), "url")
    return archive_at(url) if url else None


def attach(connection: Connection, url: str | None, *, take_over: bool = False) -> None:
    """Make `url` the store's archive, or with None see that this host reaches the one it has.

    An archive names its store, since two stores would delete each other's files as strays.
    """
    redis = connection.text
    if not (place := url or redis.hget(key("archive"), "url")):
        return
    redis.hsetnx(key("archive"), "id", new_id())
    ours, archive, owner = redis.hget(key("archive"), "id"), archive_at(place), None
    try:
        with suppress(FileNotFoundError):
            owner = archive.read(OWNER_FILE).decode()
        if owner != ours and (take_over or (url and not owner and not redis.exists(key("files")))):
            archive.write(OWNER_FILE, (owner := ours).encode())
    except OSError as error:
        raise SetupError(f"The archive at {place} cannot be used: {error}") from None
    if not owner:
        raise SetupError(
            f"This store keeps results in an archive, and {place} does not hold them here. Put the "
            "archive back, name it in FNNLAB_ARCHIVE_URL, or run `fnnlab restore --replace BACKUP`."
        )
    if owner != ours:
        raise SetupError(
            f"The archive at {place} belongs to another store, or to one whose Redis has lost its "
            "files. Run `fnnlab restore --replace BACKUP`, or use an empty archive."
        )
    redis.hset(key("archive"), "url", place)
