"""HTTP: requests that ride out a restart, and replies turned into models or errors."""

import json
import random
import time
import uuid
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import orjson
import requests
from urllib3 import encode_multipart_formdata
from urllib3.exceptions import NewConnectionError

from fnnlab.errors import Invalid, LabError, Unauthorized, Unavailable, WaitTimeout
from fnnlab.tables import Form
from fnnlab_shared.i18n import speaking
from fnnlab_shared.specs.base import Model
from fnnlab_shared.tabular import Listing

LONGEST_POLL = 25.0  # seconds; many proxies cut a silent connection after 30
FIRST_CONTACT_SECONDS = 1.0  # a service that has never answered is probably not there at all
PASSING_TROUBLE = (502, 503, 504)
DEDUPLICATED = ("/runs", "/studies", "/projections", "/bandits", "/join", "/drawings")
ERRORS = {error.status: error for error in LabError.__subclasses__()}
ERRORS |= {413: Invalid, 500: LabError, **dict.fromkeys(PASSING_TROUBLE, Unavailable)}


class Deadline:
    def __init__(self, seconds: float, what: str) -> None:
        self.seconds, self.what, self.end = seconds, what, time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self.end - time.monotonic(), 0)

    def polls(self) -> Iterator[float]:
        """How long each poll may wait. Raises once the time is up."""
        while True:
            started = time.monotonic()
            yield round(min(self.left, LONGEST_POLL), 3)
            if not self.left:
                raise WaitTimeout(f"Stopped waiting for {self.what} after {self.seconds:g} s.")
            # A crowded service answers at once. Do not make it more crowded.
            time.sleep(min(max(started + 0.05 - time.monotonic(), 0), self.left))


class Transport:
    def __init__(self, url: str, token: str, patience: float, language: str) -> None:
        if not (token.isascii() and token.isprintable()):
            raise Unauthorized("A token has only plain letters, digits and dashes.")
        self.url, self.patience, self.language = url, patience, language
        self.session = requests.Session()
        self.session.headers["Accept-Language"] = language

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers["Authorization"] = f"Bearer {token}"
            return request

        self.session.auth = sign  # as a plain header, an entry in ~/.netrc would replace it
        self._has_answered = False

    def fetch(self, model: type[Model], method: str, path: str, **options: Any) -> Model:
        return self.read(model, self.send(method, path, **options).content)

    def read(self, model: type[Model], content: bytes) -> Model:
        with speaking(self.language):  # findings keep it, for their figure
            return model.model_validate_json(content, extra="ignore")

    def pages(self, model: type[Model], path: str, **query: Any) -> Listing[Model]:
        return Listing(self._items(model, path, query))

    def _items(self, model: type[Model], path: str, query: dict[str, Any]) -> Iterator[Model]:
        cursor, limit = None, 50
        while True:
            page = orjson.loads(self.send("GET", path, cursor=cursor, limit=limit, **query).content)
            yield from (model.model_validate(item, extra="ignore") for item in page["items"])
            cursor, limit = page["next"], 1000
            if cursor is None:
                return

    def send(
        self,
        method: str,
        path: str,
        *,
        body: Any = None,
        form: Form | None = None,
        deadline: Deadline | None = None,
        repeatable: bool = False,
        **query: Any,
    ) -> requests.Response:
        """A request that may have arrived is sent again only if that cannot do anything twice."""
        headers, data = {}, None
        if body is not None:
            headers["Content-Type"], data = "application/json", _encode(body)
        if form:
            data, headers["Content-Type"] = encode_multipart_formdata(form.parts)
        if method == "POST" and path.endswith(DEDUPLICATED):
            headers["Idempotency-Key"], repeatable = str(uuid.uuid4()), True
        repeatable |= method != "POST"
        pause, failing_since = 0.05, None
        while True:
            if deadline and query.get("wait"):
                query["wait"] = round(min(query["wait"], deadline.left), 3)
            try:
                reply = self._once(method, path, query, data, headers, deadline)
            except requests.RequestException as error:
                trouble = self._unreachable(error)
                if not (repeatable or _never_sent(error)):
                    raise trouble from None
            else:
                if reply.ok or (failing_since and method == "DELETE" and reply.status_code == 404):
                    return reply
                trouble = _error(reply)
                if reply.status_code not in PASSING_TROUBLE or not repeatable:
                    raise trouble
            failing_since = failing_since or time.monotonic()
            patience = self.patience if self._has_answered else FIRST_CONTACT_SECONDS
            left = failing_since + min(patience, self.patience) - time.monotonic()
            left = min(left, deadline.left) if deadline else left
            if left <= 0:
                raise trouble
            pause = min(max(2 * pause, trouble.retry_after or 0), 2)
            time.sleep(min(pause * random.uniform(1, 1.3), left))  # a class must not retry in step

    def _once(
        self,
        method: str,
        path: str,
        query: dict[str, Any],
        data: bytes | None,
        headers: dict[str, str],
        deadline: Deadline | None,
    ) -> requests.Response:
        reading = min(60, deadline.left + 2) if deadline else 60
        reply = self.session.request(
            method,
            f"{self.url}/api/v1{path}",
            params={name: str(v).lower() if type(v) is bool else v for name, v in query.items()},
            data=data,
            headers=headers,
            timeout=(5, reading),
            allow_redirects=False,
        )
        self._has_answered = True
        if reply.is_redirect or (reply.ok and "X-Request-Id" not in reply.headers):
            moved = f" It points to {reply.headers['Location']}." if reply.is_redirect else ""
            raise Unavailable(f"{self.url} is not the address of an fnnlab service.{moved}")
        return reply

    def _unreachable(self, error: requests.RequestException) -> LabError:
        if isinstance(error, ValueError):
            raise Invalid(f"{self.url!r} is not an address like https://lab.example.org.") from None
        if isinstance(error, requests.exceptions.SSLError):
            raise Unavailable(f"No secure connection to {self.url}: {error}") from None
        return Unavailable(f"{self.url} does not answer. Is `fnnlab serve` running there?")


def at(collection: str, name: str) -> str:
    """The path of one item. Whatever `name` holds, it stays a single segment."""
    if not isinstance(name, str):
        raise Invalid(f"An id is needed here, and this is a {type(name).__name__}.")
    if not name.strip("."):
        raise Invalid(f"{name!r} is not an id.")
    return f"/{collection}/{quote(name, safe='')}"


def _encode(body: Any) -> bytes:
    # Not orjson, which would quietly write NaN as null.
    return json.dumps(body, default=_plain).encode()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, range):
        return list(value)
    raise Invalid(f"A {type(value).__name__} cannot be sent as JSON.")


def _never_sent(error: requests.RequestException) -> bool:
    cause = getattr(error.args[0], "reason", None) if error.args else None
    return isinstance(error, requests.ConnectTimeout) or isinstance(cause, NewConnectionError)


def _error(reply: requests.Response) -> LabError:
    status, wait = reply.status_code, reply.headers.get("Retry-After", "")
    problem = {"detail": f"The server answered {status} {reply.reason}."}
    if reply.headers.get("Content-Type") == "application/problem+json":
        problem = orjson.loads(reply.content)
    return ERRORS.get(status, LabError)(
        problem["detail"],
        field=problem.get("field"),
        choices=problem.get("choices"),
        retry_after=int(wait) if wait.isdecimal() else None,
    )
