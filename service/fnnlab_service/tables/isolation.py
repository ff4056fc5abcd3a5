"""Calling a function in a process of its own.

It takes no turns from the API's threads, its memory is returned, and a crash ends only it. It stays
in the API's process group, so the supervisor ends both together. multiprocessing, and the pools
built on it, would keep a further process of 12 MB alive.
"""

import gc
import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

from fnnlab_shared.errors import LabError

MOST_SECONDS = 60

Result = TypeVar("Result")


class Exhausted(Exception):
    """The call ran out of time or memory, or was killed."""


def isolated(call: Callable[[], Result], *, niceness: int, most_bytes: int = 0) -> Result:
    """What `call` returns, or the LabError that it raises. All three must be fit for pickle."""
    command = [sys.executable, "-P", "-m", __name__, str(niceness), str(most_bytes)]
    task = pickle.dumps(call)  # can hold a password, which an argument would show
    try:
        done = subprocess.run(command, input=task, capture_output=True, timeout=MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise Exhausted from None
    if done.returncode < 0 or b"MemoryError" in done.stderr:
        raise Exhausted
    if done.returncode:  # only the places are logged, as the message may quote a user's data
        places = [line.strip() for line in done.stderr.splitlines() if line.startswith(b"  File ")]
        raise RuntimeError(f"An isolated call crashed: {places}")
    if isinstance(outcome := pickle.loads(done.stdout), LabError):
        raise outcome
    return cast(Result, outcome)


if __name__ == "__main__":
    gc.disable()  # it would look through millions of cells again and again, and find no cycle
    niceness, most_bytes = map(int, sys.argv[1:])
    os.nice(niceness)
    if most_bytes and sys.platform == "linux":  # macOS does not support this limit
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except LabError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)
    gc.freeze()  # spares the last collection too
