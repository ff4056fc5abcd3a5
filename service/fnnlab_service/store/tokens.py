"""Making secrets, and the digests under which they are stored."""

import base64
import hashlib
import re
import secrets

from fnnlab_shared.store.connection import new_id, spelt

SLIP_LENGTH = 20  # 100 bits: short enough to type, and too many to guess
CODE_LENGTH = 10
_MISREAD = str.maketrans("OIL", "011", "- ")


def new_key_token() -> str:
    return "fnn_" + secrets.token_urlsafe(32)


def new_webhook_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def new_slip_token() -> str:
    return slip_token(new_id(32))


def slip_token(secret: str) -> str:
    return grouped(spelt(hashlib.sha256(secret.encode()).digest()[:SLIP_LENGTH]).upper())


def new_join_code() -> str:
    return new_id(CODE_LENGTH).upper()


def grouped(code: str) -> str:
    return "-".join(code[start : start + 5] for start in range(0, len(code), 5))


def as_printed(typed: str) -> str:
    """Forgive letter case, dashes, spaces, and O, I or L typed for a digit."""
    return typed.upper().translate(_MISREAD)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(token: str) -> str:
    # Tokens are long and random, so a fast hash is as good as a slow one.
    is_slip = re.fullmatch(r"([A-Za-z0-9]{5}[- ]?){4}", token)
    return hashed(as_printed(token) if is_slip else token)
