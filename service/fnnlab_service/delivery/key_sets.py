"""The platforms' public keys. PyJWKClient would fetch them without our guards."""

import math
import threading
from dataclasses import dataclass, field
from time import monotonic

import jwt

from fnnlab_service.delivery.outgoing import Outgoing, Trouble, unexpected

FRESH_SECONDS = 3600
STALE_SECONDS = 24 * 3600  # for so long, known keys outlast a key set that cannot be fetched
SECONDS_BETWEEN_FETCHES = 5


@dataclass
class _KeySet:
    keys: list[jwt.PyJWK] = field(default_factory=list)
    fetched: float = -math.inf
    tried: float = -math.inf
    trouble: Trouble | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def find(self, key_id: str | None, seconds: float) -> jwt.PyJWK | None:
        if monotonic() - self.fetched > seconds:
            return None
        named = [key for key in self.keys if key_id in (key.key_id, None)]
        return named[0] if len(named) == 1 else None


class KeySets:
    def __init__(self, outgoing: Outgoing) -> None:
        self._outgoing = outgoing
        self._known: dict[str, _KeySet] = {}

    def key(self, url: str, key_id: str | None) -> jwt.PyJWK | None:
        """An unknown id has the set fetched again, at a limited rate."""
        known = self._known.setdefault(url, _KeySet())
        if found := known.find(key_id, FRESH_SECONDS):
            return found
        with known.lock:  # a class that arrives together causes one fetch
            if monotonic() - known.tried >= SECONDS_BETWEEN_FETCHES:
                try:
                    known.keys, known.trouble = self._fetch(url), None
                    known.fetched = monotonic()
                except Trouble as trouble:
                    known.trouble = trouble
                known.tried = monotonic()
        found = known.find(key_id, STALE_SECONDS)
        if known.trouble and not found:
            raise Trouble(known.trouble.cause)
        return found

    def _fetch(self, url: str) -> list[jwt.PyJWK]:
        answer = self._outgoing.send("GET", url)
        try:
            keys = jwt.PyJWKSet.from_dict(answer.json()).keys
        except (jwt.PyJWTError, AttributeError, TypeError, ValueError):
            raise unexpected(answer.host) from None
        return [key for key in keys if key.algorithm_name == "RS256"]
