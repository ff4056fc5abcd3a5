"""How full the store is: Redis's memory, the disk, and the limit that an admin may have set."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from fnnlab_shared.logs import log
from fnnlab_shared.machine import memory_bytes
from fnnlab_shared.specs.limits import MEGABYTE, Limits
from fnnlab_shared.store.connection import Connection, key

NEARLY_FULL = 0.9
CROWDED = 0.8  # of Redis's memory. Beyond it, results move however few they are
MOST_SPARE = 500 * MEGABYTE
FULL = MEGABYTE
WARNINGS = ("archive", "rewrite", "backup", "loss")


@dataclass(frozen=True)
class Disk:
    free: float = math.inf
    spare: float = 0  # left for answers, grades and deleting

    @classmethod
    def under(cls, *folders: Path | None) -> "Disk":
        """The fullest of those that hold these folders."""
        usages = (shutil.disk_usage(each) for each in folders if each and each.exists())
        disks = [cls(usage.free, min(MOST_SPARE, usage.total / 10)) for usage in usages]
        return min(disks, key=lambda disk: disk.free - disk.spare, default=cls())


@dataclass(frozen=True)
class Fill:
    """All in bytes."""

    memory: int
    most_memory: float
    movable: int  # the part of `memory` that could go to the archive
    most_movable: float
    reserved: int  # for unfinished runs
    files: int
    most_in_all: float
    disk: Disk

    @property
    def used(self) -> int:
        return self.memory + self.files

    @property
    def limit(self) -> int:
        """What the store could grow to."""
        on_disk = self.used + max(self.disk_room, 0)
        in_memory = math.inf if self.most_movable < math.inf else self.most_memory
        limit = min(self.most_in_all, on_disk, in_memory)
        return int(limit) if limit < math.inf else 0

    @property
    def disk_room(self) -> float:
        """Redis rewrites its files beside the old ones, so what it holds needs the disk twice."""
        return (self.disk.free - self.disk.spare - self.memory) / 2

    @property
    def store_room(self) -> float:
        in_memory = NEARLY_FULL * self.most_memory - self.memory
        if in_memory > 0:  # or else moving does not keep up
            in_memory += self.movable
        return min(in_memory, NEARLY_FULL * self.most_in_all - self.used)

    @property
    def wants_a_move(self) -> bool:
        is_crowded = self.memory + self.reserved > CROWDED * self.most_memory
        is_due = self.movable > (0 if is_crowded else self.most_movable)
        return is_due and self.disk.free > self.disk.spare


class Capacity:
    def __init__(self, connection: Connection, limits: Limits, redis_folder: Path | None) -> None:
        """`redis_folder` is given if Redis runs on this machine."""
        self._redis, self._limits, self.redis_folder = connection.text, limits, redis_folder

    def measure(self) -> Fill:
        pipeline = self._redis.pipeline(transaction=False).info("memory")
        pipeline.mget(key("resident-bytes"), key("reserved"), key("file-bytes"))
        info, counters, url = pipeline.hget(key("archive"), "url").execute()
        resident, reserved, files = (int(each or 0) for each in counters)
        chosen = (self._limits.max_store_mb or math.inf) * MEGABYTE
        machine = memory_bytes() if self.redis_folder else info["total_system_memory"]
        most_memory = chosen if chosen < math.inf and not url else machine / 2
        folder = Path(url) if url and "://" not in url else None
        return Fill(
            memory=info["used_memory"],
            most_memory=min(most_memory, info["maxmemory"] or math.inf),
            movable=resident if url else 0,
            most_movable=self._limits.max_memory_mb * MEGABYTE if url else math.inf,
            reserved=reserved,
            files=files,
            most_in_all=chosen,
            disk=Disk.under(self.redis_folder, folder),
        )

    def is_disk_full(self) -> bool:
        """This needs no Redis, which stops on a full disk."""
        return Disk.under(self.redis_folder).free < FULL

    def warn(self, topic: str, text: str, seconds: int) -> None:
        """`status` shows it for so long. The log has it once."""
        if not self._redis.exists(key("warning", topic)):
            log.warning(text)
        self._redis.set(key("warning", topic), text, ex=seconds)

    def withdraw_warning(self, topic: str) -> None:
        self._redis.delete(key("warning", topic))

    def warnings(self, fill: Fill) -> list[str]:
        found = list(filter(None, self._redis.mget(key("warning", each) for each in WARNINGS)))
        if fill.disk_room <= 0:
            free = fill.disk.free / MEGABYTE
            found.append(f"The disk has only {free:,.0f} MB free, so new runs are refused.")
        if fill.store_room <= 0:
            found.append("The store is nearly full, so new runs are refused.")
        return found
