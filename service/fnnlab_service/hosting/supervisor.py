"""`fnnlab serve`: start Redis, the API and the workers, keep them up, and stop them in order."""

import os
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

from fnnlab_service.hosting import admin_token
from fnnlab_service.hosting.backups import DailyBackups
from fnnlab_service.hosting.children import Child, stop_all
from fnnlab_service.hosting.data_folder import Reserve, Witness
from fnnlab_service.hosting.greeting import greet
from fnnlab_service.hosting.listener import listen, local_url, room_url
from fnnlab_service.hosting.private_redis import private_redis
from fnnlab_service.hosting.upkeep import repeat
from fnnlab_service.store.migrations import migrate
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import SetupError
from fnnlab_shared.local import RUNNING_FILE, LocalServer
from fnnlab_shared.logs import log, start_logging
from fnnlab_shared.settings import Settings
from fnnlab_shared.startup import once_reachable
from fnnlab_shared.store.archive import attach
from fnnlab_shared.store.connection import Connection, Unreachable

STOP_SECONDS = 6.5  # for the API and the workers; Redis follows, and all is over within 10 s
REACH_REDIS_SECONDS = 5


def serve(settings: Settings, *, as_json: bool) -> None:
    start_logging("serve", settings.log_level)
    with ExitStack() as cleanup:
        # The socket outlives an API process, so requests wait for its successor.
        listener = cleanup.enter_context(listen(settings.host, settings.port))
        redis_url, redis = settings.redis_url, []
        reserve = Reserve(settings.data_dir)
        if not redis_url:
            reserve.adjust()
            redis_url, process = cleanup.enter_context(private_redis(settings))
            redis.append(process)
            cleanup.callback(reserve.release)
        stopping = _stop_on_signals()
        store = Store(Connection(redis_url), settings, settings.redis_dir if redis else None)
        deadline = time.monotonic() + REACH_REDIS_SECONDS
        once_reachable(
            store.connection.check_whole, keep_trying=lambda: time.monotonic() < deadline
        )
        migrate(store.connection)
        attach(store.connection, settings.archive)
        witness = Witness(settings)
        if redis:
            _bear_witness(witness, store, cleanup)
        token_file = admin_token.establish(store, settings)

        server = LocalServer(
            local_url(listener), redis_url, settings.public_url or room_url(listener)
        )
        children = _start_children(settings, server, listener)
        cleanup.callback(stop_all, children, STOP_SECONDS)
        while not (_answers(server.url) and store.live_workers() >= settings.workers):
            if stopping.wait(0.02):
                return
            if dead := [child.name for child in children if not child.alive]:
                raise SetupError(f"The {dead[0]} process stopped as it was starting.")

        server.announce(settings.data_dir)
        cleanup.callback((settings.data_dir / RUNNING_FILE).unlink, missing_ok=True)
        greet(settings, server, store, token_file, witness.loss(), as_json=as_json)
        DailyBackups(store, settings, witness.alarmed_until).start()
        while not stopping.wait(0.05):
            if redis:
                reserve.adjust()
            for child in (*redis, *children):
                if not child.alive:
                    child.revive("the disk is full" if store.capacity.is_disk_full() else None)


def _bear_witness(witness: Witness, store: Store, cleanup: ExitStack) -> None:
    witness.look_for_loss(store.connection)
    if loss := witness.loss():
        log.error(loss)
        store.capacity.warn("loss", loss, 24 * 3600)
    repeat(lambda: witness.note(store.connection))

    @cleanup.callback
    def note_the_end() -> None:
        with suppress(OSError, *Unreachable):
            witness.note(store.connection)


def _stop_on_signals() -> threading.Event:
    stopping = threading.Event()
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # respect nohup
            # From a thread: the interrupted main thread may be holding the event's lock.
            signal.signal(stop, lambda *_: threading.Thread(target=stopping.set).start())
    return stopping


def _start_children(
    settings: Settings, server: LocalServer, listener: socket.socket
) -> list[Child]:
    environment = os.environ | {
        "FNNLAB_REDIS_URL": server.redis_url,
        "FNNLAB_PUBLIC_URL": server.room_url or "",
    }
    python = [sys.executable, "-P", "-m"]
    api = [*python, "fnnlab_service", "api", "--socket", str(listener.fileno())]
    worker = [*python, "fnnlab_worker"]
    return [
        Child("api", api, env=environment, pass_fds=[listener.fileno()]),
        *(Child("worker", worker, env=environment) for _ in range(settings.workers)),
    ]


def _answers(url: str) -> bool:
    with suppress(OSError), closing(HTTPConnection(urlsplit(url).netloc, timeout=1)) as connection:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    return False
