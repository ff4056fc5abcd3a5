"""Who holds a token: the admin, a named key or a seat."""

from collections.abc import Sequence
from datetime import UTC, datetime

from fnnlab_service.store import tokens
from fnnlab_shared.errors import Unauthorized
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.people import Caller, Key, KeyRequest, Role, Session
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store.connection import Connection, Script, key, new_id

DAY = 24 * 3600
# Seconds for which a ticket works, and the session that it begins. A visit comes from an LMS, which
# can send the visitor again at any time.
OWN_BROWSER = (DAY, 30 * DAY)
VISIT = (300, DAY // 2)
HOLDERS = {"teacher": "key", "integration": "key", "instructor": "instructor", "seat": "seat"}


class Keys:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._script = Script(connection.text, __package__, "erasing_drawings", "people")

    def identify(self, token: str) -> Caller | None:
        holder = self._script("identify", tokens.digest(token))
        return Caller.model_validate_json(holder) if holder else None

    def issue_ticket(
        self,
        role: Role,
        holder_id: str,
        seconds: tuple[int, int],
        binding: str = "",
        only: str = "",
    ) -> str:
        """The ticket works only with `binding` appended. `only` is the one assignment it opens."""
        ticket = tokens.new_key_token()
        holder = key("admin") if role == "admin" else key(HOLDERS[role], holder_id)
        self._script("issue_ticket", holder, tokens.digest(ticket + binding), *seconds, only)
        return ticket

    def redeem_ticket(self, ticket: str) -> Session:
        token = tokens.new_key_token()
        seconds = self._script("redeem_ticket", tokens.digest(ticket), tokens.digest(token))
        if not seconds:
            raise Unauthorized(_("This link has been used or is too old. Get a new one."))
        return Session(token=token, seconds=seconds)

    def end_session(self, token: str) -> None:
        self._connection.text.delete(key("session", tokens.digest(token)))

    def has_admin(self) -> bool:
        return bool(self._connection.text.exists(key("admin")))

    def set_admin_token(self, token: str) -> None:
        self._script("set_admin_token", tokens.digest(token))

    def issue(self, request: KeyRequest) -> Key:
        key_id, token, created = new_id(), tokens.new_key_token(), datetime.now(UTC).isoformat()
        fields = (
            request.name,
            request.role,
            created,
            tokens.digest(token),
            " ".join(request.origins),
        )
        self._script("add_key", key_id, *fields)
        return self.get([key_id])[0].model_copy(update={"token": token})

    def reissue(self, old: Key) -> Key:
        token = tokens.new_key_token()
        self._script("replace_token", key("key", old.id), tokens.digest(token))
        return old.model_copy(update={"token": token, "revoked": False})

    def revoke(self, key_id: str) -> None:
        self._script("revoke_key", key_id)

    def set_origins(self, key_id: str, origins: Sequence[str]) -> None:
        self._connection.text.hset(key("origins"), key_id, " ".join(origins))

    def get(self, ids: Sequence[str]) -> list[Key]:
        origins = self._connection.text.hgetall(key("origins"))
        return [
            Key.model_validate(
                record
                | {"revoked": "token" not in record, "token": None}
                | {"origins": origins.get(record["id"], "").split()}
            )
            for record in self._connection.records("key", ids)
            if record
        ]

    def page(self, limit: int, cursor: int | None) -> Page[Key]:
        ids, total, following = self._connection.page(key("keys"), limit, cursor)
        return Page(items=self.get(ids), total=total, next=following)
