"""The cores and the memory that this process may use, which in a container are not the host's."""

import math
import os
from functools import cache
from pathlib import Path

from fnnlab_shared.specs.limits import MEGABYTE

GROUPS = Path("/sys/fs/cgroup")  # a container sees its own limits at the top
MEMORY_OF_THE_REST, MEMORY_OF_A_WORKER = 1000 * MEGABYTE, 400 * MEGABYTE


def cores(groups: Path = GROUPS) -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    match _numbers(groups, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return min(count or 1, math.ceil(quota / period))
    return count or 1


@cache
def memory_bytes(groups: Path = GROUPS) -> int:
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([installed, *_numbers(groups, "memory.max", "memory/memory.limit_in_bytes")])


def usual_workers(groups: Path = GROUPS) -> int:
    """One for each core, as far as the memory goes: 2 GB have room for two."""
    fitting = (memory_bytes(groups) - MEMORY_OF_THE_REST) // MEMORY_OF_A_WORKER
    return max(1, min(cores(groups), fitting))


def _numbers(groups: Path, *names: str) -> list[int]:
    """The files are those of cgroups 2 and 1. "max" and -1 both mean that there is no limit."""
    files = (groups / name for name in names if (groups / name).exists())
    return [int(word) for file in files for word in file.read_text().split() if word.isdigit()]
