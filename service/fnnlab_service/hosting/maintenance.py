"""`fnnlab backup` and `fnnlab restore`."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fnnlab_service.hosting.private_redis import private_redis
from fnnlab_service.store.backup import restore_backup, write_backup
from fnnlab_service.store.migrations import migrate
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import SetupError
from fnnlab_shared.settings import Settings
from fnnlab_shared.startup import redis_url
from fnnlab_shared.store.connection import Connection, Unreachable


def backup(settings: Settings, path: Path, *, as_json: bool) -> None:
    if not (settings.redis_url or (settings.data_dir / "redis").exists()):
        raise SetupError(f"There is no fnnlab data in {settings.data_dir}. Pass --data-dir.")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder {path.parent}.")
    # An earlier backup of the same name is replaced only by a whole new one.
    with _store(settings) as store, tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / "backup"
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            write_backup(store.connection, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        _report("Saved", store, path, as_json)


def restore(settings: Settings, path: Path, *, replace: bool, as_json: bool) -> None:
    with _store(settings) as store:
        store.connection.check()
        if store.live_workers():
            raise SetupError("Workers are running on this store. Stop the server, then restore.")
        restore_backup(store.connection, path, replace=replace)
        migrate(store.connection)
        _report("Restored", store, path, as_json)


@contextmanager
def _store(settings: Settings) -> Iterator[Store]:
    """The store that is running, or else the data folder's, started for the occasion."""
    if settings.redis_url or _is_running(settings):
        yield Store(Connection(redis_url(settings)), settings)
    else:
        with private_redis(settings) as (url, _):
            yield Store(Connection(url), settings)


def _is_running(settings: Settings) -> bool:
    with suppress(SetupError, *Unreachable):
        Connection(redis_url(settings)).ping()
        return True
    return False


def _report(verb: str, store: Store, path: Path, as_json: bool) -> None:
    status = store.status()
    if as_json:
        print(json.dumps({"file": str(path), "runs": status.runs, "classes": status.classes}))
    else:
        print(f"{verb} {status.runs:,} run(s) and {status.classes:,} class(es): {path}")
