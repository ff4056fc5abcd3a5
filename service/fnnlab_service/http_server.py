"""waitress, adjusted for hundreds of long polls."""

import logging
import resource
import socket
import time
from http import HTTPStatus
from typing import Any

from flask import Flask
from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask, ThreadedTaskDispatcher

from fnnlab_service.api.problems import PROBLEM_JSON
from fnnlab_service.api.waiting import MOST_WAITERS
from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.limits import MEGABYTE
from fnnlab_shared.specs.replies import Problem

MOST_THREADS = MOST_WAITERS + 60  # a long poll occupies one, so some are kept for everything else
CONNECTIONS = 3000
REST_FOR_A_SOCKET = 2e-6  # seconds


def serve(app: Flask, listener: socket.socket, settings: Settings) -> None:
    """Until a signal handler raises."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    _allow_open_files(CONNECTIONS + 1000)
    sockets: dict[int, Any] = {}
    server: Any = create_server(
        app,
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


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))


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
            problem = Problem(title=error.reason, status=error.code, detail=detail)
            body = problem.model_dump_json(exclude_none=True).encode()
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
