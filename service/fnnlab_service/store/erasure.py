"""Getting deleted data out of Redis's files, where it stays until they are written afresh."""

import time
from typing import Any

import redis

from fnnlab_shared.store.connection import Connection, key

LOCK_SECONDS = 10
REST_FACTOR = 10  # a large store spends at most a tenth of its time being rewritten


class Erasure:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.text

    def pending(self) -> int:
        """The number of the latest deletion if the files may still hold it, else 0."""
        wanted, done = self._redis.hmget(key("erasure"), "wanted", "done")
        return int(wanted) if wanted != done else 0

    def carry_out(self) -> None:
        """Rewrite the files if a deletion asks for it. One process at a time does so."""
        wanted = self.pending()
        if not wanted or not self._redis.set(key("erasing"), 1, nx=True, ex=LOCK_SECONDS):
            return
        started = time.monotonic()
        server = self._when_idle()["run_id"]  # a rewrite under way may predate the deletion
        self._redis.bgrewriteaof()
        info = self._when_idle()
        succeeded = info["aof_last_bgrewrite_status"] == "ok"
        if self._takes_snapshots():
            self._redis.bgsave()
            info = self._when_idle()
            succeeded &= info["rdb_last_bgsave_status"] == "ok"
        if succeeded and info["run_id"] == server:
            self._redis.hset(key("erasure"), "done", wanted)
        self._redis.expire(key("erasing"), 1 + int(REST_FACTOR * (time.monotonic() - started)))

    def _when_idle(self) -> dict[str, Any]:
        while True:
            info: dict[str, Any] = self._redis.info()
            busy = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
            if not any(info[name] for name in busy):
                return info
            self._redis.expire(key("erasing"), LOCK_SECONDS)
            time.sleep(0.05)

    def _takes_snapshots(self) -> bool:
        try:
            return bool(self._redis.config_get("save")["save"])
        except redis.ResponseError:  # hosted servers often forbid CONFIG
            return True
