"""Errors that a user can do something about. The API sends them and the client raises them."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeVar

from fnnlab_shared.i18n import _

Item = TypeVar("Item")


class LabError(Exception):
    """`detail` names the cause; `field` and `choices` say where it is and what would be valid."""

    status: ClassVar[int] = 500

    def __init__(
        self,
        detail: str,
        *,
        field: str | None = None,
        choices: Sequence[str] | None = None,
        retry_after: int | None = None,
    ) -> None:
        self.detail = detail
        self.field = field
        self.choices = None if choices is None else list(choices)
        self.retry_after = retry_after
        message = f"{field}: {detail}" if field else detail
        if choices:
            listed = ", ".join(choices[:80]) + ", …" * (len(choices) > 80)
            message += " " + _("Choose from: {choices}.", choices=listed)
        super().__init__(message)


class BadRequest(LabError):
    status = 400


class Unauthorized(LabError):
    status = 401


class Forbidden(LabError):
    status = 403


class NotFound(LabError):
    status = 404


class Conflict(LabError):
    status = 409


class Invalid(LabError):
    status = 422


class TooLarge(Invalid):
    status = 413


class TooMany(LabError):
    status = 429


class Unavailable(LabError):
    status = 503


class StorageFull(LabError):
    status = 507


class SetupError(LabError):
    """The machine or its settings keep a server from starting."""


def just_deleted() -> NotFound:
    return NotFound(_("This has just been deleted."))


def existing(found: Iterable[Item]) -> Item:
    """The first of what was looked up by an id that was good a moment ago."""
    for item in found:
        return item
    raise just_deleted()
