"""A Redis of our own: reachable only through a socket that nobody else may open, and durable."""

import fcntl
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import quote

from fnnlab_service.hosting import redis_program
from fnnlab_service.hosting.children import Child, stop_all
from fnnlab_service.hosting.data_folder import way_back
from fnnlab_service.store.capacity import FULL, Disk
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
    "auto-aof-rewrite-percentage": "0",  # erasure.py asks for it, if the disk has room
    "hash-max-ziplist-value": "4096",  # a run's records then take a third less memory
    "maxmemory-policy": "noeviction",
    "slowlog-log-slower-than": "-1",  # the slow log would keep arguments of deleted work
    "logfile": "redis.log",
    "loglevel": "warning",
}

ANOTHER_FORMAT = re.compile(r"Can't handle RDB format version|Wrong signature trying to load")
DAMAGE = re.compile(
    r"Bad file format|Unexpected end of file|Short read|RDB checksum|RDB ERROR|Unknown command|"
    r"Error reading the RDB|AOF manifest|doesn't exist|Unrecoverable error"
)


class UnreadableFiles(SetupError):
    """A restore may set them aside."""


@contextmanager
def private_redis(settings: Settings) -> Iterator[tuple[str, Child]]:
    """The URL and the process, which is answering by then."""
    program = redis_program.locate(install=settings.install_redis)
    folder = settings.redis_dir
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
        (log := folder / "redis.log").touch()
        logged = log.stat().st_size
        # Redis inherits the lock, so the folder stays locked for as long as it may write there.
        child = Child("redis", command, pass_fds=[lock.fileno()])
        cleanup.callback(stop_all, [child], STOP_SECONDS)
        url = f"unix://{quote(str(socket))}"
        try:
            once_reachable(Connection(url).ping, keep_trying=lambda: child.alive)
        except SetupError:
            said = log.read_bytes()[logged:].decode(errors="replace")
            raise _failure(settings, Path(program), said) from None
        yield url, child


def _failure(settings: Settings, program: Path, said: str) -> SetupError:
    folder = settings.redis_dir
    if ANOTHER_FORMAT.search(said) or _is_valkeys_own(folder, said):
        return UnreadableFiles(
            f"The files in {folder} were written by another Redis or Valkey, in a format that "
            f"{program} cannot read. Nothing was changed. Put the other first on the PATH. "
            "To go across, run `fnnlab backup FILE` with it, and then `fnnlab restore --replace "
            f"FILE` with this one. {way_back(settings)}"
        )
    if DAMAGE.search(said):
        checker = program.with_name(program.name.replace("server", "check-aof"))
        file = next(folder.glob("appendonlydir/*.manifest"), folder / "appendonly.aof")
        return UnreadableFiles(
            f"Redis's files in {folder} are damaged, as can happen when a disk fails or loses "
            f"power. Nothing was changed.\n{way_back(settings)}\nOr, to keep all that came before "
            f'the damage, copy that folder and run: "{checker}" --fix "{file}"'
        )
    if Disk.under(folder).free < FULL:
        return SetupError(f"Redis did not start, as the disk under {folder} is full. Make room.")
    return SetupError(f"Redis did not start. See {folder / 'redis.log'}.")


def _is_valkeys_own(folder: Path, said: str) -> bool:
    """Redis takes the signature that Valkey has written since version 9 for damage."""
    for file in folder.rglob("*.base.rdb"):
        with file.open("rb") as base:
            if base.read(6) == b"VALKEY" and re.search(f"Bad file format.*{file.name}", said):
                return True
    return False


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
