"""Classes, seats and keys: `client.classes`, `client.seats` and `client.keys`."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from fnnlab.transport import Transport, at
from fnnlab_shared.specs.lms import Link
from fnnlab_shared.specs.people import Classroom, Key, KeyRole, NewSeats, Seat
from fnnlab_shared.tabular import Listing, Rows, Tabular


class Group(Tabular):
    """The calls for one kind of thing, such as `client.classes`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def _rows(self) -> Any:
        if not isinstance(self, Iterable):
            raise TypeError(f"{type(self).__name__} belong to a class: ask for those of one.")
        return iter(self)

    def _repr_html_(self) -> Any:
        return self._rows()._repr_html_() if isinstance(self, Iterable) else None

    def _link(self, path: str, **body: Any) -> Link:
        path += "/sign-in-link"
        return self._transport.fetch(Link, "POST", path, body=body, repeatable=True)


class Classes(Group):
    def __iter__(self) -> Listing[Classroom]:
        return self._transport.pages(Classroom, "/classes")

    def create(
        self,
        name: str,
        seats: int | Sequence[str],
        expires: datetime | None = None,
        *,
        external_id: str | None = None,
        join_limit: int | None = None,
    ) -> Classroom:
        """Only this reply holds the seats' tokens.

        With an LMS's own ids for the class and the seats, what is there already is found.
        """
        body = {"name": name, "seats": seats, "expires": expires, "external_id": external_id}
        body |= {"join_limit": join_limit}
        return self._transport.fetch(
            Classroom, "POST", "/classes", body=body, repeatable=bool(external_id)
        )

    def get(self, class_id: str) -> Classroom:
        return self._transport.fetch(Classroom, "GET", at("classes", class_id))

    def change(self, class_id: str, **changes: Any) -> Classroom:
        """Set `name`, `paused`, `join_limit` or `expires`."""
        return self._transport.fetch(Classroom, "PATCH", at("classes", class_id), body=changes)

    def find(self, external_id: str) -> Classroom | None:
        return next(self._transport.pages(Classroom, "/classes", external_id=external_id), None)

    def sign_in_link(
        self, class_id: str, assignment_id: str | None = None, language: str | None = None
    ) -> Link:
        """For a teacher of this one class. It works once, within five minutes."""
        return self._link(at("classes", class_id), assignment_id=assignment_id, language=language)

    def grades_csv(self, class_id: str, dialect: str = "standard") -> str:
        """Of all its assignments. The dialect "german" is for German Excel."""
        path = at("classes", class_id) + "/grades.csv"
        return self._transport.send("GET", path, dialect=dialect).text

    def new_year(self, class_id: str, assignments: Sequence[str] | None = None) -> Classroom:
        """Archive these, or those from before the LMS's course was reset."""
        path, body = at("classes", class_id) + "/new-year", {"assignments": assignments}
        return self._transport.fetch(Classroom, "POST", path, body=body, repeatable=True)

    def replace_code(self, class_id: str) -> Classroom:
        path = at("classes", class_id) + "/join-code"
        return self._transport.fetch(Classroom, "POST", path, repeatable=True)

    def delete_runs(self, class_id: str) -> None:
        """Its seats' runs, studies and projections. Uploads, answers, marks and grades stay."""
        self._transport.send("DELETE", at("classes", class_id) + "/runs")

    def delete(self, class_id: str) -> None:
        self._transport.send("DELETE", at("classes", class_id))


class Seats(Group):
    def add(self, class_id: str, seats: int | Sequence[str]) -> Rows[Seat]:
        """So many, or those of some external ids, which are found or made."""
        path, by_id = at("classes", class_id) + "/seats", not isinstance(seats, int)
        made = self._transport.fetch(
            NewSeats, "POST", path, body={"seats": seats}, repeatable=by_id
        )
        return Rows(made.seats)

    def get(self, seat_id: str) -> Seat:
        return self._transport.fetch(Seat, "GET", at("seats", seat_id))

    def find(self, class_id: str, external_id: str) -> Seat | None:
        path = at("classes", class_id) + "/seats"
        return next(self._transport.pages(Seat, path, external_id=external_id), None)

    def replace_slip(self, seat_id: str) -> Seat:
        return self._transport.fetch(Seat, "POST", at("seats", seat_id) + "/token", repeatable=True)

    def sign_in_link(
        self,
        seat_id: str,
        assignment_id: str | None = None,
        language: str | None = None,
        *,
        only: bool = False,
    ) -> Link:
        """For a browser or an iframe. It works once, within five minutes.

        With `only`, the visit reaches no assignment but that one.
        """
        path = at("seats", seat_id)
        return self._link(path, assignment_id=assignment_id, language=language, only=only)

    def export(self, seat_id: str) -> bytes:
        """A zip archive of everything stored about the seat."""
        return self._transport.send("GET", at("seats", seat_id) + "/export").content

    def delete(self, seat_id: str, *, with_runs: bool = False) -> None:
        """Raises `Conflict` if others have trained on its drawings, unless their runs go too."""
        self._transport.send("DELETE", at("seats", seat_id), with_runs=with_runs or None)


class Keys(Group):
    def __iter__(self) -> Listing[Key]:
        return self._transport.pages(Key, "/keys")

    def create(self, name: str, role: KeyRole = "teacher", origins: Sequence[str] = ()) -> Key:
        """Only this reply holds the key's token."""
        body = {"name": name, "role": role, "origins": origins}
        return self._transport.fetch(Key, "POST", "/keys", body=body)

    def change(self, key_id: str, *, origins: Sequence[str]) -> Key:
        return self._transport.fetch(Key, "PATCH", at("keys", key_id), body={"origins": origins})

    def replace_token(self, key_id: str) -> Key:
        return self._transport.fetch(Key, "POST", at("keys", key_id) + "/token", repeatable=True)

    def revoke(self, key_id: str) -> None:
        self._transport.send("DELETE", at("keys", key_id))
