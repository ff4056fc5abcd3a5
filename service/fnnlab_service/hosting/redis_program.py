"""Finding the Redis server program, or installing it with the system's package manager."""

import os
import shlex
import shutil
import subprocess
import sys

import platformdirs

from fnnlab_shared.errors import SetupError

PROGRAMS = ("redis-server", "valkey-server")
OTHER_WAYS = "Or set FNNLAB_REDIS_URL to a Redis that is already running."


def locate(*, install: bool) -> str:
    """The program's path. If there is none, install it: unasked with `install`, else if agreed."""
    if found := _find():
        return found
    commands = _install_commands()
    shown = " && ".join(map(shlex.join, commands))
    if not commands:
        raise SetupError(
            "fnnlab needs redis-server or valkey-server on the PATH, and found neither apt, "
            "Homebrew nor conda to install one with. On Fedora: `sudo dnf install valkey`. "
            f"On Arch: `sudo pacman -S valkey`. {OTHER_WAYS}"
        )
    if not (install or _agrees(shown)):
        raise SetupError(f"fnnlab needs Redis. Install it with:\n\n  {shown}\n\n{OTHER_WAYS}")
    print(f"Redis is missing. Installing it with: {shown}", file=sys.stderr)
    succeeded = all(subprocess.call(command, stdout=sys.stderr) == 0 for command in commands)
    if not (succeeded and (found := _find())):
        raise SetupError(f"Installing Redis failed. Try it by hand:\n\n  {shown}\n\n{OTHER_WAYS}")
    return found


def _conda_prefix() -> str:
    return platformdirs.user_cache_dir("fnnlab") + "/redis"


def _find() -> str | None:
    path = os.pathsep.join([*os.get_exec_path(), f"{_conda_prefix()}/bin"])
    return next(filter(None, (shutil.which(name, path=path) for name in PROGRAMS)), None)


def _install_commands() -> list[list[str]]:
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if shutil.which("apt-get") and (not as_root or shutil.which("sudo")):
        apt = [*as_root, "apt-get"]
        return [[*apt, "update"], [*apt, "install", "-y", "redis-server"]]
    if shutil.which("brew"):
        return [["brew", "install", "redis"]]
    for conda in filter(shutil.which, ("micromamba", "mamba", "conda")):
        channel = ["--override-channels", "-c", "conda-forge"]
        return [[conda, "create", "-y", "-p", _conda_prefix(), *channel, "redis-server"]]
    return []


def _agrees(shown: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(f"fnnlab needs Redis. Install it with `{shown}`? [Y/n] ", end="", file=sys.stderr)
    return sys.stdin.readline().lower() in ("\n", "y\n", "yes\n")
