"""`fnnlab backup` and `fnnlab restore`."""

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from pathlib import Path

import redis

from fnnlab_service.hosting import backups
from fnnlab_service.hosting.data_folder import Witness
from fnnlab_service.hosting.private_redis import UnreadableFiles, private_redis
from fnnlab_service.store.backup import check_backup, restore_backup
from fnnlab_service.store.migrations import migrate
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import SetupError
from fnnlab_shared.logs import start_logging
from fnnlab_shared.settings import Settings
from fnnlab_shared.startup import redis_url
from fnnlab_shared.store.archive import attach
from fnnlab_shared.store.connection import Connection, Unreachable


def backup(settings: Settings, path: Path, *, as_json: bool) -> None:
    if not (settings.redis_url or settings.redis_dir.exists()):
        raise SetupError(f"There is no fnnlab data in {settings.data_dir}. Pass --data-dir.")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder {path.parent}.")
    with _store(settings) as store:
        store.connection.check_whole()
        attach(store.connection, None if _is_running(settings) else settings.archive)
        try:
            saved = backups.save(store, path)
        except redis.RedisError as error:
            raise SetupError(f"The backup was broken off: {error}. Try again.") from None
        _report("Saved", store, saved, as_json)


def restore(settings: Settings, path: Path, *, replace: bool, as_json: bool) -> None:
    path = max(backups.backups_in(path).values(), default=path)
    check_backup(path)  # all of it, before anything is touched
    with ExitStack() as cleanup:
        try:
            store = cleanup.enter_context(_store(settings))
        except UnreadableFiles:
            if not replace:
                raise
            _set_aside(settings)
            store = cleanup.enter_context(_store(settings))
        store.connection.check()
        if store.live_workers():
            raise SetupError("Workers are running on this store. Stop the server, then restore.")
        restore_backup(store.connection, path, settings.archive, replace=replace)
        migrate(store.connection)
        Witness(settings).forget()
        _report("Restored", store, path, as_json)


def _set_aside(settings: Settings) -> None:
    aside = Path(tempfile.mkdtemp(prefix=f"damaged-{date.today()}-", dir=settings.data_dir))
    for folder in (settings.redis_dir, settings.data_dir / "archive"):
        if folder.exists():
            folder.rename(aside / folder.name)
    print(
        f"Redis cannot read the old files, which are now in {aside}. They hold pupils' data: "
        "delete them when all is well.",
        file=sys.stderr,
    )


@contextmanager
def _store(settings: Settings) -> Iterator[Store]:
    """The store that is running, or else the data folder's, started for the occasion."""
    start_logging("maintenance", settings.log_level)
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
