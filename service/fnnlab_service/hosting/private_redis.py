"""A Redis of our own: reachable only through a socket that nobody else may open, and durable."""

import fcntl
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import quote

from fnnlab_service.hosting import redis_program
from fnnlab_service.hosting.children import Child, stop_all
from fnnlab_shared.errors import SetupError
from fnnlab_shared.settings import Settings
from fnnlab_shared.startup import once_reachable
from fnnlab_shared.store.connection import Connection

LONGEST_SOCKET_PATH = 100  # bytes; the kernel's limit is 104 on macOS and 108 on Linux
STOP_SECONDS = 2.5
OPTIONS = {
    "port": "0",
    "unixsocketperm": "700",
    "appendonly": "yes",
    "appendfsync": "always",  # a run is on disk before the API answers 202
    "save": "",
    "maxmemory-policy": "noeviction",
    "slowlog-log-slower-than": "-1",  # the slow log would keep arguments of deleted work
    "logfile": "redis.log",
    "loglevel": "warning",
}


@contextmanager
def private_redis(settings: Settings) -> Iterator[tuple[str, Child]]:
    """The URL and the process, which is answering by then."""
    program = redis_program.locate(install=settings.install_redis)
    folder = settings.data_dir.resolve() / "redis"
    for each in (folder.parent, folder):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        lock = cleanup.enter_context((folder / "lock").open("w"))
        _acquire(lock, settings.data_dir)
        socket = folder / "socket"
        if len(bytes(socket)) > LONGEST_SOCKET_PATH:
            socket = Path(cleanup.enter_context(tempfile.TemporaryDirectory())) / "socket"
        options = OPTIONS | {"dir": str(folder), "unixsocket": str(socket)}
        command = [
            program,
            *(word for pair in options.items() for word in (f"--{pair[0]}", pair[1])),
        ]
        # Redis inherits the lock, so the folder stays locked for as long as it may write there.
        child = Child("redis", command, pass_fds=[lock.fileno()])
        cleanup.callback(stop_all, [child], STOP_SECONDS)
        url = f"unix://{quote(str(socket))}"
        try:
            once_reachable(Connection(url).ping, keep_trying=lambda: child.alive)
        except SetupError:
            raise SetupError(f"Redis did not start. See {folder / 'redis.log'}.") from None
        yield url, child


def _acquire(lock: IO[str], data_dir: Path) -> None:
    deadline = time.monotonic() + 3  # the Redis of a server that was just killed needs a moment
    while True:
        try:
            return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise SetupError(
                    f"Another fnnlab server is using {data_dir}. Stop it, or pass --data-dir."
                ) from None
            time.sleep(0.05)
