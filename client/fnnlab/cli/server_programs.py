"""Starting the programs of the `server` extra."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import NoReturn

import typer

from fnnlab.cli.exits import Exit
from fnnlab_shared.errors import SetupError
from fnnlab_shared.orphan_proof import OrphanProofProcess


def become(package: str, words: list[str], **settings: object) -> NoReturn:
    """Replace this process, so that signals and the exit code are the server's own."""
    os.execve(sys.executable, _command(package, *words), os.environ | _variables(settings))


@contextmanager
def throwaway_server(*, install_redis: bool) -> Iterator[tuple[str, str]]:
    """The URL and admin token of a whole stack that leaves nothing behind."""
    # It may ask before it fetches Valkey, which only a process in the foreground can do.
    asking = os.environ | _variables({"install_redis": install_redis})
    if subprocess.call(_command("fnnlab_service", "find-redis"), env=asking):
        raise typer.Exit(Exit.ERROR)
    print("Starting Redis, the API and the workers …", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="fnnlab-") as folder:
        token = secrets.token_urlsafe()
        # None of the user's own settings: the demo must not touch a real store.
        clean = {
            name: value for name, value in os.environ.items() if not name.startswith("FNNLAB_")
        }
        settings = {
            "data_dir": folder,
            "port": 0,
            "workers": 2,
            "daily_backups": "no",
            "admin_token": token,
            "log_level": "warning",
        }
        server = OrphanProofProcess(
            _command("fnnlab_service", "serve", "--json"),
            env=clean | _variables(settings),
            stdout=subprocess.PIPE,
        )
        try:
            greeting = server.stdout and server.stdout.readline()
            if not greeting:
                raise typer.Exit(Exit.ERROR)  # the server has said why
            yield json.loads(greeting)["url"], token
        finally:
            server.terminate()
            server.finish(10)


def _command(package: str, *words: str) -> list[str]:
    if not all(map(find_spec, ("flask_restx", "rq", "waitress"))):
        raise SetupError(
            'This command needs the `server` extra. In a clone of fnnlab: pip install ".[server]"'
        )
    if os.name != "posix":
        raise SetupError("The server runs on Linux and macOS. On Windows, use WSL or Docker.")
    return [sys.executable, "-P", "-m", package, *words]  # -P: ignore modules in the current folder


def _variables(settings: dict[str, object]) -> dict[str, str]:
    given = {
        name: value for name, value in settings.items() if value is not None and value is not False
    }
    return {f"FNNLAB_{name.upper()}": str(value) for name, value in given.items()}
