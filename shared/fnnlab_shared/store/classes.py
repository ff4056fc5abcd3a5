"""Classes and their pseudonymous seats."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

import orjson

from fnnlab_shared.errors import Conflict, Invalid, TooMany, Unauthorized, just_deleted
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.people import ClassChanges, Classroom, Seat
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store import tokens
from fnnlab_shared.store.connection import Connection, Script, key, new_id
from fnnlab_shared.store.jobs import Jobs
from fnnlab_shared.store.runs import Runs

# Spelled the same in English and German, and none is an insult in either.
ANIMALS = (
    "Bison", "Dingo", "Emu", "Flamingo", "Gecko", "Ibis", "Impala", "Jaguar", "Kiwi", "Koala",
    "Lemur", "Leopard", "Mustang", "Okapi", "Orca", "Otter", "Panda", "Puma", "Tiger", "Zebra",
)  # fmt: skip


class Classes:
    def __init__(self, connection: Connection, runs: Runs, jobs: Jobs) -> None:
        self._connection, self._runs, self._jobs = connection, runs, jobs
        self._script = Script(connection.text, "people")

    def create(
        self, maker: str, name: str, external_id: str | None, *, by_platform: bool = False
    ) -> tuple[str, bool]:
        """The class's id, and whether it is new. One with this external id is found instead."""
        class_id, created = new_id(), datetime.now(UTC).isoformat()
        teacher = (new_id() if by_platform else maker), tokens.digest(tokens.new_key_token())
        facts = name, maker, created, external_id or "", *teacher
        while not (found := self._script("add_class", class_id, tokens.new_join_code(), *facts)):
            pass  # another class has a code that starts the same
        return found, found == class_id

    def replace_code(self, class_id: str) -> None:
        while not self._script("set_code", class_id, tokens.new_join_code()):
            pass

    def change(self, class_id: str, changes: ClassChanges) -> None:
        fields = changes.model_dump(exclude_unset=True)
        if changes.expires:
            fields["expires"] = changes.expires.timestamp()
        self._script("change_class", class_id, orjson.dumps(fields))
        if fields.get("paused") is False:
            self._jobs.call_workers()

    def delete(self, class_id: str) -> None:
        self._script("remove_class", class_id)
        self._runs.purge_removed_seats()

    def delete_expired(self) -> None:
        """This also finishes any deletion that a crash cut short."""
        self._script("remove_expired")
        self._runs.purge_removed_seats()

    def teacher_of(self, class_id: str) -> str | None:
        teacher: str | None = self._connection.text.hget(key("class", class_id), "teacher")
        return teacher

    def get(self, ids: Sequence[str]) -> list[Classroom]:
        """Without their seats."""
        pipeline = self._connection.text.pipeline()
        for each in ids:
            pipeline.hgetall(key("class", each)).sismember(key("paused"), each)
            pipeline.zscore(key("expiries"), each).zcard(key("seats", each))
        replies = iter(pipeline.execute())
        return [
            Classroom.model_validate(
                record
                | {"join_code": tokens.grouped(record["join_code"]), "paused": bool(paused)}
                | {"expires": expires and datetime.fromtimestamp(expires, UTC), "seat_count": seats}
            )
            for record, paused, expires, seats in zip(*[replies] * 4, strict=True)
            if record
        ]

    def page(self, teacher: str, limit: int, cursor: int | None) -> Page[Classroom]:
        ids, total, following = self._connection.page(key("classes", teacher), limit, cursor)
        return Page(items=self.get(ids), total=total, next=following)

    def add_seats(self, class_id: str, wanted: int | Sequence[str], most: int) -> list[Seat]:
        """So many new seats with the only copy of their tokens, or the seats of some external ids.

        Those are found or made, and have no token that anybody knows: they sign in by link.
        """
        externals = [""] * min(wanted, most + 1) if isinstance(wanted, int) else [*{*wanted}]
        if not isinstance(wanted, int):
            secrets.SystemRandom().shuffle(externals)  # or the numbers would follow the class list
        slips = {new_id(): tokens.new_slip_token() for _ in externals}
        seats = [
            {"id": seat, "animal": secrets.choice(ANIMALS), "digest": tokens.digest(slip)}
            | {"external": external}
            for (seat, slip), external in zip(slips.items(), externals, strict=True)
        ]
        outcome = self._script("add_seats", class_id, most, orjson.dumps(seats))
        if outcome == "gone":
            raise just_deleted()
        if outcome == "too many":
            raise Invalid(_("A class can have at most {most:,} seats.", most=most), field="seats")
        found = self.seats(outcome)
        if isinstance(wanted, int):
            return [seat.model_copy(update={"token": slips[seat.id]}) for seat in found]
        by_external_id = {seat.external_id: seat for seat in found}
        return [by_external_id[each] for each in wanted if each in by_external_id]

    def seat_with(self, class_id: str, external_id: str) -> str | None:
        found: str | None = self._connection.text.hget(
            key("external", class_id), f"seat {external_id}"
        )
        return found

    def delete_unused_seats(self, class_id: str, ids: Sequence[str]) -> None:
        """Those of them that nobody has joined or marked."""
        self._script.for_each("remove_unused_seats", ids, class_id)
        self._runs.purge_removed_seats()

    def seats_of(self, class_id: str) -> list[Seat]:
        return self.seats(self._connection.all_of("seats", class_id))

    def seats(self, ids: Sequence[str]) -> list[Seat]:
        pipeline = self._connection.text.pipeline(transaction=False)
        for each in ids:
            pipeline.hgetall(key("seat", each)).hget(key("usage"), each)
            pipeline.zcard(key("runs", each)).hlen(key("unfinished", each))
            pipeline.zrange(key("runs", each), -1, -1)
        replies = iter(pipeline.execute())
        rows = [row for row in zip(*[replies] * 5, strict=True) if row[0]]
        runs = self._runs.with_places(self._runs.get([run for row in rows for run in row[-1]]))
        latest = {run.owner: run for run in runs}
        return [
            Seat(
                id=record["id"],
                class_id=record["class_id"],
                pseudonym=record["name"],
                external_id=record.get("external_id"),
                joined="joined" in record,
                runs=count,
                unfinished=unfinished,
                stored_bytes=int(stored or 0),
                latest_run=latest.get(record["id"]),
            )
            for record, stored, count, unfinished, _ in rows
        ]

    def replace_slip(self, seat: Seat) -> Seat:
        token = tokens.new_slip_token()
        if not self._script("replace_token", key("seat", seat.id), tokens.digest(token)):
            raise just_deleted()
        return seat.model_copy(update={"token": token})

    def delete_seat(self, seat_id: str) -> None:
        self._script("remove_seat", seat_id)
        self._runs.purge_removed_seats()

    def join(self, code: str) -> Seat:
        """Take a seat that nobody has used yet. Its slip, if one was printed, stops working."""
        token = tokens.new_slip_token()
        outcome, seat_id = self._script("join", tokens.as_printed(code), tokens.digest(token))
        if outcome == "wrong":
            raise Unauthorized(_("This join code is not right. Check it letter by letter."))
        if outcome == "slow down":
            detail = _(
                "Too many wrong join codes were tried. Check yours, and try again in a minute."
            )
            raise TooMany(detail, retry_after=60)
        if outcome == "full":
            raise Conflict(_("Every seat of this class is taken. Ask your teacher to add one."))
        return self.seats([seat_id])[0].model_copy(update={"token": token})
