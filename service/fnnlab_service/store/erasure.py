"""Having Redis write its files afresh: deleted data stays in them until then, and they only grow.

Left to itself, Redis would do so on a disk that has no room for it, again and again.
"""

import time
from typing import Any

import redis

from fnnlab_service.store.capacity import Capacity
from fnnlab_shared.specs.limits import MEGABYTE
from fnnlab_shared.store.connection import Connection, key

LOCK_SECONDS = 10
REST_FACTOR = 10  # a large store spends at most a tenth of its time being rewritten
REST_AFTER_FAILURE = 300
LEAST_GROWTH = 64 * MEGABYTE


class Erasure:
    def __init__(self, connection: Connection, capacity: Capacity) -> None:
        self._redis, self._capacity = connection.text, capacity

    def pending(self) -> bool:
        """Redis's files or the archive may still hold deleted data."""
        pipeline = self._redis.pipeline().hmget(key("erasure"), "wanted", "done")
        (wanted, done), files = pipeline.zcount(key("discarded"), 0, 0).execute()
        return bool(wanted != done or files)

    def carry_out(self) -> None:
        """Rewrite the files if that is due. One process at a time does so."""
        wanted, done = self._redis.hmget(key("erasure"), "wanted", "done")
        info, fill = self._redis.info("persistence"), self._capacity.measure()
        growth = info["aof_current_size"] - info["aof_base_size"]
        is_overgrown = growth > min(max(fill.memory, LEAST_GROWTH), fill.disk.free / 2)
        if (wanted == done and not is_overgrown) or self._redis.exists(key("erasing")):
            return
        if fill.disk.free < fill.memory:
            text = (
                f"Erasing deleted data from Redis's files waits: it needs "
                f"{fill.memory / MEGABYTE:,.0f} MB of the disk, which has "
                f"{fill.disk.free / MEGABYTE:,.0f} MB free. Make room, or delete more runs."
            )
            self._capacity.warn("rewrite", text, seconds=5)
        elif self._redis.set(key("erasing"), 1, nx=True, ex=LOCK_SECONDS):
            self._rewrite(wanted)

    def _rewrite(self, wanted: str | None) -> None:
        started = time.monotonic()
        server = self._when_idle()["run_id"]  # a rewrite under way may predate the deletion
        self._redis.bgrewriteaof()
        info = self._when_idle()
        succeeded = info["aof_last_bgrewrite_status"] == "ok"
        if self._takes_snapshots():
            self._redis.bgsave()
            info = self._when_idle()
            succeeded &= info["rdb_last_bgsave_status"] == "ok"
        rest = 1 + int(REST_FACTOR * (time.monotonic() - started))
        if not succeeded:
            text = "Redis could not rewrite its files, so erasing waits. Is its disk full?"
            self._capacity.warn("rewrite", text, rest := max(rest, REST_AFTER_FAILURE))
        elif wanted and info["run_id"] == server:
            self._capacity.withdraw_warning("rewrite")
            self._redis.hset(key("erasure"), "done", wanted)
        self._redis.expire(key("erasing"), rest)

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
