"""Looking after the data folder while `serve` runs: a full disk, and data that has gone missing."""

import os
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from fnnlab_service.hosting.backups import KEPT, backups_in
from fnnlab_service.store.capacity import Disk
from fnnlab_shared.local import read_if_present, write_private
from fnnlab_shared.logs import log
from fnnlab_shared.settings import Settings
from fnnlab_shared.store.connection import Connection, key


class Reserve:
    """A file that is given up when something else fills the disk, on which Redis would stop."""

    def __init__(self, data_dir: Path) -> None:
        self._folder, self._file = data_dir, data_dir / "reserve"

    def adjust(self) -> None:
        disk = Disk.under(self._folder)
        size, is_held = int(disk.spare / 5), self._file.exists()
        if is_held and disk.free < size / 10:
            self.release()
            log.error(
                "The disk is full. Answers go on for a while; make room.", folder=str(self._folder)
            )
        elif not is_held and self._folder.exists() and disk.free > 2 * disk.spare:
            with suppress(OSError), self._file.open("wb") as file:
                if hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), 0, size)
                else:
                    file.write(bytes(size))

    def release(self) -> None:
        self._file.unlink(missing_ok=True)


class Witness:
    """Redis starts from half its file without a word. So the time is kept in it and beside it."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._noting = settings, threading.Lock()
        self._last_seen, self._loss = settings.data_dir / "alive", settings.data_dir / "loss.txt"

    def note(self, connection: Connection) -> None:
        with self._noting:
            moment = f"{time.time():.3f}"
            connection.text.set(key("alive"), moment)
            self._last_seen.touch(mode=0o600)
            with self._last_seen.open("r+") as file:  # in place, which a full disk allows too
                file.write(moment)

    def look_for_loss(self, connection: Connection) -> None:
        seen, stored = read_if_present(self._last_seen), connection.text.get(key("alive"))
        if not (seen and seen.replace(".", "").isdigit()) or float(stored or 0) >= float(seen):
            return
        since = f"after {_clock(stored)}" if stored else "before that"
        write_private(
            self._loss,
            f"DATA WAS LOST: Redis's files have been cut short or replaced. The server ran until "
            f"{_clock(seen)}, and what was done {since} is missing. {way_back(self._settings)}",
        )

    @property
    def alarmed_until(self) -> datetime | None:
        """So long the loss is told at every start, and no backup expires."""
        if not self._loss.exists():
            return None
        until = datetime.fromtimestamp(self._loss.stat().st_mtime, UTC) + KEPT
        return until if until > datetime.now(UTC) else None

    def loss(self) -> str | None:
        return read_if_present(self._loss) if self.alarmed_until else None

    def forget(self) -> None:
        for file in (self._last_seen, self._loss):
            file.unlink(missing_ok=True)


def way_back(settings: Settings) -> str:
    if found := backups_in(settings.backups_dir):
        command = f'fnnlab restore --replace "{found[max(found)]}"'
        return f"To go back to the latest daily backup, run with the server stopped: {command}"
    return "To go back to a backup, run with the server stopped: fnnlab restore --replace FILE"


def _clock(seconds: str) -> str:
    return f"{datetime.fromtimestamp(float(seconds)):%Y-%m-%d %H:%M:%S}"
