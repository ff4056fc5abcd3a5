"""Lessons that are being written, and the pictures in lessons."""

import hashlib
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from fnnlab_service.store.capacity import Capacity
from fnnlab_shared.errors import StorageFull
from fnnlab_shared.i18n import _
from fnnlab_shared.store.connection import Connection, Script, key, new_id

PICTURE_NAME = re.compile(r"[0-9a-f]{20}\.webp")
UNUSED_SECONDS = 24 * 3600


class StoredDraft(BaseModel):
    id: str = Field(default_factory=new_id)
    owner: str
    version: int = 0
    changed: datetime | None = None
    lesson: dict[str, Any]
    source: str | None = None  # its text, with the comments, for as long as it is unchanged
    edits: str | None = None
    corrects: str | None = None
    base: str | None = None  # the edition of what it edits or corrects
    untouched: bool = False  # it only repeats what it edits or corrects, so it is not listed
    brought: list[str] = []  # tables that came with its file


def _require_room(capacity: Capacity, size: int) -> None:
    fill = capacity.measure()
    if size > min(fill.store_room, fill.disk_room):
        raise StorageFull(_("The server is out of memory or disk space. Delete old runs."))


class Drafts:
    def __init__(self, connection: Connection, capacity: Capacity) -> None:
        self._connection, self._capacity = connection, capacity
        self._script = Script(connection.text, __package__, "classroom")

    def of(self, owner: str) -> list[StoredDraft]:
        """Newest first."""
        return self.get(self._connection.all_of("drafts", owner)[::-1])

    def get(self, ids: list[str]) -> list[StoredDraft]:
        records = filter(None, self._connection.records("draft", ids))
        return [StoredDraft.model_validate_json(record["content"]) for record in records]

    def save(self, draft: StoredDraft) -> bool:
        """As its next version. False if there is one already, or it has been deleted."""
        draft.version, draft.changed = draft.version + 1, datetime.now(UTC)
        content = draft.model_dump_json()
        if draft.version == 1:  # work that has been begun can always be saved
            _require_room(self._capacity, len(content))
        return bool(self._script("save_draft", draft.id, draft.owner, draft.version - 1, content))

    def delete(self, draft_id: str) -> None:
        self._script("remove_draft", draft_id)


class Pictures:
    """Each is stored once, under its hash, for as long as any copy of a lesson shows it."""

    def __init__(self, connection: Connection, capacity: Capacity) -> None:
        self._raw, self._redis, self._capacity = connection.raw, connection.text, capacity
        self._script = Script(connection.text, __package__, "classroom")

    def add(self, content: bytes) -> str:
        _require_room(self._capacity, len(content))
        name = f"{hashlib.sha256(content).hexdigest()[:20]}.webp"
        pipeline = self._raw.pipeline().set(key("picture", name), content)
        pipeline.zadd(key("pictures"), {name: time.time()}).execute()
        return name

    def get(self, name: str) -> bytes | None:
        content: bytes | None = self._raw.get(key("picture", name))
        return content

    def has(self, name: str) -> bool:
        return bool(self._redis.exists(key("picture", name)))

    def sweep(self) -> None:
        """A day's grace covers a picture that is on its way from one lesson into another."""
        if not self._redis.exists(key("pictures")):
            return
        now = time.time()
        if used := {name for text in self._lessons() for name in PICTURE_NAME.findall(text)}:
            self._redis.zadd(key("pictures"), dict.fromkeys(used, now), xx=True)
        self._script("remove_pictures", now - UNUSED_SECONDS)

    def _lessons(self) -> Iterator[str]:
        for name in self._redis.scan_iter(match=key("*"), count=5000):
            if name.startswith(key("assigned-lesson", "")):
                yield self._redis.get(name) or ""
            elif name.startswith((key("lessons", ""), key("linked-lessons", ""), key("draft", ""))):
                yield from self._redis.hvals(name)
