"""Putting backups on a disk: whole or not at all, private, and never up to the last byte."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fnnlab_service.hosting.upkeep import repeat
from fnnlab_service.store.backup import FILES, STREAM, is_in_use, write_backup
from fnnlab_service.store.capacity import Disk
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import SetupError
from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.limits import MEGABYTE
from fnnlab_shared.store.archive import Folder, sync
from fnnlab_shared.store.connection import key

NAME = "%Y-%m-%dT%H%M%SZ"
DRAFT = ".fnnlab-draft-"
LOOK_SECONDS = 10
KEPT = timedelta(days=7)
EVERY, EVERY_IF_SHORT = timedelta(days=1), timedelta(hours=1)


def save(store: Store, target: Path) -> Path:
    """As one file; or, into a folder, as a new subfolder that shares files with those before it."""
    is_folder, now = target.is_dir(), datetime.now(UTC)
    parent = target if is_folder else target.parent
    path = parent / now.strftime(NAME) if is_folder else target
    if is_folder and path.exists():
        time.sleep(1)
        return save(store, target)

    def check_room() -> None:
        if (disk := Disk.under(parent)).free < disk.spare:
            free = disk.free / MEGABYTE
            raise SetupError(f"The disk under {parent} has no room for a backup: {free:,.0f} MB.")

    with _draft(parent) as draft:
        (draft / FILES).mkdir(mode=0o700)
        (draft / STREAM).touch(mode=0o600)
        beside = Folder(draft / FILES) if is_folder else None
        earlier = [Folder(each / FILES) for each in list(backups_in(parent).values())[-1:]]
        with (draft / STREAM).open("wb") as file:
            missing = write_backup(store.connection, file, check_room, beside, earlier)
        for each in (draft / STREAM, draft / FILES, draft):
            sync(each)
        (draft if is_folder else draft / STREAM).replace(path)
        sync(parent)
    store.connection.text.set(key("backed-up"), now.isoformat())
    store.capacity.withdraw_warning("backup")
    if missing:
        text = f"The archive lacks {missing:,} file(s), and so does the latest backup."
        store.capacity.warn("backup", text, int(EVERY.total_seconds()))
    return path


@contextmanager
def _draft(parent: Path) -> Iterator[Path]:
    draft = Path(tempfile.mkdtemp(prefix=DRAFT, dir=parent))
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def backups_in(folder: Path) -> dict[datetime, Path]:
    """The oldest first."""
    found = {}
    for path in sorted(folder.glob("*Z")):
        with suppress(ValueError):
            found[datetime.strptime(path.name, NAME).replace(tzinfo=UTC)] = path
    return found


class DailyBackups:
    def __init__(self, store: Store, settings: Settings, keep_all_until: datetime | None) -> None:
        self._store, self._is_on = store, settings.daily_backups
        self._folder, self._keep_all_until = settings.backups_dir, keep_all_until
        self._rests_until = datetime.now(UTC)
        for draft in self._folder.glob(DRAFT + "*"):  # of a server that was stopped
            shutil.rmtree(draft, ignore_errors=True)

    def start(self) -> None:
        repeat(lambda: self.attend(datetime.now(UTC)), LOOK_SECONDS)

    def attend(self, now: datetime) -> None:
        """Old backups hold the files of deleted runs, so they give way when the disk runs short."""
        while len(old := backups_in(self._folder)) > 1 and self._is_short():
            self._remove(old[min(old)])
        age = now - max(old, default=now - EVERY)
        is_due = age >= (EVERY_IF_SHORT if self._is_short() else EVERY) and now >= self._rests_until
        if self._is_on and is_due and is_in_use(self._store.connection):
            self._rests_until = now + EVERY_IF_SHORT
            try:
                self._folder.mkdir(mode=0o700, exist_ok=True)
                save(self._store, self._folder)
            except (SetupError, OSError) as error:
                seconds = int(2 * EVERY_IF_SHORT.total_seconds())
                self._store.capacity.warn("backup", f"The daily backup failed. {error}", seconds)
        if not self._keep_all_until or now > self._keep_all_until:
            for made, path in old.items():
                if now - made >= KEPT:
                    self._remove(path)

    def _is_short(self) -> bool:
        fill = self._store.capacity.measure()
        disk = Disk.under(self._folder)
        return disk.free < 2 * disk.spare + fill.memory  # before any run is refused

    def _remove(self, path: Path) -> None:
        """Under a draft's name, so that half a backup is never taken for one."""
        shutil.rmtree(path.rename(path.with_name(DRAFT + path.name)))
