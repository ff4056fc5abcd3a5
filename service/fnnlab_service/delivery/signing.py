"""Our RSA keys, and what we sign with them."""

import time
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import Any

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

from fnnlab_service.store.platforms import Platforms
from fnnlab_shared.store.connection import new_id

BACKDATING_SECONDS = 60  # Moodle refuses a token from a clock that is at all ahead of its own


@dataclass(frozen=True)
class SigningKey:
    private: rsa.RSAPrivateKey
    id: str
    public_pem: str


class Signer:
    """Publishes the previous, the current and the next key, so that a rotation breaks nothing."""

    def __init__(self, platforms: Platforms) -> None:
        self._platforms = platforms

    def keys(self) -> dict[str, SigningKey]:
        pems = self._platforms.secrets(("current", "next"), _new_pem)
        return {use: _load(pems[use]) for use in ("current", "next", "previous") if use in pems}

    def rotate(self) -> None:
        self.keys()
        self._platforms.rotate_keys(_new_pem())

    def key_set(self) -> dict[str, Any]:
        published = []
        for key in self.keys().values():
            numbers = RSAAlgorithm.to_jwk(key.private.public_key(), as_dict=True)
            about = {"kid": key.id, "alg": "RS256", "use": "sig"}
            published.append({name: numbers[name] for name in ("kty", "n", "e")} | about)
        return {"keys": published}

    def sign(self, claims: dict[str, Any], seconds: int) -> str:
        key, now = self.keys()["current"], int(time.time())
        times = {"iat": now - BACKDATING_SECONDS, "exp": now + seconds, "jti": new_id(24)}
        return jwt.encode(claims | times, key.private, "RS256", headers={"kid": key.id})


def _new_pem() -> str:
    return (
        rsa.generate_private_key(public_exponent=65537, key_size=2048)
        .private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        .decode()
    )


@lru_cache(maxsize=6)
def _load(pem: str) -> SigningKey:
    # Checking the primes takes 50 ms, and we made them ourselves.
    private = serialization.load_pem_private_key(
        pem.encode(), None, unsafe_skip_rsa_key_validation=True
    )
    assert isinstance(private, rsa.RSAPrivateKey)
    public = private.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return SigningKey(private, sha256(public).hexdigest()[:20], public.decode())
