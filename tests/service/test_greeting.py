import io
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from fnnlab_service.hosting import listener
from fnnlab_service.hosting.greeting import greet
from fnnlab_shared import machine
from fnnlab_shared.local import LocalServer
from fnnlab_shared.plots.slips import slips_page
from fnnlab_shared.settings import Settings
from fnnlab_shared.specs.people import Slip


@pytest.mark.parametrize("host", ["room.example", "localhost", "127.0.0.1", "[::1]"])
def test_a_qr_code_is_shown_only_of_what_the_room_reaches_and_fits_a_windows_pipe(
    monkeypatch, tmp_path, host
):
    pipe, url = io.TextIOWrapper(io.BytesIO(), "cp1252"), f"http://{host}:8000"
    monkeypatch.setattr("sys.stdout", pipe)
    store = SimpleNamespace(keys=SimpleNamespace(issue_ticket=lambda *_: "ticket"))
    server = LocalServer("http://localhost:8000", "", url)
    greet(Settings(data_dir=tmp_path), server, store, None, None, as_json=False)
    on_screen = len(pipe.buffer.getvalue().splitlines()) > 25
    on_paper = "QR code" in slips_page("10b", url, [Slip(pseudonym="Otter 1", token="ABC")])
    assert on_screen == on_paper == (host == "room.example")


def test_the_admins_link_stays_out_of_the_systems_log(monkeypatch, tmp_path, capsys):
    store = SimpleNamespace(keys=SimpleNamespace(issue_ticket=lambda *_: "s3cret"))
    server, settings = LocalServer("http://localhost:8000", "", None), Settings(data_dir=tmp_path)
    monkeypatch.delenv("JOURNAL_STREAM", raising=False)
    greet(settings, server, store, None, None, as_json=False)
    assert "s3cret" in capsys.readouterr().out
    monkeypatch.setenv("JOURNAL_STREAM", "8:1234")
    greet(settings, server, store, None, None, as_json=False)
    assert "s3cret" not in capsys.readouterr().out


@pytest.mark.parametrize("mode", ["nat", "mirrored", None])
def test_wsls_address_is_offered_to_the_room_only_if_it_is_windowss_own(
    monkeypatch, tmp_path, mode
):
    if mode:
        (tmp_path / "wslinfo").write_text(f"#!/bin/sh\necho {mode}\n")
        (tmp_path / "wslinfo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("platform.release", lambda: "6.6.87.2-microsoft-standard-WSL2")
    found = listener.room_url(SimpleNamespace(getsockname=lambda: ("192.0.2.7", 8642)))
    assert found == ("http://192.0.2.7:8642" if mode == "mirrored" else None)


@pytest.mark.parametrize(
    ("files", "workers"),
    [
        ({"memory.max": "max", "cpu.max": "max 100000"}, 16),
        ({"memory.max": "2147483648"}, 2),
        ({"memory/memory.limit_in_bytes": "500000000"}, 1),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
    ],
)
def test_the_number_of_workers_follows_a_containers_limits(monkeypatch, tmp_path, files, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("os.sysconf", lambda _: 200_000)  # pages, and bytes in each
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert machine.usual_workers(tmp_path) == workers


def test_compose_passes_on_every_setting_that_makes_sense_in_a_container():
    text = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    passed = {name.lower() for name in re.findall(r"^    FNNLAB_(\w+):", text, re.MULTILINE)}
    its_own = {"host", "port", "data_dir", "workers", "install_redis", "pulse_file"}
    assert passed == Settings.model_fields.keys() - its_own
