"""Accepting work: a run, a study's runs or a replay is written whole or not at all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import orjson

from fnnlab_service.store.capacity import Capacity, Fill
from fnnlab_service.store.tokens import hashed
from fnnlab_shared.errors import Invalid, NotFound, StorageFull, TooMany, just_deleted
from fnnlab_shared.i18n import _, later
from fnnlab_shared.planning.resolve import Plan, Work
from fnnlab_shared.results.progress import ENGINE_VERSION
from fnnlab_shared.specs.bandits import BanditSpec
from fnnlab_shared.specs.limits import MEGABYTE, Limits
from fnnlab_shared.specs.projections import ProjectionSpec
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.study import Design
from fnnlab_shared.store.connection import Connection, Script, Unreachable, new_id
from fnnlab_shared.store.jobs import Jobs

QUICK_SECONDS = 1.0  # a run estimated to take longer goes into its owner's long lane
TURN_SECONDS = 0.1
LONGEST_TURN_SECONDS = 0.35
CHECKPOINT_BYTES_PER_TURN_SECOND = 20e6  # a large checkpoint is worth writing less often
RECORD_BYTES = 2000
KINDS = {RunSpec: "runs", ProjectionSpec: "projections", BanditSpec: "bandits"}


@dataclass(frozen=True)
class Owner:
    id: str
    class_id: str | None  # set for a seat


@dataclass(frozen=True)
class IdempotencyKey:
    """An Idempotency-Key, and the request that it came with."""

    key: str
    request: str


@dataclass(frozen=True)
class Order:
    """A run or a study."""

    owner: Owner
    plans: Mapping[str, Work]  # by the ids of the runs
    receipt: IdempotencyKey | None
    fields: dict[str, Any]


class Submissions:
    def __init__(
        self, connection: Connection, jobs: Jobs, limits: Limits, capacity: Capacity
    ) -> None:
        self._capacity = capacity
        self._connection, self._jobs, self._limits = connection, jobs, limits
        self._script = Script(connection.text, __package__, "runs")

    def runs(
        self, plans: Sequence[tuple[Owner, Work]], receipt: IdempotencyKey | None
    ) -> list[str]:
        """Runs that stand alone, each for its own owner."""
        orders, counts = [], Counter[str]()
        for owner, plan in plans:
            run_id, number = new_id(), counts[owner.id]
            own = receipt and IdempotencyKey(f"{number} {receipt.key}", receipt.request)
            orders.append(Order(owner, {run_id: plan}, own, {"id": run_id}))
            counts[owner.id] += 1
        return self._submit(orders)

    def study(
        self, owner: Owner, plans: Sequence[Plan], design: Design, receipt: IdempotencyKey | None
    ) -> str:
        runs = {new_id(): plan for plan in plans}
        study = {"runs": orjson.dumps(list(runs)).decode(), "design": design.model_dump_json()}
        study |= {"choosing": "1"} if design.chooses else {}
        own = receipt and IdempotencyKey(f"0 {receipt.key}", receipt.request)
        return self._submit([Order(owner, runs, own, {"id": new_id(), "study": study})])[0]

    def final(self, study_id: str, owner: Owner, plan: Plan, setting: int) -> None:
        """Ends a study's choosing, with a last run. The study ends with that."""
        try:
            self._submit(
                [Order(owner, {new_id(): plan}, None, {"id": study_id, "final": str(setting)})]
            )
        except (StorageFull, NotFound):
            self.no_final(study_id, later("The final run would pass a limit."))

    def no_final(self, study_id: str, cause: str) -> None:
        self._script("stop_choosing", study_id, cause)

    def hidden(self, owner: Owner, parent: str, name: str, plan: Work) -> str:
        """A run that no list shows: a run's replay, a game's rematch, or part of a rehearsal.

        It is scheduled and charged like any other, found again by `name`, and goes with its parent.
        """
        run_id = new_id()
        fields = {"id": run_id, "parent": parent, "name": name}
        return self._submit([Order(owner, {run_id: plan}, None, fields)])[0]

    def _submit(self, orders: Sequence[Order]) -> list[str]:
        # An upload's table is in the store already, and so is that of a run being replayed.
        tables = {
            plan.table.digest: b""
            if plan.data.uploaded or plan.replay_to is not None
            else plan.table.packed
            for order in orders
            for plan in order.plans.values()
        }
        numbers = {digest: number for number, digest in enumerate(tables, 1)}
        entries = []
        for order in orders:
            runs = [_describe(run_id, plan, numbers) for run_id, plan in order.plans.items()]
            fields = order.fields | {"runs": runs}
            if receipt := order.receipt:
                fields |= {"receipt": _digest(receipt.key), "fingerprint": _digest(receipt.request)}
            entries.append((order.owner, sum(run["bytes"] for run in runs), fields))
        return self.place("submit", entries, *tables.values())

    def place(
        self,
        command: str,
        entries: Sequence[tuple[Owner, int, dict[str, Any]]],
        *blobs: str | bytes,
        by: Script | None = None,
    ) -> list[str]:
        """Store some things, each of so many bytes, if their owners and the store have room."""
        fill = self._capacity.measure()
        orders, created = [], datetime.now(UTC).isoformat()
        needed, counts = Counter[str](), Counter[str]()
        for owner, size, fields in entries:
            # All are checked before any is stored, so each leaves room for those before it.
            allowances = {
                "bytes": size,
                "room": min(fill.store_room, fill.disk_room) - needed.total(),
                "most_bytes": self._limits.max_seat_mb * MEGABYTE - needed[owner.id],
                "most_unfinished": self._limits.max_seat_unfinished - counts[owner.id],
            }
            whose = {"owner": owner.id} | ({"class": owner.class_id} if owner.class_id else {})
            orders.append(fields | allowances | whose | {"created": created})
            needed[owner.id] += size
            counts[owner.id] += 1
        outcome, accepted, offered = (by or self._script)(command, orjson.dumps(orders), *blobs)
        if outcome != "accepted":
            size = max(needed.values()) if outcome == "seat full" else needed.total()
            raise self._refusal(outcome, size / MEGABYTE, fill)
        with suppress(*Unreachable):  # the work is safe, and the workers' next pulse finds it
            self._jobs.call_workers(offered)
        return list(accepted)

    def _refusal(self, outcome: str, needed: float, fill: Fill) -> Exception:
        match outcome:
            case "gone":
                return just_deleted()
            case "key reused":
                detail = _("This key was already used for a different request.")
                return Invalid(detail, field="Idempotency-Key")
            case "unfinished":
                detail = _(
                    "This seat has {count} unfinished runs or studies, which is the limit. Wait "
                    "for some to end, or cancel some.",
                    count=self._limits.max_seat_unfinished,
                )
                return TooMany(detail, retry_after=5)
            case "seat full":
                detail = _(
                    "This needs about {needed:,.1f} MB, and the seat would pass its share of "
                    "{share:g} MB. Delete some runs, or ask for fewer frames.",
                    needed=needed,
                    share=self._limits.max_seat_mb,
                )
            case _ if fill.disk_room < fill.store_room:
                detail = _(
                    "This needs about {needed:,.1f} MB, and the server's disk is nearly full. "
                    "Results can still be read, and answers saved. Delete old runs, or ask whoever "
                    "runs the server to make room.",
                    needed=needed,
                )
            case _:
                detail = _(
                    "This needs about {needed:,.1f} MB, and the server's store of {store:,.0f} MB "
                    "is nearly full. Results can still be read. Delete old runs or classes.",
                    needed=needed,
                    store=min(fill.most_memory, fill.most_in_all) / MEGABYTE,
                )
        return StorageFull(detail)


def _describe(run_id: str, plan: Work, table_numbers: dict[str, int]) -> dict[str, Any]:
    longer = plan.checkpoint_bytes / CHECKPOINT_BYTES_PER_TURN_SECOND
    turn = min(TURN_SECONDS + longer, LONGEST_TURN_SECONDS)
    spec, settings = plan.spec.model_dump_json(), vars(plan.spec)
    records = RECORD_BYTES + 2 * len(spec)
    computation = {
        "kind": KINDS[type(plan.spec)],
        "spec": spec,
        "table": plan.table.digest,
        "lane": "quick" if plan.seconds <= QUICK_SECONDS else "long",
        "turn_seconds": turn,
        "engine": ENGINE_VERSION,
        "charge": min(turn, plan.seconds + 0.005),
        "bytes": records + (len(plan.table.packed) if settings.get("generator") else 0),
    }
    if plan.replay_to is not None:
        computation["replay_to"] = plan.replay_to
    # The run keeps its own spec and data, which name its owner's upload and nobody else's.
    return {
        "id": run_id,
        "computation": plan.key,
        "data": plan.data.model_dump_json(),
        "bytes": plan.stored_bytes + records,
        "table_number": table_numbers[plan.table.digest],
        "plan": computation,
    } | ({"upload": settings["dataset"]} if plan.data.uploaded else {})


def _digest(text: str) -> str:
    return hashed(text)[:32]
