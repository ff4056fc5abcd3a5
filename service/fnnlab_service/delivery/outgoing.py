"""The only way out. It follows no redirect, and bounds the address, the time and the size."""

import logging
import socket
import ssl
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import requests
from requests.adapters import HTTPAdapter
from requests_hardened.ip_filter import InvalidIPAddress, filter_host
from requests_hardened.ip_filter_adapter import IPFilterAdapter
from urllib3.util import parse_url

from fnnlab_shared.errors import SetupError
from fnnlab_shared.i18n import later

logging.getLogger("requests_hardened").setLevel(logging.ERROR)  # it would log what a user typed

SECONDS = 10
MOST_BYTES = 2_000_000


class Trouble(Exception):
    """`cause` is a stored message. It names a host at most: paths and replies can hold secrets."""

    def __init__(self, cause: str, status: int | None = None, retry_after: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.status, self.retry_after = cause, status, retry_after


@dataclass(frozen=True)
class Answer:
    host: str
    content: bytes
    next_page: str | None

    def json(self) -> Any:
        try:
            return orjson.loads(self.content)
        except orjson.JSONDecodeError:
            raise unexpected(self.host) from None


def unexpected(host: str) -> Trouble:
    return Trouble(later("{host} answered with something that we cannot read.", host=host))


class Outgoing:
    def __init__(
        self, allowed_hosts: str, ca_file: Path | None = None, seconds: float = SECONDS
    ) -> None:
        self._authorities = _read_authorities(ca_file) if ca_file else None
        self._allowed, self._seconds = set(allowed_hosts.lower().replace(",", " ").split()), seconds

    def _is_allowed(self, url: str) -> bool:
        parts = parse_url(url)
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme or "")
        return bool({parts.host, f"{parts.host}:{port}"} & self._allowed)

    def check(self, url: str) -> None:
        """Say early what `send` would refuse. This looks the name up, and connects to nothing."""
        if not self._is_allowed(url):
            _require_https(url)
            try:
                filter_host((parse_url(url).host or "").strip("[]"), 443, allow_loopback=False)
            except InvalidIPAddress:
                raise _internal(url) from None
            except (requests.ConnectionError, UnicodeError):
                pass  # the name may exist by the time that it is needed

    def send(self, method: str, url: str, *, read: bool = True, **options: Any) -> Answer:
        """Raises `Trouble` for anything but a 2xx reply."""
        host = parse_url(url).netloc or ""
        if allowed := self._is_allowed(url):
            adapter: _Timed = _Timed()
        else:
            _require_https(url)
            adapter = _TimedPublic()
        adapter.authorities = self._authorities
        try:
            with requests.Session() as session, adapter.deadline(self._seconds):
                session.trust_env = False  # no proxy, and no passwords from ~/.netrc
                session.headers["User-Agent"] = "fnnlab"
                for prefix in ("https://", "http://")[: 1 + allowed]:
                    session.mount(prefix, adapter)
                # Else requests reads all of a redirect's body, even if it does not follow.
                session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]
                with session.request(
                    method,
                    url,
                    timeout=self._seconds,
                    allow_redirects=False,
                    stream=True,
                    **options,
                ) as reply:
                    _require_success(reply, host)
                    content = _capped(reply, host) if read else b""
                    if adapter.timed_out:  # a reply that ends with its connection looks whole
                        raise requests.Timeout
                    return Answer(host, content, reply.links.get("next", {}).get("url"))
        except InvalidIPAddress:
            raise _internal(url) from None
        except requests.exceptions.SSLError:
            cause = later(
                "The certificate of {host} is not trusted. Whoever runs fnnlab can name a school's "
                "own authority in FNNLAB_CA_FILE.",
                host=host,
            )
            raise Trouble(cause) from None
        except (requests.RequestException, ValueError) as error:
            if adapter.timed_out or isinstance(error, requests.Timeout):
                raise Trouble(later("{host} did not answer in time.", host=host)) from None
            raise Trouble(later("{host} cannot be reached.", host=host)) from None


class _Timed(HTTPAdapter):
    """A timeout of requests holds for each read, so a reply that drips would never end."""

    timed_out = False
    authorities: str | None = None  # PEM, trusted besides the public ones

    def deadline(self, seconds: float) -> ExitStack:
        self._sockets: list[socket.socket] = []
        self._cleanup = ExitStack()
        timer = threading.Timer(seconds, self._cut)
        timer.daemon = True
        timer.start()
        self._cleanup.callback(timer.cancel)
        return self._cleanup

    def _cut(self) -> None:
        self.timed_out = True
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        adapter = self

        class Watched(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                made: socket.socket = super()._new_conn()
                # A copy, since TLS takes the original over.
                adapter._sockets.append(adapter._cleanup.enter_context(made.dup()))
                if adapter.timed_out:
                    adapter._cut()
                return made

        pool.ConnectionCls = Watched
        if self.authorities and pool.scheme == "https":
            pool.conn_kw["ca_cert_data"] = self.authorities
        return pool


class _TimedPublic(_Timed, IPFilterAdapter):  # type: ignore[misc]
    """Connects to the very address that it has found to be public."""

    def __init__(self) -> None:
        IPFilterAdapter.__init__(self, is_https_proto=True)


def _read_authorities(path: Path) -> str:
    pem = path.read_text("ascii", "ignore")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError):
        raise SetupError(f"FNNLAB_CA_FILE: {path} holds no certificate in PEM format.") from None
    return pem


def _require_https(url: str) -> None:
    if parse_url(url).scheme != "https":
        raise _internal(url)


def _internal(url: str) -> Trouble:
    return Trouble(
        later(
            "{host} is an internal address or has no HTTPS. Whoever runs fnnlab can allow it in "
            "FNNLAB_ALLOWED_HOSTS.",
            host=parse_url(url).netloc,
        )
    )


def _require_success(reply: requests.Response, host: str) -> None:
    status, wait = reply.status_code, reply.headers.get("Retry-After", "")
    if 300 <= status < 400:
        cause = later("{host} redirects, and we follow no redirect.", host=host)
        raise Trouble(cause, status)
    if not 200 <= status < 300:
        cause = later("{host} answered with status {status}.", host=host, status=status)
        raise Trouble(cause, status, int(wait[:9]) if wait.isdecimal() else 0)


def _capped(reply: requests.Response, host: str) -> bytes:
    content = bytearray()
    for piece in reply.iter_content(65536):
        content += piece
        if len(content) > MOST_BYTES:
            raise Trouble(later("The answer of {host} is too large.", host=host))
    return bytes(content)
