"""waitress, set up for hundreds of long polls."""

import logging
import resource
import socket

from flask import Flask
from waitress.server import create_server

from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.limits import MEGABYTE

SPARE_THREADS = 60  # a long poll occupies a thread, so these are kept for everything else
CONNECTIONS = 3000
# waitress spools a body to disk before the app can refuse it and name the limit. One that is this
# many times too large it refuses itself, unread and in plain text.
OVERSIZE_FACTOR = 5


def serve(app: Flask, listener: socket.socket, settings: Settings) -> None:
    """Until a signal handler raises SystemExit. Requests in progress then get five seconds."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    _allow_open_files(CONNECTIONS + 1000)
    largest_body = max(settings.max_upload_mb, settings.max_body_mb) * MEGABYTE
    app.config["MAX_WAITING"] = settings.max_waiting  # so that long polls leave the spare threads
    create_server(
        app,
        sockets=[listener],
        threads=settings.max_waiting + SPARE_THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,  # select() stops at 1,024 sockets
        backlog=2048,
        max_request_body_size=int(OVERSIZE_FACTOR * largest_body),
        ident="fnnlab",
    ).run()


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
