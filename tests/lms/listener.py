"""Servers that a test starts on loopback, for fnnlab to call."""

import logging
import threading

from flask import Flask, request
from werkzeug.serving import make_server

logging.getLogger("werkzeug").setLevel(logging.ERROR)


class Listener:
    def __init__(self, tls=None):
        self.app = Flask(__name__)
        self.server = make_server("127.0.0.1", 0, self.app, threaded=True, ssl_context=tls)
        self.port = self.server.server_port
        self.url = f"http://localhost:{self.port}"  # to a browser, another site than 127.0.0.1

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()


class Receiver(Listener):
    """Keeps each request that it is sent, and answers what `reply` returns."""

    def __init__(self, reply=lambda: ("", 204), tls=None):
        super().__init__(tls)
        self.received, self.reply = [], reply

        @self.app.route("/", methods=["GET", "POST"])
        def receive():
            self.received.append((request.get_data(), dict(request.headers)))
            return self.reply()
