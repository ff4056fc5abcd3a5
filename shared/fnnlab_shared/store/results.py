"""Reading what computations have stored, and the tables that they trained on, wherever it is."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import LabError, Unavailable, just_deleted
from fnnlab_shared.i18n import _
from fnnlab_shared.logs import log
from fnnlab_shared.store.archive import archive_at
from fnnlab_shared.store.connection import Connection, key

Found = TypeVar("Found")


class Results:
    def __init__(self, connection: Connection, open_files: int = 0) -> None:
        self._redis = connection.raw
        self.table = lru_cache(maxsize=4)(self._table)  # named by content, so never out of date
        self.opened = lru_cache(open_files)(lambda url, name: ZipFile(archive_at(url).open(name)))
        # Upkeep tells Redis of these, so that no reader waits for a write to the disk.
        self.lately_read = deque[str](maxlen=10_000)

    def metrics(self, computation: str, start: int, stop: int) -> bytes:
        """The stored rows between two byte offsets."""
        if start >= stop:
            return b""
        record = key("computation", computation)
        command = "GETRANGE", f"{record}:metrics", start, stop - 1
        return self._read(record, command, lambda file: file.read("metrics")[start:stop])

    def frame_epochs(self, computation: str) -> list[int]:
        def listed(file: ZipFile) -> list[str]:
            return [name.split("/")[1] for name in file.namelist() if name.startswith("weights/")]

        record = key("computation", computation)
        return sorted(map(int, self._read(record, ("HKEYS", f"{record}:weights"), listed)))

    def frame(self, computation: str, kind: str, epoch: int) -> bytes | None:
        """A frame's "weights" or its "heatmaps" entry."""
        return self.frames(computation, kind, [epoch])[0]

    def frames(self, computation: str, kind: str, epochs: Sequence[int]) -> list[bytes | None]:
        def read(file: ZipFile) -> list[bytes | None]:
            parts = (f"{kind}/{epoch}" for epoch in epochs)
            return [file.read(part) if part in file.NameToInfo else None for part in parts]

        record = key("computation", computation)
        return self._read(record, ("HMGET", f"{record}:{kind}", *epochs), read)

    def _table(self, digest: str) -> Table:
        record = key("table", digest)
        packed = self._read(record, ("HGET", record, "packed"), lambda file: file.read("packed"))
        if not packed:
            raise just_deleted()
        return Table.from_packed(packed)

    def _read(
        self, record: str, command: tuple[Any, ...], from_file: Callable[[ZipFile], Found]
    ) -> Found:
        pipeline = self._redis.pipeline()  # one transaction, so that no move gets in between
        pipeline.execute_command(*command).hget(record, "file").hget(key("archive"), "url")
        found: Found
        found, file, url = pipeline.execute()
        if not file:
            self.lately_read.append(record)
            return found
        try:
            return from_file(self.opened(url.decode(), file.decode()))
        except (OSError, EOFError, BadZipFile) as error:
            if self._redis.hget(record, "file") != file:
                raise just_deleted() from None
            log.error("a file of the archive cannot be read", file=file.decode(), cause=str(error))
            if isinstance(error, FileNotFoundError | EOFError | BadZipFile):
                detail = _("The file with these results is missing or damaged. A backup has it.")
                raise LabError(detail) from None
            detail = _("The archive of older results cannot be reached just now. Try again.")
            raise Unavailable(detail, retry_after=5) from None
