"""From a class's drawings to a dataset, and what becomes of that when a drawing is erased."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args

import numpy as np

from fnnlab_service.store.collections import Entry, StoredCollection
from fnnlab_service.store.store import Store
from fnnlab_service.store.tokens import hashed
from fnnlab_service.tables.describing import describe_pictures
from fnnlab_shared.datasets.catalogue import catalogue
from fnnlab_shared.datasets.pictures import labels_of, picture_table, pixels_of
from fnnlab_shared.datasets.table import Table
from fnnlab_shared.errors import Conflict, StorageFull, existing
from fnnlab_shared.i18n import _, later
from fnnlab_shared.spans import quoted
from fnnlab_shared.specs.collections import DIGITS, Base, Collection, MadeDataset
from fnnlab_shared.specs.datasets import DatasetInfo
from fnnlab_shared.specs.limits import Limits
from fnnlab_shared.specs.run import RunRequest
from fnnlab_shared.store.connection import Fields

# Writers are dealt into groups, so that no column gathers one person's drawings. With one group
# to test on, five are left for folds.
GROUPS = 6
USUAL_SEED = RunRequest.model_fields["seed"].default
MOST_NAMED = 20


def described(
    store: Store, collection: StoredCollection, seat_id: str | None, limits: Limits
) -> Collection:
    def counted(entries: Sequence[Entry]) -> dict[str, int]:
        return dict.fromkeys(collection.labels, 0) | Counter(each.label for each in entries)

    counts, own = counted(collection.entries), counted(collection.of_seat(seat_id or ""))
    has_room = len(collection.entries) < limits.max_drawings
    has_room &= sum(own.values()) < limits.max_seat_drawings
    may_draw = seat_id and has_room and collection.record["closed"] == "0"
    made = (each.dataset for each in store.datasets.get(list(collection.datasets)))
    facts: dict[str, Any] = collection.record | {"labels": collection.labels}
    return Collection(
        **facts,
        drawings=len(collection.entries),
        added=int(collection.record.get("last", 0)),
        writers=len({each.seat for each in collection.entries}),
        counts=counts,
        own=own if seat_id else None,
        prompt=min(own, key=own.__getitem__) if may_draw else None,
        datasets=[MadeDataset(id=each.id, title=each.title) for each in made],
        can_add_to=list(get_args(Base)) if set(DIGITS) & set(counts) else [],
    )


def make_dataset(
    store: Store, collection: StoredCollection, owner: str, add_to: Base | None
) -> str:
    """Of the drawings that are there now, shared with the class."""
    making = {
        "collection": collection.id,
        "owner": owner,
        "upto": collection.record.get("last", "0"),
        "add_to": add_to or "",
        "classes": collection.class_id,
    }
    while not (made := _make(store, collection, making)):
        collection = existing(store.collections.get([collection.id]))
    return made


def remake_datasets(store: Store) -> None:
    """Those that went with an erased drawing, from what is left. Upkeep does what a crash left."""
    for making in store.collections.remakes():
        for collection in store.collections.get([making["collection"]]):
            try:
                with suppress(StorageFull):
                    _make(store, collection, making)
            except Conflict:  # too little is left
                store.collections.give_up_remake(making["replaces"])


def _make(store: Store, collection: StoredCollection, making: Fields) -> str | None:
    entries = [each for each in collection.entries if each.number <= int(making["upto"])]
    drawn = store.collections.pixels(collection.id, entries)
    if len({each.label for each in drawn}) < 2:
        raise Conflict(_("A dataset needs drawings of at least two labels."))
    table, info = _dataset(collection, drawn, making["add_to"])
    return store.collections.add_dataset(collection, info, table.packed, making)


def _dataset(
    collection: StoredCollection, drawn: Mapping[Entry, bytes], add_to: str
) -> tuple[Table, DatasetInfo]:
    def secretly(name: str) -> str:  # an order that says nothing of who drew, or when
        return hashed(collection.record["salt"] + name)

    entries = sorted(drawn, key=lambda each: secretly(each.id))
    writers = sorted({each.seat for each in entries}, key=secretly)
    group_of = {seat: place % GROUPS + 1 for place, seat in enumerate(writers)}
    pixels = np.array([np.frombuffer(drawn[each], np.uint8) for each in entries])
    labels = [each.label for each in entries]
    columns = {"writers": np.array([group_of[each.seat] for each in entries])}
    # Every run is tested on the same writers: those of the usual seed, which a lesson may set too.
    split = {"test": 0.2 if len(writers) > 1 else 0, "by": "writers", "seed": USUAL_SEED}
    title, credit = f"{collection.record['name']} ({len(entries)})", ""
    if (base := catalogue().get(add_to)) and base.load:
        given = base.load()
        pixels = np.vstack([pixels, pixels_of(given)])
        labels += labels_of(given, base.suggested["target"])
        columns = {
            "writers": np.append(columns["writers"], np.zeros(len(given))),
            "added": np.repeat([0, 1], [len(entries), len(given)]),
        }
        split, title, credit = (
            split | {"only_training": "added"},
            f"{title} + {add_to}",
            base.credit,
        )
    table = picture_table(pixels, "label", labels, **columns)
    notes = list(_notes(collection, entries, len(writers)))
    info = describe_pictures(table, split, notes)
    return table, info.model_copy(update={"title": title, "credit": credit})


def _notes(collection: StoredCollection, entries: Sequence[Entry], writers: int) -> Iterator[str]:
    if writers > 1:
        yield later(
            "{count:,} drawings by {writers:,} writers. The test part has other writers than the "
            "training part.",
            count=len(entries),
            writers=writers,
        )
    else:
        yield later("All drawings are by one writer, so there is nobody else to test on.")
    pairs = {(each.label, each.seat) for each in entries}
    hands = Counter(label for label, _seat in pairs)
    if writers > 1 and (rare := [each for each in collection.labels if hands[each] < 2]):
        yield later(
            "Fewer than two writers have drawn {names}, so these cannot be both learnt and tested.",
            names=quoted(rare),
        )


def check_losses(
    store: Store, datasets: Sequence[str], assignments: Sequence[str], leaving: str = ""
) -> None:
    """Refuses, naming them, if assignments or runs rest on the datasets, but a leaver's own."""
    lines, users = [], (store.collections.users_of(each) for each in datasets)
    owners = {
        dataset: [r["owner"] for r in store.connection.records("run", ids) if r]
        for dataset, ids in zip(datasets, users, strict=True)
    }
    for upload in store.datasets.get(datasets):
        whose = Counter(each for each in owners[upload.dataset.id] if each != leaving)
        names = {seat.id: seat.pseudonym for seat in store.classes.seats(list(whose))}
        shares = [f"{names.get(owner, _('Teacher'))}: {count}" for owner, count in whose.items()]
        if shares:
            named = ", ".join(sorted(shares)[:MOST_NAMED]) + ", …" * (len(shares) > MOST_NAMED)
            lines.append(
                _(
                    "The dataset {name!r} goes, with {runs:,} run(s) trained on it ({whose}).",
                    name=upload.dataset.title,
                    runs=whose.total(),
                    whose=named,
                )
            )
    if assignments:
        lines.append(
            _(
                "The assignment(s) {names} will lack their dataset, until you correct them.",
                names=quoted(assignments),
            )
        )
    if lines:
        kept = _("Drawings that remain make a new dataset. Answers and marks stay.")
        raise Conflict(" ".join([*lines, kept]), field="with_runs")
