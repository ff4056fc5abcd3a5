"""A worker process: RQ's loop, a pulse beside it, and a prompt exit."""

import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import redis
from rq import SimpleWorker
from rq.serializers import JSONSerializer

from fnnlab_shared.logs import log, start_logging
from fnnlab_shared.settings import load_settings
from fnnlab_shared.startup import once_reachable
from fnnlab_shared.store.archive import attach
from fnnlab_shared.store.connection import new_id
from fnnlab_shared.store.jobs import QUEUE
from fnnlab_worker.engine.cache import is_cached
from fnnlab_worker.job import WorkerState, worker_state
from fnnlab_worker.warm_up import warm_up

PULSE_SECONDS = 1
PARTING_SECONDS = 5  # to finish and save the current slice
NICENESS = 15  # on shared cores, requests go before training


class Worker(SimpleWorker):
    max_connection_wait_time = 1.0  # RQ would back off for up to a minute while Redis is away

    def request_stop(self, signum: Any, frame: Any) -> None:
        # RQ's own handler writes to Redis, which may be gone, and a second signal aborts the job.
        worker_state().closing.set()

    def subscribe(self) -> None:
        """RQ's remote commands are not used: cancelling goes through the store."""


def main() -> None:
    settings = load_settings()
    start_logging("worker", settings.log_level)
    compiles = not is_cached()
    warm_up()
    if compiles and is_cached():  # compiling has left 70 MB behind, which a fresh start is rid of
        os.execv(sys.executable, sys.orig_argv)
    state, name = worker_state(), new_id()
    once_reachable(state.connection.check_whole, keep_trying=lambda: True)
    attach(state.connection, None)
    os.nice(NICENESS)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: state.closing.set())
    threading.Thread(target=_pulse, args=(state, name, settings.pulse_file), daemon=True).start()
    threading.Thread(target=_leave, args=(state, name), daemon=True).start()
    log.info("worker ready", pid=os.getpid())
    while True:
        with suppress(redis.RedisError):  # RQ quits if Redis goes away as a job ends
            _rq_worker(state.connection.url).work(logging_level="WARNING")
        time.sleep(0.25)


def _rq_worker(url: str) -> Worker:
    logging.getLogger("rq.queue").setLevel(logging.WARNING)
    # Left to prepare itself, RQ would store this host's name and IP address.
    worker = Worker(
        QUEUE, connection=redis.from_url(url), serializer=JSONSerializer, prepare_for_work=False
    )
    worker.hostname, worker.pid = "unknown", os.getpid()
    return worker


def _pulse(state: WorkerState, name: str, file: Path | None) -> None:
    while not state.closing.is_set():
        with suppress(redis.RedisError, OSError):
            if state.turns.pulse(name, state.turn):
                state.jobs.call_workers()
            if file:
                file.touch()
        time.sleep(PULSE_SECONDS)


def _leave(state: WorkerState, name: str) -> None:
    """Exit once the current slice is saved. Nothing else in the process is worth waiting for."""
    state.closing.wait()
    threading.Timer(PARTING_SECONDS, os._exit, [0]).start()
    state.busy.acquire()
    with suppress(redis.RedisError):
        state.turns.sign_off(name)
    log.info("worker stopped")
    os._exit(0)
