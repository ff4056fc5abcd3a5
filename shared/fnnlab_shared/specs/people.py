"""Keys, classes and seats: what the API takes and what it answers."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, computed_field

from fnnlab_shared.specs.base import Moment, Reply, Request
from fnnlab_shared.specs.lms import ExternalId, Label, Origins, SeatRun
from fnnlab_shared.specs.replies import RunState
from fnnlab_shared.specs.run import RunRequest

KeyRole = Literal["teacher", "integration"]
Role = Literal["admin", "teacher", "integration", "instructor", "seat"]

Seats = Annotated[
    Annotated[int, Field(ge=0)] | list[ExternalId],
    Field(description="How many; or an LMS's own ids for them, which are found or made."),
]


def _plausible(moment: datetime) -> datetime:
    if moment.timestamp() <= datetime.now().timestamp():
        raise ValueError("This time has passed, and the class would be deleted at once")
    return moment


Expiry = Annotated[
    Moment,
    AfterValidator(_plausible),
    Field(description="When the class and all its work are deleted."),
]


JoinLimit = Annotated[
    int,
    Field(
        ge=0,
        le=100_000,
        description="How many seats the join code may add. At first, one for each slip.",
    ),
]
EXPIRY_WARNING = timedelta(days=30)


class KeyRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "Computing, room 12"}]})

    name: Label
    role: KeyRole = "teacher"
    origins: Origins = []


class KeyChanges(Request):
    origins: Origins


class ClassRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"name": "10b", "seats": 30}]})

    name: Label
    seats: Seats
    join_limit: JoinLimit | None = None
    expires: Expiry | None = None
    external_id: ExternalId | None = Field(
        None, description="An LMS's own id. If a class of yours has it, that class is used."
    )


class ClassRuns(Request):
    base: RunRequest
    runs: list[SeatRun] | None = Field(None, min_length=1, description="Or one for each seat.")


class Accepted(Reply):
    items: list[RunState]


class ClassChanges(Request):
    """Only the keys that are sent change. `"expires": null` removes the date."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"paused": True}]})

    name: Label = "unchanged"
    paused: bool = False
    join_limit: JoinLimit = 0
    expires: Expiry | None = None


class NewYearRequest(Request):
    assignments: list[Annotated[str, Field(max_length=40)]] | None = Field(
        None, description="Those to archive. Without it, those of `last_year`."
    )


class MoreSeats(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"seats": 2}]})

    seats: Seats


class Slip(Request):
    pseudonym: Label
    token: Label


class SlipsRequest(Request):
    """Tokens are stored hashed, so whoever was just given them has to hand them in."""

    class_name: Label
    url: str = Field(max_length=300, description="The service, as pupils reach it.")
    slips: list[Slip] = Field(max_length=1000)


class Caller(Reply):
    """Whoever holds a token."""

    role: Role
    id: str
    name: str = Field(description="A key's name or a seat's pseudonym.")
    class_id: str | None = None
    paused: bool = Field(False, description="Of a seat's class.")
    year: int = Field(0, description="Of a seat: see there.")
    preview: bool = Field(False, description="A teacher is trying the class as a pupil.")
    only_assignment: str | None = Field(None, description="If the sign-in opens no other.")
    room_url: str | None = Field(None, description="How other devices reach the service, if known.")


class Session(Reply):
    token: str
    seconds: int = Field(description="How long it lasts.")


class Key(Reply):
    id: str
    name: str
    role: KeyRole
    revoked: bool
    origins: list[str]
    created: datetime
    token: str | None = Field(None, description="Shown once, when it is issued.")


class Seat(Reply):
    id: str
    class_id: str
    pseudonym: str
    external_id: str | None = None
    joined: bool
    left: bool = Field(False, description="The LMS's course no longer has this pupil.")
    year: int = Field(0, description="How often the course had been reset when the seat was made.")
    runs: int = 0
    unfinished: int = Field(0, description="Runs and studies; a study counts as one.")
    stored_bytes: int = 0
    latest_run: RunState | None = None
    token: str | None = Field(None, description="Shown once, when it is issued.")


class NewSeats(Reply):
    seats: list[Seat]


class Classroom(Reply):
    id: str
    name: str
    external_id: str | None = None
    teacher: str = Field(description="The id of a key, of a course's instructors, or `admin`.")
    by_lti: bool = False
    join_code: str
    join_limit: JoinLimit = 0
    joined_by_code: int = 0
    year: int = Field(0, description="How often the LMS's course has been reset.")
    last_year: list[str] = Field([], description="Assignments from before a reset, to be archived.")
    paused: bool
    expires: datetime | None
    created: datetime
    seat_count: int
    runs: int = Field(0, description="Those of its seats.")
    stored_bytes: int = Field(0, description="Its seats' runs and uploads.")
    seats: list[Seat] = Field([], description="Empty in a list of classes.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def expires_soon(self) -> bool:
        """Within 30 days."""
        return bool(self.expires and self.expires - datetime.now(UTC) < EXPIRY_WARNING)


class ServiceStatus(Reply):
    version: str
    store_format: int
    workers: int
    training: int = Field(description="Computations that a worker has at this moment.")
    waiting: int = Field(description="Computations that wait for a worker or for their class.")
    runs: int
    classes: int
    store_bytes: int = Field(description="In Redis and in the archive.")
    store_limit_bytes: int = Field(description="0 if only S3 sets one.")
    memory_bytes: int = Field(0, description="In Redis.")
    last_backup: datetime | None = None
    warnings: list[str] = Field([], description="What whoever runs the server should put right.")
    erasure_pending: bool = Field(
        description="Deleted data may still be in Redis's files or the archive."
    )
    totals: dict[str, int] = Field(description="Events counted since the store was made.")
