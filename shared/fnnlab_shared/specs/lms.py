"""Platforms, webhooks, deliveries and links: what the API takes and what it answers."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field
from urllib3.util import parse_url

from fnnlab_shared.specs.base import Reply, Request

WebhookEvent = Literal["run.ended", "study.ended", "grade.changed"]
DeliveryStatus = Literal["waiting", "retrying", "delivered", "failed"]
WEEK = 7 * 24 * 3600


def origin_of(url: str) -> str:
    """As a browser writes it: lower case, with no default port."""
    parts = parse_url(url)
    usual = parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme or ""))
    return f"{parts.scheme}://{parts.host}{'' if usual else f':{parts.port}'}"


# An origin goes into headers, so the host may hold nothing that could end a value.
_START = r"^https?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?"
Url = Annotated[
    str,
    Field(max_length=2000, pattern=_START + r"([/?][!-~]*)?$"),
    AfterValidator(lambda url: origin_of(url) and url),
]
Origin = Annotated[str, Field(max_length=300, pattern=_START + "/?$"), AfterValidator(origin_of)]
Origins = Annotated[
    list[Origin], Field(max_length=20, description="Sites that may frame us or call the API.")
]
ExternalId = Annotated[str, Field(min_length=1, max_length=255)]
Deployments = Annotated[list[ExternalId], Field(max_length=1000)]
Label = Annotated[str, Field(min_length=1, max_length=100)]


class PlatformRequest(Request):
    """What an LMS shows once a tool has been added to it."""

    name: Label
    issuer: Url
    client_id: ExternalId
    deployments: Deployments = []
    auth_url: Url
    token_url: Url
    jwks_url: Url
    token_audience: ExternalId | None = Field(None, description="If it is not `token_url`.")
    origins: Origins = []


class PlatformChanges(Request):
    """Only the keys that are sent change."""

    name: Label | None = None
    issuer: Url | None = None
    client_id: ExternalId | None = None
    deployments: Deployments | None = None
    auth_url: Url | None = None
    token_url: Url | None = None
    jwks_url: Url | None = None
    token_audience: ExternalId | None = None
    origins: Origins | None = None


class Platform(Reply):
    id: str
    name: str
    issuer: str
    client_id: str
    deployments: list[str]
    auth_url: str
    token_url: str
    jwks_url: str
    token_audience: str | None
    origins: list[str] = Field(description="Besides those of `issuer` and `auth_url`.")
    created: datetime

    @property
    def all_origins(self) -> set[str]:
        return {*self.origins, origin_of(self.issuer), origin_of(self.auth_url)}


class InvitationRequest(Request):
    name: Label
    origins: Origins = []


class Tool(Reply):
    """What an LMS asks for when a tool is added by hand."""

    login_url: str
    launch_url: str = Field(description="Also the redirect URI, and the URL for deep linking.")
    jwks_url: str
    public_key: str = Field(description="The present key as PEM, if the LMS cannot fetch ours.")
    key_id: str


class Link(Reply):
    url: str
    expires: datetime

    @classmethod
    def lasting(cls, seconds: int, url: str) -> "Link":
        return cls(url=url, expires=datetime.now(UTC) + timedelta(seconds=seconds))


class SignInRequest(Request):
    assignment_id: str | None = Field(None, max_length=40, description="Open this first.")
    language: Literal["en", "de"] | None = None


class SeatSignInRequest(SignInRequest):
    only: bool = Field(False, description="The visit reaches no other assignment.")


class EmbedRequest(Request):
    kind: Literal["probability", "argmax", "report"] = "probability"
    seconds: int = Field(3600, ge=1, le=WEEK, description="How long the link works.")


class SeatRun(Request):
    seat_id: str = Field(max_length=40)
    spec: dict[str, Any] = Field({}, description="What differs from `base`.")


class WebhookRequest(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://lms.invalid/in"}]})

    url: Url
    events: list[WebhookEvent] = Field(["run.ended", "study.ended", "grade.changed"], min_length=1)


class WebhookChanges(Request):
    active: bool


class Webhook(Reply):
    id: str
    url: str
    events: list[WebhookEvent]
    owner: str
    active: bool = Field(True, description="A reply of 410 switches it off.")
    created: datetime
    secret: str | None = Field(None, description="Shown once, when it is made.")


class Delivery(Reply):
    """The latest news on one subject. A newer grade takes the place of an older one."""

    id: str
    event: WebhookEvent | Literal["score", "roster"]
    subject: str = Field(description="The id of a run, study or class, or `assignment:seat`.")
    changes: int = Field(description="How often the subject has changed.")
    status: DeliveryStatus
    tries: int
    cause: str | None = Field(description="Why the latest try failed.")
    created: datetime
    last_try: datetime | None
    next_try: datetime | None


class Gradebook(Reply):
    """How an assignment stands with the LMS that launched it."""

    takes_grades: bool
    counts: dict[DeliveryStatus, int]
    problems: dict[str, str] = Field(description="By seat: why its score has not arrived.")
    roster: Delivery | None
    notice: str | None = Field(None, description="If the activity names another lesson or edition.")
    profile_url: str | None = Field(description="With an `external_id` appended, shows who it is.")


class Grade(Reply):
    assignment_id: str
    seat_id: str
    external_id: str | None
    pseudonym: str
    points: float | None = Field(description="Null if the seat has not started.")
    most_points: float
    grade: str | None = Field(None, description="By the scale; null while a text is unmarked.")
    complete: bool = Field(description="Every question is checked or marked.")
    feedback: str
    left: bool = Field(False, description="The LMS's course no longer has this pupil.")


class Grades(Reply):
    items: list[Grade]
