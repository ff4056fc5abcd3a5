"""LTI platforms, logins under way, and the service's own secrets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import BaseModel

from fnnlab_service.store import tokens
from fnnlab_shared.errors import Conflict, just_deleted
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.lms import InvitationRequest, Platform, PlatformRequest
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.store.connection import Connection, Script, key, new_id

LOGIN_SECONDS = 600
Stored = TypeVar("Stored", bound=BaseModel)


class Login(BaseModel):
    platform_id: str
    nonce: str
    binding: str  # the browser that began the login holds it too
    query: str  # to begin again in a new window, if a frame loses the binding


class Course(BaseModel):
    roster_url: str | None
    profile_url: str | None


def edition_of(source: str) -> str:
    return tokens.hashed(source)[:16]


class Platforms:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._redis = connection, connection.text
        self._script = Script(connection.text, __package__, "platforms")

    def add(self, request: PlatformRequest) -> Platform:
        platform = Platform(id=new_id(), created=datetime.now(UTC), **request.model_dump())
        self._save(platform, is_new=True)
        return platform

    def change(self, platform: Platform) -> None:
        self._save(platform, is_new=False)

    def _save(self, platform: Platform, *, is_new: bool) -> None:
        name, origins = f"{platform.issuer} {platform.client_id}", " ".join(platform.all_origins)
        settings = platform.model_dump_json()
        match self._script("save_platform", platform.id, name, settings, origins, int(is_new)):
            case "taken":
                raise Conflict(_("This issuer and client ID are registered already."))
            case "deleted":
                raise just_deleted()

    def delete(self, platform_id: str) -> None:
        self._script("remove_platform", platform_id)

    def get(self, ids: Sequence[str]) -> list[Platform]:
        records = self._connection.records("platform", ids)
        return [Platform.model_validate_json(record["settings"]) for record in records if record]

    def page(self, limit: int, cursor: int | None) -> Page[Platform]:
        ids, total, following = self._connection.page(key("platforms"), limit, cursor)
        return Page(items=self.get(ids), total=total, next=following)

    def named(self, issuer: str, client_id: str | None) -> list[Platform]:
        names = self._redis.hgetall(key("platform-names"))
        return self.get(
            [
                platform_id
                for name, platform_id in names.items()
                if name.split(" ", 1)[0] == issuer and client_id in (None, name.split(" ", 1)[1])
            ]
        )

    def origins(self) -> set[str]:
        """Those of every platform and integration key."""
        return {origin for each in self._redis.hvals(key("origins")) for origin in each.split()}

    def invite(self, request: InvitationRequest, seconds: int) -> str:
        return self._deposit("invitation", request, seconds)

    @contextmanager
    def invitation(self, secret: str) -> Iterator[InvitationRequest | None]:
        """It is used up unless the block fails."""
        seconds = self._redis.ttl(key("invitation", tokens.digest(secret)))
        invitation = self._withdraw("invitation", secret, InvitationRequest)
        try:
            yield invitation
        except Exception:
            if invitation:
                self._deposit("invitation", invitation, max(seconds, 1), secret)
            raise

    def begin_login(self, login: Login) -> str:
        """Returns its `state`."""
        return self._deposit("login", login, LOGIN_SECONDS)

    def take_login(self, state: str) -> Login | None:
        return self._withdraw("login", state, Login)

    def _deposit(self, kind: str, value: BaseModel, seconds: int, secret: str = "") -> str:
        secret = secret or new_id(32)
        self._redis.set(key(kind, tokens.digest(secret)), value.model_dump_json(), ex=seconds)
        return secret

    def _withdraw(self, kind: str, secret: str, model: type[Stored]) -> Stored | None:
        stored = self._redis.getdel(key(kind, tokens.digest(secret)))
        return model.model_validate_json(stored) if stored else None

    def note_course(self, class_id: str, platform_id: str, course: Course) -> None:
        """And have its roster fetched."""
        fetch = int(bool(course.roster_url))
        self._script("note_course", class_id, platform_id, course.model_dump_json(), fetch)

    def course(self, class_id: str) -> Course | None:
        stored = self._redis.hget(key("class", class_id), "course")
        return Course.model_validate_json(stored) if stored else None

    def note_instructor(self, class_id: str, user_id: str) -> None:
        self._script("note_instructor", class_id, tokens.hashed(f"{class_id} {user_id}"))

    def without_instructors(self, class_id: str, user_ids: Sequence[str]) -> list[str]:
        staff = self._redis.smembers(key("staff", class_id))
        return [each for each in user_ids if tokens.hashed(f"{class_id} {each}") not in staff]

    def keep_lesson(self, platform_id: str, source: str) -> str:
        """A teacher's own lesson, for links to it, which a course copy takes elsewhere."""
        edition = edition_of(source)
        self._redis.hset(key("linked-lessons", platform_id), edition, source)
        return edition

    def kept_lesson(self, platform_id: str, edition: str) -> str | None:
        source: str | None = self._redis.hget(key("linked-lessons", platform_id), edition)
        return source

    def secrets(self, names: Sequence[str], make: Callable[[], str]) -> dict[str, str]:
        """All that there are. Those of `names` are made if they are missing."""
        while missing := set(names) - (found := self._redis.hgetall(key("secrets"))).keys():
            for name in missing:
                self._redis.hsetnx(key("secrets"), name, make())
        return dict(found)

    def rotate_keys(self, fresh: str) -> None:
        self._script("rotate_keys", fresh)
