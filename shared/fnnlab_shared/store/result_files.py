"""A moved computation or table: an uncompressed zip file, which checks each part as it is read.

A computation's parts are `metrics`, `weights/EPOCH` and `heatmaps/EPOCH`. A table's is `packed`.
"""

import io
from collections.abc import Mapping
from typing import Any
from zipfile import ZipFile, ZipInfo

FRAME_PARTS = ("weights", "heatmaps")


def zipped(parts: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as file:
        for name, part in parts.items():
            file.writestr(ZipInfo(name), part)
    return content.getvalue()


def read_from_redis(redis: Any, record: str) -> dict[str, bytes]:
    """The parts of the computation or table whose record has this key."""
    if ":table:" in record:
        return {"packed": redis.hget(record, "packed") or b""}
    parts = {"metrics": redis.get(f"{record}:metrics") or b""}
    for kind in FRAME_PARTS:
        frames = redis.hgetall(f"{record}:{kind}").items()
        parts |= {f"{kind}/{epoch.decode()}": frame for epoch, frame in frames}
    return parts


def write_to_redis(redis: Any, record: str, content: bytes) -> None:
    file = ZipFile(io.BytesIO(content))
    for name in file.namelist():
        match name.split("/"):
            case ["packed"]:
                redis.hset(record, name, file.read(name))
            case [kind, epoch]:
                redis.hset(f"{record}:{kind}", epoch, file.read(name))
            case _:
                redis.set(f"{record}:{name}", file.read(name))
