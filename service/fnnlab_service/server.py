"""The API process: the app on waitress, with upkeep beside it."""

import gc
import json
import logging
import resource
import signal
import socket
import threading
import time
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any, get_args

import redis
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask, ThreadedTaskDispatcher

from fnnlab_service.api.problems import PROBLEM_JSON
from fnnlab_service.api.waiting import MOST_WAITERS
from fnnlab_service.app import create_app
from fnnlab_service.delivery.courier import Courier
from fnnlab_service.delivery.webhooks import Webhooks
from fnnlab_service.lab import Lab
from fnnlab_service.lti.services import Services
from fnnlab_service.stack import admin_token
from fnnlab_service.stack.listener import listen, local_url
from fnnlab_service.topics.choosing import conclude
from fnnlab_shared.logs import log, start_logging
from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.limits import MEGABYTE
from fnnlab_shared.specs.lms import WebhookEvent
from fnnlab_shared.startup import once_reachable, redis_url
from fnnlab_shared.store.connection import Connection
from fnnlab_shared.store.store import Store

MOST_THREADS = MOST_WAITERS + 60  # a long poll occupies one, so some are kept for everything else
CONNECTIONS = 3000
UPKEEP_SECONDS = 1
REST_FOR_A_SOCKET = 2e-6  # seconds


def serve_api(settings: Settings, inherited_socket: int | None) -> None:
    start_logging("api", settings.log_level)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    store = Store(Connection(redis_url(settings)), settings)
    once_reachable(store.check, keep_trying=lambda: True)
    if inherited_socket is None:
        listener = listen(settings.host, settings.port)
        token_file = admin_token.establish(store, settings)
        log.warning("API listening", url=local_url(listener), admin_token_file=str(token_file))
    else:
        listener = socket.socket(fileno=inherited_socket)

    _allow_open_files(CONNECTIONS + 1000)
    lab = Lab(store, settings)
    sockets: dict[int, Any] = {}
    server: Any = create_server(
        create_app(lab),
        sockets=[listener],
        threads=0,
        connection_limit=CONNECTIONS,
        backlog=2048,
        map=sockets,
        max_request_body_size=int(
            (max(settings.max_upload_mb, settings.max_body_mb) + 1) * MEGABYTE
        ),
        ident="fnnlab",
    )
    server.task_dispatcher = GrowingPool()
    server.channel_class = _channel_class(settings)
    store.events.start()
    _courier(lab).start()
    threading.Thread(target=lab.signer.keys, daemon=True).start()  # made at the first start
    for chore in (store.classes.delete_expired, store.erasure.carry_out):
        threading.Thread(target=_repeat, args=[chore], daemon=True).start()

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        lab.waiters.release_all()
        raise SystemExit

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    gc.freeze()  # or every full collection would go through all the modules, and stall requests
    try:
        while True:
            # Each round looks at every socket. With many open, a short rest lets one round serve
            # several requests. poll(), because select() stops at 1,024 sockets.
            before = len(sockets)
            wasyncore.loop(timeout=1, use_poll=True, map=sockets, count=1)
            if len(sockets) <= before:  # a round accepts just one connection, and more may wait
                time.sleep(REST_FOR_A_SOCKET * before)
    finally:
        server.task_dispatcher.shutdown()  # gives requests in progress five seconds


def _courier(lab: Lab) -> Courier:
    services = Services(lab.classwork, lab.outgoing, lab.signer)
    senders = dict.fromkeys(get_args(WebhookEvent), Webhooks(lab.classwork, lab.outgoing).send)
    choose = partial(conclude, lab.store, lab.settings)
    return Courier(
        lab.store,
        {
            **senders,
            "choose": choose,
            "score": services.send_score,
            "roster": services.fetch_roster,
        },
    )


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))


def _repeat(chore: Callable[[], None]) -> None:
    while True:
        try:
            chore()
        except redis.RedisError as error:
            log.info("upkeep postponed", cause=str(error))
        time.sleep(UPKEEP_SECONDS)


class GrowingPool(ThreadedTaskDispatcher):
    """waitress would start every thread at once and use them in turn, which costs 40 MB."""

    def add_task(self, task: Any) -> None:
        super().add_task(task)
        if self.active_count + len(self.queue) > len(self.threads):
            self.set_thread_count(min(len(self.threads) + 1, MOST_THREADS))


def _channel_class(settings: Settings) -> type[HTTPChannel]:
    class ProblemTask(ErrorTask):
        """What waitress refuses before the app sees it is problem+json too."""

        def execute(self) -> None:
            error = self.request.error  # type: ignore[attr-defined]
            too_large = error.code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
            detail = settings.body_limit_text() if too_large else error.body
            problem = {"title": error.reason, "status": error.code, "detail": detail}
            body = json.dumps({"type": "about:blank", **problem}).encode()
            self.status = f"{error.code} {error.reason}"
            self.response_headers = [("Content-Type", PROBLEM_JSON)]
            self.set_close_on_finish()
            self.content_length = len(body)
            self.write(body)

    class Channel(HTTPChannel):
        error_task_class = ProblemTask

        def writable(self) -> bool:
            # A request's thread sends its own reply. waitress's loop would spin on the socket
            # meanwhile, and with hundreds of connections starve that very thread of the GIL.
            in_hand = self.requests and self.total_outbufs_len < self.adj.outbuf_high_watermark
            return bool(self.will_close or (not in_hand and super().writable()))

    return Channel
