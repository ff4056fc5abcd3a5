import io
from types import SimpleNamespace

from fnnlab_service.hosting.greeting import greet
from fnnlab_shared.local import LocalServer


def test_the_rooms_qr_code_goes_through_a_windows_pipe(monkeypatch, tmp_path):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr("sys.stdout", pipe)
    settings = SimpleNamespace(data_dir=tmp_path, redis_url=None, workers=1)
    store = SimpleNamespace(keys=SimpleNamespace(issue_ticket=lambda *_: "ticket"))
    server = LocalServer("http://localhost:8000", "", "http://room.example:8000")
    greet(settings, server, store, None, as_json=False)
    assert len(pipe.buffer.getvalue().splitlines()) > 25
