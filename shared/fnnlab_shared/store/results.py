"""Reading what computations have stored, and the tables that they trained on."""

from functools import lru_cache

from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import just_deleted
from fnnlab_shared.store.connection import Connection, key


class Results:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.raw
        self.table = lru_cache(maxsize=4)(self._table)  # named by content, so never out of date

    def metrics(self, computation: str, start: int, stop: int) -> bytes:
        """The stored rows between two byte offsets."""
        if start >= stop:
            return b""
        name = key("computation", computation, "metrics")
        return bytes(self._redis.getrange(name, start, stop - 1))

    def frame_epochs(self, computation: str) -> list[int]:
        return sorted(map(int, self._redis.hkeys(key("computation", computation, "weights"))))

    def frame(self, computation: str, kind: str, epoch: int) -> bytes | None:
        """A frame's "weights" or its "heatmaps" entry."""
        stored: bytes | None = self._redis.hget(key("computation", computation, kind), str(epoch))
        return stored

    def _table(self, digest: str) -> Table:
        packed = self._redis.hget(key("table", digest), "packed")
        if packed is None:
            raise just_deleted()
        return Table.from_packed(packed)
