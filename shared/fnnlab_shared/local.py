"""The data folder of a server on this machine, through which local commands find that server."""

import json
import os
import re
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

ADMIN_TOKEN_FILE = "admin-token"
RUNNING_FILE = "server.json"


def default_data_dir() -> Path:
    return Path(os.environ.get("FNNLAB_DATA_DIR") or platformdirs.user_data_dir("fnnlab"))


@dataclass(frozen=True)
class LocalServer:
    """Written by `fnnlab serve` once it is ready, and removed when it stops."""

    url: str
    redis_url: str
    room_url: str | None  # how other devices reach it, if they can

    def announce(self, data_dir: Path) -> None:
        write_private(data_dir / RUNNING_FILE, json.dumps(asdict(self)))

    @classmethod
    def find(cls, data_dir: Path) -> "LocalServer | None":
        text = read_if_present(data_dir / RUNNING_FILE)
        return cls(**json.loads(text)) if text else None


def is_loopback(url: str) -> bool:
    """No other device reaches such an address."""
    return bool(re.match(r"(\w+://)?(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])([:/]|$)", url))


def read_if_present(path: Path) -> str | None:
    try:
        return path.read_text("utf-8").strip()
    except FileNotFoundError:
        return None


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, with mode 600."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text + "\n")
    Path(file.name).replace(path)
