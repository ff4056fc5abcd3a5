"""Replies that the API, LTI and the page all make."""

import gzip
from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from flask import Response, request
from pydantic import BaseModel

from fnnlab_service.http.lab import lab

PREFIX = "/api/v1"


JSON = "application/json"


def send_json(value: Any, status: int = 200, location: str | None = None) -> Response:
    """Small replies are models. Large ones are dicts of NumPy arrays, which orjson writes as is."""
    if isinstance(value, BaseModel):
        body: str | bytes = value.model_dump_json()
    else:
        body = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    headers = {"Location": PREFIX + location} if location else {}
    return Response(body, status, headers, content_type=JSON)


def stream_json(value: dict[str, Any], name: str, items: Iterable[Any]) -> Response:
    """`value` with a further list, which is written an item at a time."""

    def pieces() -> Iterator[bytes]:
        yield orjson.dumps(value | {name: []}, option=orjson.OPT_SERIALIZE_NUMPY)[: -len("]}")]
        for position, item in enumerate(items):
            yield b"," * bool(position) + orjson.dumps(item, option=orjson.OPT_SERIALIZE_NUMPY)
        yield b"]}"

    return Response(pieces(), content_type=JSON)


def public_url() -> str:
    return (lab().settings.public_url or request.host_url).rstrip("/")


def send_zipped(zipped: bytes, media_type: str) -> Response:
    """Content that is already in gzip goes out as it is, to a client that can take it."""
    if not request.accept_encodings["gzip"]:
        return Response(gzip.decompress(zipped), content_type=media_type)
    headers = {"Content-Encoding": "gzip", "Vary": "Accept-Encoding"}
    return Response(zipped, headers=headers, content_type=media_type)
