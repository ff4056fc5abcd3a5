"""Moving results out of memory, and deleting their files. lua/moving.lua says why that is safe."""

import time

from fnnlab_service.store.capacity import Capacity
from fnnlab_service.store.snapshot import in_batches
from fnnlab_shared.store.archive import NAME_LENGTH, Archive, archive_of
from fnnlab_shared.store.connection import Connection, Script, key, new_id
from fnnlab_shared.store.result_files import read_from_redis, zipped
from fnnlab_shared.store.results import Results

OPEN_SECONDS = 30
MOVES_IN_A_ROUND = 200  # then deleting has its turn


class Mover:
    def __init__(self, connection: Connection, results: Results, capacity: Capacity) -> None:
        self._connection, self._results, self._capacity = connection, results, capacity
        self._script = Script(connection.text, __package__, "moving")
        self._has_looked_for_strays, self._closed_files = False, time.monotonic()

    def tidy(self) -> None:
        if not (archive := archive_of(self._connection)):
            return
        try:
            while self._round(archive):
                pass
            if not self._has_looked_for_strays:
                for some in in_batches(archive.names()):
                    self._script("note_strays", *some)
                self._has_looked_for_strays = True
        except OSError as error:
            self._capacity.warn("archive", f"The archive cannot be changed: {error}", seconds=15)

    def _round(self, archive: Archive) -> bool:
        """True if there may be more to do."""
        due = self._script("due_files")
        for file in due:
            archive.delete(file)
        if due or time.monotonic() > self._closed_files + OPEN_SECONDS:
            self._results.opened.cache_clear()  # a deleted file stays on the disk while it is open
            self._closed_files = time.monotonic()
        if due:
            self._connection.text.zrem(key("discarded"), *due)
        read = self._results.lately_read
        self._script.for_each("note_reads", list({read.popleft() for _ in range(len(read))}))
        for _ in range(MOVES_IN_A_ROUND):
            if not (self._capacity.measure().wants_a_move and self.move_one(archive)):
                return bool(due)
        return True

    def move_one(self, archive: Archive) -> bool:
        """What was read least recently. False if nothing is left."""
        file = new_id(NAME_LENGTH)
        if not (record := self._script("begin_move", file)):
            return False
        content = zipped(read_from_redis(self._connection.raw, record))
        try:
            archive.write(file, content)
        except OSError:
            self._script("discard", file)
            raise
        self._script("finish_move", record, file, len(content))
        return True
