"""Requests go only to listeners that these tests start. Other addresses are judged, not called."""

import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
from flask import redirect
from werkzeug.serving import make_ssl_devcert

from fnnlab_service.delivery.outgoing import Outgoing, Trouble
from fnnlab_shared.errors import SetupError
from tests.lms.listener import Receiver


@pytest.mark.parametrize(
    "host",
    ["10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1",
     "2130706433", "[::1]", "[fd00::1]", "[fe80::1]", "[::ffff:10.0.0.1]", "[64:ff9b::a00:1]"],
)  # fmt: skip
def test_internal_ranges_are_refused_unless_allowed(host, monkeypatch):
    monkeypatch.delattr(socket, "socket")  # so nothing can be sent
    with pytest.raises(Trouble, match="FNNLAB_ALLOWED_HOSTS"):
        Outgoing("other.example").check(f"https://{host}/")
    Outgoing(f"other.example, {host}").check(f"https://{host}/")


def test_a_public_address_needs_https(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    Outgoing("").check("https://93.184.215.14/")
    with pytest.raises(Trouble, match="HTTPS"):
        Outgoing("").check("http://93.184.215.14/")


@pytest.mark.parametrize("start", ["http://localhost", "https://localhost", "https://127.0.0.1"])
def test_no_connection_is_made_to_loopback_by_default(start):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        port = listener.getsockname()[1]
        for allowed in ("", f"localhost:{port + 1} 127.0.0.1:{port + 1}"):
            with pytest.raises(Trouble, match="FNNLAB_ALLOWED_HOSTS"):
                Outgoing(allowed).send("GET", f"{start}:{port}/")
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_no_redirect_or_proxy_is_followed(monkeypatch):
    with Receiver() as other, Receiver(lambda: redirect(other.url, 307)) as first:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(Trouble, match="redirect"):
            Outgoing("localhost").send("POST", first.url)
        assert (len(first.received), other.received) == (1, [])


def test_an_endless_reply_is_cut_off():
    endless = Receiver(lambda: iter(lambda: b"x" * 65536, None))
    with endless, pytest.raises(Trouble, match="too large"):
        Outgoing("localhost").send("GET", endless.url)


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_reply_that_drips_is_cut_off(start):
    def drip(listener):
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(start)
            while True:
                connection.sendall(b"x")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=[listener], daemon=True).start()
        with pytest.raises(Trouble, match="in time"):
            Outgoing("127.0.0.1", seconds=0.3).send(
                "GET", f"http://127.0.0.1:{listener.getsockname()[1]}"
            )


def test_a_schools_own_authority_is_trusted_only_if_it_is_named(tmp_path):
    certificate, key = map(Path, make_ssl_devcert(str(tmp_path / "own"), host="localhost"))
    with Receiver(tls=(certificate, key)) as receiver:
        url = receiver.url.replace("http:", "https:")
        with pytest.raises(Trouble, match="FNNLAB_CA_FILE"):
            Outgoing("localhost").send("POST", url)
        Outgoing("localhost", certificate).send("POST", url)
        assert len(receiver.received) == 1
    with pytest.raises(SetupError, match="no certificate"):
        Outgoing("", key)
