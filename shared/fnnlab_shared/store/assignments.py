"""Teachers' lesson files, assignments, and each seat's answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
from pydantic import BaseModel

from fnnlab_shared.errors import just_deleted
from fnnlab_shared.store.connection import Connection, Fields, Script, key, new_id


class Terms(BaseModel):
    lesson: str
    salt: str  # decides the variants, and is never shown
    created: datetime
    opens: datetime | None
    due: datetime | None
    attempts: int | None
    released: bool


@dataclass(frozen=True)
class StoredAssignment:
    id: str
    class_id: str
    terms: Terms
    external_id: str | None


@dataclass(frozen=True)
class Answers:
    """One seat's. A question has a `draft`, `attempts`, its latest `check`, and a `mark`."""

    fields: Fields

    def get(self, question: str, part: str) -> Any:
        stored = self.fields.get(f"{question} {part}")
        return None if stored is None else orjson.loads(stored)

    @property
    def draw(self) -> int:
        return int(self.fields.get("draw", 0))

    @property
    def step(self) -> int | None:
        return int(self.fields["step"]) if "step" in self.fields else None

    @property
    def begun(self) -> bool:
        return "begun" in self.fields

    @property
    def started(self) -> bool:
        return bool(self.fields.keys() - {"draw", "graded"})


class Assignments:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._redis = connection, connection.text
        self._script = Script(connection.text, "classroom")

    def lessons_of(self, owner: str) -> dict[str, str]:
        return dict(self._redis.hgetall(key("lessons", owner)))

    def save_lesson(self, owner: str, lesson_id: str, source: str) -> None:
        self._redis.hset(key("lessons", owner), lesson_id, source)

    def delete_lesson(self, owner: str, lesson_id: str) -> bool:
        return bool(self._script("remove_lesson", owner, lesson_id))

    def create(self, class_id: str, source: str, external_id: str | None, **terms: Any) -> str:
        """The assignment keeps its own copy of the lesson. One with this external id is kept."""
        stored = Terms(salt=new_id(24), created=datetime.now(UTC), **terms).model_dump_json()
        made = self._script("add_assignment", new_id(), class_id, source, stored, external_id or "")
        if not made:
            raise just_deleted()
        return str(made)

    def page(
        self, class_id: str, limit: int, cursor: int | None
    ) -> tuple[list[str], int, int | None]:
        return self._connection.page(key("assignments", class_id), limit, cursor)

    def find(self, class_id: str, external_id: str) -> str | None:
        found: str | None = self._redis.hget(key("external", class_id), f"assignment {external_id}")
        return found

    def get(self, ids: Sequence[str]) -> list[StoredAssignment]:
        return [
            StoredAssignment(
                each,
                record["class"],
                Terms.model_validate_json(record["terms"]),
                record.get("external_id"),
            )
            for each, record in zip(ids, self._connection.records("assignment", ids), strict=True)
            if record
        ]

    def source(self, assignment_id: str) -> str:
        source = self._redis.get(key("assigned-lesson", assignment_id))
        if source is None:
            raise just_deleted()
        return str(source)

    def set_terms(self, assignment_id: str, terms: Terms) -> None:
        self._script("set_terms", assignment_id, terms.model_dump_json())

    def delete(self, assignment_id: str) -> None:
        self._script("remove_assignment", assignment_id)

    def answers(self, assignment_id: str, seats: Sequence[str]) -> list[Answers]:
        records = self._connection.records("answers", [f"{assignment_id}:{seat}" for seat in seats])
        return list(map(Answers, records))

    def put(self, assignment_id: str, seat: str, field: str, value: Any) -> None:
        """None removes the field."""
        self._script(
            "put", assignment_id, seat, field, "" if value is None else orjson.dumps(value)
        )

    def add_check(
        self, assignment_id: str, seat: str, question: str, before: Answers, check: dict[str, Any]
    ) -> None:
        """Does nothing if another check has come in since `before` was read."""
        counts = before.get(question, "attempts") or 0, before.draw
        self._script("add_check", assignment_id, seat, question, *counts, orjson.dumps(check))

    def redraw(self, assignment_id: str, seat: str) -> None:
        self._script("redraw", assignment_id, seat)
