import json
import os
import stat
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from fnnlab import Client
from fnnlab_service.hosting import redis_program
from fnnlab_shared.orphan_proof import OrphanProofProcess
from tests.harness import (
    ADMIN,
    FNNLAB,
    BareRedis,
    Http,
    Stack,
    environment,
    eventually,
    fingerprint,
    free_port,
    is_alive,
    long_run,
    run_cli,
)


def status_of(url):
    try:
        return requests.get(url).status_code
    except requests.ConnectionError:
        return None


def test_the_demo_shows_the_lesson_writes_a_report_and_leaves_nothing(tmp_path):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    env = environment(tmp_path, redis_url="redis://127.0.0.1:1") | {"TMPDIR": str(scratch)}
    result = run_cli(["demo"], env, cwd=tmp_path)
    assert result.returncode == 0
    assert "Cross entropy (CCE) reached 100%" in result.stdout
    assert "####" in result.stdout
    assert "data:image/gif" in (tmp_path / "fnnlab-report.html").read_text()
    assert list(scratch.iterdir()) == []


def test_the_admin_token_is_made_once_and_kept_private(tmp_path):
    deep = tmp_path / ("a long name with spaces " * 4)  # too long for a socket's path
    with Stack(deep, admin_token=None) as stack:
        file = stack.data_dir / "admin-token"
        token = file.read_text().strip()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        run = json.loads(stack.cli("train", "moons", "--json").stdout)
        assert stack.redis.config_get("port") == {"port": "0"}
        second = stack.cli("serve", "--port", "0")
        assert (second.returncode, "Another fnnlab server" in second.stderr) == (1, True)
    with Stack(deep) as stack:  # a new token, and the same admin
        assert [each.id for each in stack.client().runs()] == [run["id"]]
        assert stack.http(token).get("/me").status_code == 401


def test_killing_the_supervisor_leaves_no_orphan(own_stack):
    own_stack.client().submit(long_run(seed=1))
    # All but the watcher by which this test holds the supervisor.
    family = [p for p in own_stack.children() if os.getpgid(p.pid) != own_stack.process.pid]
    assert len(family) >= 4
    own_stack.process.kill()
    eventually(lambda: not any(map(is_alive, family)), 15)


def test_without_redis_valkey_is_offered_and_fetched_into_the_users_own_folder(tmp_path):
    stack = Stack(tmp_path, workers=1)
    env = stack.env | {"PATH": str(tmp_path / "empty"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    result = run_cli(["serve"], env)
    assert (result.returncode, "--yes fetches Valkey" in result.stderr) == (1, True)
    assert not (tmp_path / "cache").exists()
    backup = Path(__file__).parents[1] / "formats" / "1" / "backup"
    result = run_cli(["restore", backup], env | {"FNNLAB_INSTALL_REDIS": "yes"})
    assert result.stdout.startswith("Restored"), result.stderr
    assert list(tmp_path.glob("cache/fnnlab/valkey-server-*/bin/valkey-server"))
    if b"Redis server v=7." in subprocess.check_output([redis_program.locate(install=False), "-v"]):
        assert "written by another Redis or Valkey" in stack.cli("serve").stderr


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--appendonly", "no"], "appendonly yes"),
        (
            ["--appendonly", "yes", "--maxmemory-policy", "allkeys-lru"],
            "maxmemory-policy noeviction",
        ),
        (["--appendonly", "yes", "--rename-command", "BGREWRITEAOF", ""], "allow BGREWRITEAOF,"),
        ([], "newer fnnlab"),
    ],
)
def test_an_unsafe_redis_or_a_newer_store_is_refused(tmp_path, options, advice):
    with BareRedis(tmp_path, *options) as redis:
        redis.client.set("fnnlab:format", 99)
        for command in ("serve", "api", "worker"):
            result = run_cli(
                [command], environment(tmp_path, redis_url=redis.url, port=free_port())
            )
            assert (result.returncode, advice in result.stderr) == (1, True)
        assert redis.client.keys() == [b"fnnlab:format"]


def test_two_apis_and_two_workers_need_only_the_redis_url(tmp_path):
    with BareRedis(tmp_path / "redis") as redis, ExitStack() as cleanup:

        def host(name, command, **settings):
            env = environment(tmp_path / name, redis_url=redis.url, **settings)
            process = OrphanProofProcess([*FNNLAB, command], env=env, stderr=subprocess.DEVNULL)
            cleanup.callback(process.finish, 0)
            return process

        urls = []
        for name, token in (("first", ADMIN), ("second", None)):
            host(name, "api", port=(port := free_port()), admin_token=token)
            urls.append(f"http://127.0.0.1:{port}")
            eventually(lambda: status_of(f"{urls[-1]}/healthz"))
        assert status_of(f"{urls[1]}/readyz") == 503
        seat = Client(urls[0], ADMIN).classes.create("class", 1).seats[0]
        study = Client(urls[1], seat.token).submit_study(long_run(0, 3000), vary={"seed": [1, 2]})
        assert [run.state.place for run in study] == [1, 2]

        workers = [host(name, "worker") for name in ("third", "fourth")]
        eventually(lambda: Client(urls[1], ADMIN).status().training == 2)
        assert Client(urls[0], seat.token).study(study.id).wait().status == "finished"
        here, there = (fingerprint(Http(url, seat.token), study.runs[0].id) for url in urls)
        assert here == there
        for worker in workers:
            worker.terminate()
            assert worker.wait(15) == 0
        assert status_of(f"{urls[0]}/readyz") == 503
