"""What `fnnlab serve` prints once it is ready."""

import json
import os
import shlex
import sys
from pathlib import Path

import segno

from fnnlab_service.hosting.listener import has_a_network_of_its_own
from fnnlab_service.store.keys import OWN_BROWSER
from fnnlab_service.store.store import Store
from fnnlab_shared.local import LocalServer, is_loopback
from fnnlab_shared.settings import Settings


def greet(
    settings: Settings,
    server: LocalServer,
    store: Store,
    token_file: Path | None,
    loss: str | None,
    *,
    as_json: bool,
) -> None:
    ticket = store.keys.issue_ticket("admin", "admin", OWN_BROWSER)
    link = f"{server.url}/#ticket={ticket}"
    if as_json:
        print(
            json.dumps(
                {"url": server.url, "room_url": server.room_url, "link": link, "loss": loss}
            ),
            flush=True,
        )
        return
    folder = shlex.quote(str(settings.data_dir))
    prefix = f"FNNLAB_DATA_DIR={folder} " if "FNNLAB_DATA_DIR" in os.environ else ""
    # Whoever may read systemd's logs must not find the admin's link there.
    in_journal = "JOURNAL_STREAM" in os.environ and not sys.stdout.isatty()
    lines = {
        "Sign in": f"{prefix}fnnlab sign-in-link" if in_journal else link,
        "API docs": f"{server.url}/docs",
        "Data": "the Redis in FNNLAB_REDIS_URL" if settings.redis_url else settings.data_dir,
        "Backups": f"daily, in {settings.backups_dir}" if settings.daily_backups else "off",
        "Admin token": token_file or "as set in FNNLAB_ADMIN_TOKEN",
        "Make a class": f"{prefix}fnnlab class create 10b",
        "For the room": server.room_url or _how_to_be_reached(),
    }
    print(f"fnnlab is ready at {server.url} with {settings.workers} worker(s). Ctrl-C stops it.")
    print("\n".join(f"  {name:14}{text}" for name, text in lines.items()))
    if server.room_url and not is_loopback(server.room_url) and not in_journal:
        has_blocks = sys.stdout.encoding.lower().startswith("utf")  # Windows-1252 has none
        segno.make_qr(server.room_url).terminal(compact=has_blocks)
    for aside in settings.data_dir.glob("damaged-*"):
        print(f"\n{aside} was set aside by a restore, and holds pupils' data. Delete it.")
    print(f"\n{loss}" if loss else "", flush=True)


def _how_to_be_reached() -> str:
    if has_a_network_of_its_own():
        return "unknown in WSL or a container; set FNNLAB_PUBLIC_URL (see docs/operating.md)"
    return "not reachable; pass --host 0.0.0.0"
