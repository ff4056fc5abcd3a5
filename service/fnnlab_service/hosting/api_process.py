"""The API process: the app on waitress, with upkeep beside it."""

import gc
import signal
import socket
import threading
from functools import partial
from typing import get_args

from fnnlab_service.app import create_app
from fnnlab_service.classroom.collecting import remake_datasets
from fnnlab_service.delivery.dispatcher import Dispatcher
from fnnlab_service.delivery.webhooks import Webhooks
from fnnlab_service.hosting import admin_token
from fnnlab_service.hosting.backups import DailyBackups
from fnnlab_service.hosting.http_server import serve
from fnnlab_service.hosting.listener import listen, local_url
from fnnlab_service.hosting.upkeep import repeat
from fnnlab_service.http.lab import Lab
from fnnlab_service.store.migrations import migrate
from fnnlab_service.store.store import Store
from fnnlab_service.studies.choosing import conclude
from fnnlab_shared.logs import log, start_logging
from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.lms import WebhookEvent
from fnnlab_shared.startup import once_reachable, redis_url
from fnnlab_shared.store.archive import attach
from fnnlab_shared.store.connection import Connection


def serve_api(settings: Settings, inherited_socket: int | None) -> None:
    start_logging("api", settings.log_level)
    url = redis_url(settings)
    is_private = url.startswith("unix:") and settings.redis_dir.exists()
    store = Store(Connection(url), settings, settings.redis_dir if is_private else None)
    once_reachable(store.connection.check_whole, keep_trying=lambda: True)
    migrate(store.connection)
    if inherited_socket is None:
        attach(store.connection, settings.archive_url and settings.archive)
        listener = listen(settings.host, settings.port)
        token_file = admin_token.establish(store, settings)
        log.warning("API listening", url=local_url(listener), admin_token_file=str(token_file))
    else:
        listener = socket.socket(fileno=inherited_socket)

    lab = Lab(store, settings)
    app = create_app(lab)
    store.events.start()
    _dispatcher(lab).start()
    threading.Thread(target=lab.signer.keys, daemon=True).start()  # made at the first start
    for chore in (store.classes.delete_expired, store.erasure.carry_out, lab.classwork.close_due):
        repeat(chore)
    repeat(lambda: remake_datasets(store))
    repeat(store.mover.tidy, 0.5)
    repeat(store.pictures.sweep, 3600)
    if inherited_socket is None and "daily_backups" in settings.model_fields_set:
        DailyBackups(store, settings, None).start()  # only if asked: there may be many APIs

    def stop(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        lab.waiters.release_all()
        raise SystemExit

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    gc.freeze()  # or every full collection would go through all the modules, and stall requests
    serve(app, listener, settings)


def _dispatcher(lab: Lab) -> Dispatcher:
    senders = dict.fromkeys(get_args(WebhookEvent), Webhooks(lab.classwork, lab.outgoing).send)
    choose = partial(conclude, lab.store, lab.settings)
    return Dispatcher(
        lab.store,
        {
            **senders,
            "choose": choose,
            "score": lab.scores.send,
            "roster": lab.rosters.fetch,
        },
    )
