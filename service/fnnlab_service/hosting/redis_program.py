"""Finding a Redis server program, or fetching Valkey into the user's own folder."""

import asyncio
import fcntl
import shutil
import sys
import tempfile
from pathlib import Path

import platformdirs

from fnnlab_shared.errors import SetupError

PROGRAMS = ("redis-server", "valkey-server")
VALKEY = "9.1.0"  # it may only rise: an older one cannot read a newer one's files
OTHER_WAYS = "Put redis-server or valkey-server on the PATH, or set FNNLAB_REDIS_URL."


def locate(*, install: bool) -> str:
    """The program's path. If there is none, fetch it: unasked with `install`, else if agreed."""
    cache = platformdirs.user_cache_path("fnnlab")
    own = cache / f"valkey-server-{VALKEY}"
    # Version 0.1 may have installed a Redis in the cache, and its data folder needs that one.
    for path in (None, cache / "redis" / "bin", own / "bin"):
        if found := next(filter(None, (shutil.which(name, path=path) for name in PROGRAMS)), None):
            return found
    offer = f"Valkey {VALKEY} from conda-forge into {own}"
    if not (install or _agrees(f"fnnlab needs Redis or Valkey. Fetch {offer}?")):
        raise SetupError(f"fnnlab needs Redis or Valkey. --yes fetches {offer}. {OTHER_WAYS}")
    print(f"Fetching {offer} …", file=sys.stderr)
    try:
        return str(fetched("valkey-server", VALKEY))
    except Exception as error:  # the library's errors have no common base
        raise SetupError(f"Valkey could not be fetched: {error}\n{OTHER_WAYS}") from None


def fetched(program: str, version: str) -> Path:
    """From conda-forge's package of that name. It needs no root, and starts no service."""
    cache = platformdirs.user_cache_path("fnnlab", ensure_exists=True)
    folder = cache / f"{program}-{version}"
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                asyncio.run(_install(f"{program} =={version}", Path(scratch), folder))
                (Path(scratch) / "draft").rename(folder)  # so that half of it is never found
    return folder / "bin" / program


async def _install(package: str, scratch: Path, folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    gateway = Gateway(cache_dir=scratch / "index")
    records = await solve(
        ["conda-forge"], [package], gateway, virtual_packages=VirtualPackage.detect()
    )
    await install(
        records,
        scratch / "draft",
        cache_dir=scratch / "packages",
        alternative_target_prefix=folder,
        show_progress=False,
    )


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"{question} [Y/n] ", end="", file=sys.stderr)
    return sys.stdin.readline().lower() in ("\n", "y\n", "yes\n")
