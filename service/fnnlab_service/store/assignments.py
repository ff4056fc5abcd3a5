"""Teachers' lesson files, assignments, and each seat's answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson
from pydantic import BaseModel

from fnnlab_service.store.answers import Answers
from fnnlab_shared.errors import just_deleted
from fnnlab_shared.specs.lessons import Threshold
from fnnlab_shared.store.connection import Connection, Script, key, new_id


class Terms(BaseModel):
    lesson: str
    salt: str  # decides the variants, and is never shown
    created: datetime
    title: str | None = None  # in place of the lesson's
    opens: datetime | None
    due: datetime | None
    attempts: int | None
    released: bool
    was_released: bool = False
    archived: bool = False
    retired: bool = False  # archived, and an LMS's activity may start afresh
    seed: int | None = None  # with one, a seat's number decides its variant
    scale: list[Threshold] | None = None
    corrections: int = 0
    first_edition: str | None = None  # of the lesson as it was given, once it has been corrected


class ResourceLink(BaseModel):
    """The LMS's activity that leads to an assignment, and where its scores go."""

    id: str
    item_url: str | None = None
    items_url: str | None = None
    language: str
    is_canvas: bool = False
    active: bool = True  # False once the activity has been given another lesson
    wants: str | None = None  # a lesson, or an edition of ours, that it names in vain


@dataclass(frozen=True)
class StoredAssignment:
    id: str
    class_id: str
    terms: Terms
    external_id: str | None
    link: ResourceLink | None  # with one, only those who have launched it may reach it
    year: int  # the class's, when it was given
    revision: str


class Assignments:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._redis = connection, connection.text
        self._script = Script(connection.text, __package__, "classroom")

    def lessons_of(self, owner: str) -> dict[str, str]:
        return dict(self._redis.hgetall(key("lessons", owner)))

    def save_lesson(self, owner: str, lesson_id: str, source: str) -> None:
        self._redis.hset(key("lessons", owner), lesson_id, source)

    def delete_lesson(self, owner: str, lesson_id: str) -> bool:
        return bool(self._script("remove_lesson", owner, lesson_id))

    def create(
        self,
        class_id: str,
        source: str,
        datasets: Iterable[str],
        external_id: str | None,
        link: ResourceLink | None,
        **chosen: Any,
    ) -> StoredAssignment:
        """The assignment keeps its own copy of the lesson. One with this external id is kept."""
        terms = Terms(salt=new_id(24), created=datetime.now(UTC), **chosen)
        terms.was_released = terms.released
        facts = terms.model_dump_json(), external_id or "", link.model_dump_json() if link else ""
        made = self._script(
            "add_assignment", new_id(), class_id, source, *facts, _stamp(terms.due), *datasets
        )
        return self.one(made or "")

    def find(self, class_id: str, external_id: str) -> str | None:
        return self._connection.by_external_id(class_id, f"assignment {external_id}")

    def get(self, ids: Sequence[str]) -> list[StoredAssignment]:
        return [
            StoredAssignment(
                each,
                record["class"],
                Terms.model_validate_json(record["terms"]),
                record.get("external_id"),
                ResourceLink.model_validate_json(record["link"]) if "link" in record else None,
                int(record.get("year", 0)),
                record.get("revision", "0"),
            )
            for each, record in zip(ids, self._connection.records("assignment", ids), strict=True)
            if record
        ]

    def one(self, assignment_id: str) -> StoredAssignment:
        for found in self.get([assignment_id]):
            return found
        raise just_deleted()

    def of_class(self, class_id: str) -> list[StoredAssignment]:
        """Newest first."""
        return self.get(self._connection.all_of("assignments", class_id)[::-1])

    def naming(self, dataset_id: str) -> list[StoredAssignment]:
        """Those whose lesson names an upload."""
        return self.get(list(self._redis.smembers(key("assigned", dataset_id))))

    def source(self, assignment_id: str) -> str:
        source = self._redis.get(key("assigned-lesson", assignment_id))
        if source is None:
            raise just_deleted()
        return str(source)

    def set_terms(self, assignment: StoredAssignment, terms: Terms) -> bool:
        """False if they have changed since they were read."""
        closes = datetime.now(UTC) if terms.was_released or terms.archived else terms.due
        changed = terms.model_dump_json(), _stamp(closes)
        return bool(self._script("set_terms", assignment.id, assignment.revision, *changed))

    def correct(
        self,
        assignment: StoredAssignment,
        terms: Terms,
        source: str,
        datasets: Iterable[str],
        answers: Mapping[str, Answers],
        regraded: Iterable[str],
    ) -> bool:
        """The lesson and every seat's answers at once. False if any is no longer as it was read."""
        seats = {
            seat: {"revision": each.stored.get("revision", "0"), "changes": each.changes()}
            for seat, each in answers.items()
        }
        news = terms.model_dump_json(), source, orjson.dumps(seats), " ".join(regraded)
        return bool(self._script("correct", assignment.id, assignment.revision, *news, *datasets))

    def set_link(self, assignment: StoredAssignment, platform_id: str, link: ResourceLink) -> None:
        known, urls = assignment.link, (link.item_url, link.items_url)
        target = platform_id if link.active and any(urls) else ""
        place = "same" if known and (known.item_url, known.items_url) == urls else "new"
        self._script("set_link", assignment.id, link.model_dump_json(), target, place)

    def delete(self, assignment_id: str) -> None:
        self._script("remove_assignment", assignment_id)

    def answers(self, assignment_id: str, seats: Sequence[str]) -> list[Answers]:
        records = self._connection.records("answers", [f"{assignment_id}:{seat}" for seat in seats])
        return list(map(Answers, records))

    def save(
        self, assignment: StoredAssignment, seat: str, answers: Answers, *, regraded: bool
    ) -> bool:
        """False, with nothing written, if the terms or the answers are no longer as they were read.

        So whatever was decided from them still holds when it is stored.
        """
        if not (changes := answers.changes()):
            return True
        revisions = assignment.revision, answers.stored.get("revision", "0")
        news = orjson.dumps(changes), int(regraded), _stamp(answers.standing.due)
        outcome = self._script("save_answers", assignment.id, seat, *revisions, *news)
        if outcome == "gone":
            raise just_deleted()
        if outcome != "stale":
            answers.stored |= changes | {"revision": str(outcome)}
        return bool(outcome != "stale")

    def closings(self, before: datetime) -> list[str]:
        """Each is an assignment's id and a time at which it may have closed for somebody."""
        return list(self._redis.zrangebyscore(key("closings"), "-inf", before.timestamp()))

    def forget_closing(self, closing: str) -> None:
        self._redis.zrem(key("closings"), closing)


def _stamp(moment: datetime | None) -> float | str:
    return moment.timestamp() if moment else ""
