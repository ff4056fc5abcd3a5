"""Classes and their pseudonymous seats."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

import orjson

from fnnlab_service.store import tokens
from fnnlab_service.store.runs import Runs
from fnnlab_shared.errors import Conflict, Invalid, TooMany, Unauthorized, existing, just_deleted
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.people import ClassChanges, Classroom, Seat
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store.connection import Connection, Script, key, new_id
from fnnlab_shared.store.jobs import Jobs

# Spelled the same in English and German, and none is an insult in either.
ANIMALS = (
    "Bison", "Dingo", "Emu", "Flamingo", "Gecko", "Ibis", "Impala", "Jaguar", "Kiwi", "Koala",
    "Lemur", "Leopard", "Mustang", "Okapi", "Orca", "Otter", "Panda", "Puma", "Tiger", "Zebra",
)  # fmt: skip


class Classes:
    def __init__(self, connection: Connection, runs: Runs, jobs: Jobs) -> None:
        self._connection, self._runs, self._jobs = connection, runs, jobs
        self._script = Script(connection.text, __package__, "erasing_drawings", "people")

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

    def teachers_of(self, class_id: str) -> list[str | None]:
        """Whose it is, and the identity that an LMS's teachers visit it with."""
        return list(self._connection.text.hmget(key("class", class_id), "teacher", "instructor"))

    def instructor_of(self, class_id: str) -> str:
        digest = tokens.digest(tokens.new_key_token())
        return existing(
            filter(None, [str(self._script("add_instructor", class_id, new_id(), digest) or "")])
        )

    def find(self, maker: str, external_id: str) -> str | None:
        return self._connection.by_external_id(maker, external_id)

    def get(self, ids: Sequence[str]) -> list[Classroom]:
        """Without their seats."""
        pipeline = self._connection.text.pipeline()
        for each in ids:
            pipeline.hgetall(key("class", each)).sismember(key("paused"), each)
            pipeline.zscore(key("expiries"), each).zcount(key("seats", each), 1, "+inf")
        replies = iter(pipeline.execute())
        return [
            Classroom.model_validate(
                record
                | {"join_code": tokens.grouped(record["join_code"]), "paused": bool(paused)}
                | {"expires": expires and datetime.fromtimestamp(expires, UTC), "seat_count": seats}
                | {"by_lti": record["teacher"] == record.get("instructor")}
            )
            for record, paused, expires, seats in zip(*[replies] * 4, strict=True)
            if record
        ]

    def with_usage(self, classroom: Classroom) -> Classroom:
        if seats := self._connection.all_of("seats", classroom.id):
            pipeline = self._connection.text.pipeline().zcard(key("runs", classroom.id))
            classroom.runs, sizes = pipeline.hmget(key("usage"), seats).execute()
            classroom.stored_bytes = sum(map(int, filter(None, sizes)))
        return classroom

    def delete_runs(self, class_id: str) -> None:
        self._runs.delete_all_of(self._connection.all_of("seats", class_id))

    def page(self, teacher: str, limit: int, cursor: int | None) -> Page[Classroom]:
        ids, total, following = self._connection.page(key("classes", teacher), limit, cursor)
        return Page(items=list(map(self.with_usage, self.get(ids))), total=total, next=following)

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
        return self._connection.by_external_id(class_id, f"seat {external_id}")

    def add_preview(self, class_id: str, user_id: str) -> Seat:
        """A seat for a teacher to try the class with. No list shows it, and it sends no scores."""
        seat, teacher = new_id(), tokens.hashed(f"{class_id} {user_id}")
        digest = tokens.digest(tokens.new_slip_token())
        self._script("add_preview", class_id, teacher, seat, _("Preview"), digest)
        return existing(self.seats([seat]))

    def delete_seat_if_unused(self, class_id: str, seat_id: str) -> None:
        self._script("drop_unused_seat", class_id, seat_id)

    def note_leavers(self, class_id: str, ids: Sequence[str]) -> None:
        """Seats that were never used go. The others keep their work."""
        self._script("note_leavers", class_id, orjson.dumps(ids))

    def seat_ids(self, class_id: str) -> list[str]:
        return list(self._connection.text.zrangebyscore(key("seats", class_id), 1, "+inf"))

    def seats_of(self, class_id: str) -> list[Seat]:
        return self.seats(self.seat_ids(class_id))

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
        classes = {key("left", row[0]["class_id"]) for row in rows}
        left = self._connection.text.sunion(*classes) if classes else ()
        return [
            Seat(
                id=record["id"],
                class_id=record["class_id"],
                pseudonym=record["name"],
                external_id=record.get("external_id"),
                joined="joined" in record,
                left=record["id"] in left,
                year=int(record.get("year", 0)),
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

    def join(self, code: str, most: int, idempotency_key: str) -> Seat:
        """Add a seat. For an hour, the same code and key give the same seat and token again."""
        code, outcome = tokens.as_printed(code), "again"
        receipt = idempotency_key and tokens.hashed(f"{code} {idempotency_key}")
        while outcome == "again":
            salt = self._connection.text.get(key("ticket", "join", receipt)) or new_id(32)
            token = tokens.slip_token(salt + idempotency_key)
            seat = new_id(), secrets.choice(ANIMALS), tokens.digest(token)
            outcome, seat_id = self._script("join", code, *seat, most, receipt, salt)
        if outcome == "wrong":
            raise Unauthorized(_("This join code is not right. Check it letter by letter."))
        if outcome == "slow down":
            detail = _(
                "Too many wrong join codes were tried. Check yours, and try again in a minute."
            )
            raise TooMany(detail, retry_after=60)
        if outcome == "full":
            raise Conflict(
                _("Every seat that this code gives is taken. Ask your teacher to allow more.")
            )
        return self.seats([seat_id])[0].model_copy(update={"token": token})
