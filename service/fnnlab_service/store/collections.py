"""A class's drawings. Each is kept as its shape and its pixels, with no time, size or pressure."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson

from fnnlab_service.store.datasets import dataset_order
from fnnlab_service.store.submissions import Owner, Submissions
from fnnlab_shared.errors import Conflict, just_deleted
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.collections import CollectionChanges, CollectionRequest, Drawing
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.store.connection import Connection, Fields, Script, key, new_id

MOST_COLLECTIONS = 100  # of a class
ENTRY_BYTES = 200


class Entry(NamedTuple):
    number: int  # in order of arrival
    id: str
    seat: str
    label: str


@dataclass(frozen=True)
class StoredCollection:
    """As it was at one moment."""

    record: Fields
    labels: list[str]
    entries: list[Entry]  # oldest first
    datasets: dict[str, int]  # each has the drawings up to this number

    @property
    def id(self) -> str:
        return self.record["id"]

    @property
    def class_id(self) -> str:
        return self.record["class_id"]

    def datasets_with(self, entries: Sequence[Entry]) -> list[str]:
        return [each for each, upto in self.datasets.items() if entries and entries[0][0] <= upto]

    def of_seat(self, seat_id: str) -> list[Entry]:
        return [each for each in self.entries if each.seat == seat_id]


class Collections:
    def __init__(self, connection: Connection, submissions: Submissions, limits: Limits) -> None:
        self._connection, self._submissions, self._limits = connection, submissions, limits
        self._script = Script(
            connection.text, __package__, "erasing_drawings", "runs", "collections"
        )

    def create(self, class_id: str, asked: CollectionRequest) -> str:
        fields = {
            "name": asked.name,
            "labels": orjson.dumps(asked.labels).decode(),
            "closed": 0,
            "salt": new_id(32),
            "created": datetime.now(UTC).isoformat(),
        }
        new = class_id, (collection_id := new_id()), MOST_COLLECTIONS, orjson.dumps(fields)
        if (outcome := self._script("add_collection", *new)) == "gone":
            raise just_deleted()
        if outcome == "too many":
            detail = _("A class can have at most {most:,} collections.", most=MOST_COLLECTIONS)
            raise Conflict(detail)
        return collection_id

    def change(self, collection_id: str, changes: CollectionChanges) -> None:
        given = changes.model_dump(exclude_none=True).items()
        fields = {name: int(value) if name == "closed" else value for name, value in given}
        self._script("change_collection", collection_id, orjson.dumps(fields))

    def get(self, ids: Sequence[str]) -> list[StoredCollection]:
        pipeline, found = self._connection.text.pipeline(), []
        for name in (key("collection", each) for each in ids if ":" not in each):
            pipeline.hgetall(name).hgetall(f"{name}:index")
            pipeline.zrange(f"{name}:datasets", 0, -1, withscores=True, score_cast_func=int)
        for record, index, datasets in zip(*[iter(pipeline.execute())] * 3, strict=True):
            if record:
                labels = orjson.loads(record["labels"])
                lines = ((each, *entry.split()) for each, entry in index.items())
                entries = [
                    Entry(int(n), each, seat, labels[int(at)]) for each, n, seat, at, _ in lines
                ]
                found.append(StoredCollection(record, labels, sorted(entries), dict(datasets)))
        return found

    def of_class(self, class_id: str) -> list[StoredCollection]:
        return self.get(self._connection.all_of("collections", class_id))

    def add_drawing(
        self, collection: StoredCollection, seat: Owner, drawing: Drawing, pixels: bytes
    ) -> None:
        limits, strokes = self._limits, orjson.dumps(drawing.strokes)
        order = {
            "id": drawing.id,
            "collection": collection.id,
            "label": collection.labels.index(drawing.label),
            "most": limits.max_drawings,
            "most_own": limits.max_seat_drawings,
        }
        entry = seat, len(strokes) + len(pixels) + ENTRY_BYTES, order
        [outcome] = self._submissions.place(
            "add_drawing", [entry], strokes, pixels, by=self._script
        )
        if outcome == "closed":
            raise Conflict(_("This collection is closed."))
        if outcome == "full":
            most = limits.max_drawings
            raise Conflict(_("A collection can have at most {most:,} drawings.", most=most))
        if outcome == "enough of yours":
            most = limits.max_seat_drawings
            raise Conflict(_("A seat can add at most {most:,} drawings to it.", most=most))

    def drawings(self, collection_id: str, entries: Sequence[Entry]) -> list[Drawing]:
        found = zip(entries, self._part(collection_id, "strokes", entries), strict=True)
        return [
            Drawing(id=each.id, label=each.label, seat_id=each.seat, strokes=orjson.loads(strokes))
            for each, strokes in found
            if strokes
        ]

    def pixels(self, collection_id: str, entries: Sequence[Entry]) -> dict[Entry, bytes]:
        found = zip(entries, self._part(collection_id, "pixels", entries), strict=True)
        return {each: pixels for each, pixels in found if pixels}

    def _part(self, collection_id: str, part: str, entries: Sequence[Entry]) -> list[bytes | None]:
        name, ids = key("collection", collection_id, part), [each.id for each in entries]
        return list(self._connection.raw.hmget(name, ids)) if ids else []

    def add_dataset(
        self, collection: StoredCollection, info: DatasetInfo, packed: bytes, making: Fields
    ) -> str | None:
        """`making` is as an entry of `remakes`. None if the drawings were read too early."""
        size, order, described = dataset_order(info, packed)
        order["fields"] |= {name: making[name] for name in ("upto", "add_to")}
        order |= making | {"erasures": collection.record["erasures"]}
        entry = Owner(making["owner"], None), size, order
        [made] = self._submissions.place(
            "add_collected", [entry], described, packed, by=self._script
        )
        return made or None

    def remakes(self) -> list[Fields]:
        """How to make again each dataset that has gone with a drawing."""
        waiting = self._connection.text.hgetall(key("remakes")).items()
        return [orjson.loads(order) | {"replaces": dataset} for dataset, order in waiting]

    def give_up_remake(self, dataset_id: str) -> None:
        self._connection.text.hdel(key("remakes"), dataset_id)

    def users_of(self, dataset_id: str) -> Any:
        """The ids of the runs and projections that were fitted to it."""
        return sorted(self._connection.text.smembers(key("uses", dataset_id)))

    def erase(self, collection_id: str, *, seat_id: str = "", drawing_id: str = "") -> None:
        assert seat_id or drawing_id
        self._script("erase_drawings", collection_id, seat_id, drawing_id)

    def delete(self, collection_id: str) -> None:
        self._script("delete_collection", collection_id)
