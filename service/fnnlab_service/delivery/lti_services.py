"""Calls to a platform's services, with the access tokens that they need."""

from collections.abc import Iterator
from http import HTTPStatus
from time import monotonic
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin, urlsplit

from pydantic import Field, TypeAdapter, ValidationError

from fnnlab_service.delivery.lti_terms import Claim
from fnnlab_service.delivery.outgoing import Answer, Outgoing, Trouble, unexpected
from fnnlab_service.delivery.signing import Signer
from fnnlab_shared.i18n import later, together
from fnnlab_shared.specs.lms import Platform, origin_of

MOST_PAGES = 100
Read = TypeVar("Read")


class AccessToken(Claim):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: int = 3600
    scope: str | None = None


def with_query(url: str, **more: str) -> str:
    parts = urlsplit(url)
    return parts._replace(query="&".join(filter(None, [parts.query, urlencode(more)]))).geturl()


class Services:
    def __init__(self, outgoing: Outgoing, signer: Signer) -> None:
        self._outgoing, self._signer = outgoing, signer
        self._tokens: dict[tuple[str, str], tuple[str, float]] = {}  # by registration and scope

    def post(self, platform: Platform, scope: str, url: str, kind: str, body: Any) -> None:
        token = self._token(platform, scope)
        self._call(token, "POST", url, {"Content-Type": kind}, json=body, read=False)

    def pages(
        self, platform: Platform, scope: str, url: str, kind: str, shape: type[Read]
    ) -> Iterator[Read]:
        for _page in range(MOST_PAGES):
            answer = self._call(self._token(platform, scope), "GET", url, {"Accept": kind})
            yield _read(shape, answer)
            if answer.next_page is None:
                return
            following = urljoin(url, answer.next_page)
            if origin_of(following) != origin_of(url):  # our token must not go elsewhere
                break
            url = following
        raise unexpected(answer.host)

    def _call(
        self, token: str, method: str, url: str, headers: dict[str, str], **options: Any
    ) -> Answer:
        headers = headers | {"Authorization": f"Bearer {token}"}
        try:
            return self._outgoing.send(method, url, headers=headers, **options)
        except Trouble as trouble:
            if trouble.status == HTTPStatus.UNAUTHORIZED:
                self._tokens = {k: v for k, v in self._tokens.copy().items() if v[0] != token}
            raise

    def _token(self, platform: Platform, scope: str) -> str:
        token, ends = self._tokens.get((platform.id, scope), ("", 0))
        if token and monotonic() < ends:
            return token
        # Canvas registers with a bare host as its audience, and then wants the token URL.
        named = platform.token_audience
        audience = (
            [named, platform.token_url]
            if named and "/" not in named
            else named or platform.token_url
        )
        claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._signer.sign(claims, 240),
            "scope": scope,
        }
        advice = later(
            "The LMS gave us no access. It must be able to fetch our keys, and the tool's "
            "services for grades and members must be switched on."
        )
        try:
            granted = _read(AccessToken, self._outgoing.send("POST", platform.token_url, data=form))
        except Trouble as trouble:
            if trouble.status in (400, 401, 403):
                raise Trouble(together(trouble.cause, advice)) from None
            raise
        if granted.scope is not None and scope not in granted.scope.split():  # dropped silently
            raise Trouble(advice)
        ends = monotonic() + 0.9 * granted.expires_in
        self._tokens[platform.id, scope] = granted.access_token, ends
        return granted.access_token


def _read(kind: type[Read], answer: Answer) -> Read:
    try:
        return TypeAdapter(kind).validate_python(answer.json())
    except ValidationError:
        raise unexpected(answer.host) from None
