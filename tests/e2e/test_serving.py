import gzip
import json
import os
import stat
import subprocess
from contextlib import ExitStack

import msgpack
import pytest
import requests

from fnnlab import Client
from fnnlab_shared.orphan_proof import OrphanProofProcess
from tests.harness import (
    ADMIN,
    FNNLAB,
    QUICK,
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


def test_without_redis_the_exact_command_is_printed_and_yes_runs_it(tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    brew = tools / "brew"
    brew.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/asked\n')
    brew.chmod(0o755)
    env = environment(tmp_path, port=free_port()) | {
        "PATH": str(tools),
        "XDG_CACHE_HOME": str(tools),
    }
    result = run_cli(["serve"], env)
    assert (result.returncode, "  brew install redis\n" in result.stderr) == (1, True)
    assert not (tmp_path / "asked").exists()
    assert "Installing Redis failed" in run_cli(["serve", "--yes"], env).stderr
    assert (tmp_path / "asked").read_text() == "install redis\n"


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--appendonly", "no"], "appendonly yes"),
        (
            ["--appendonly", "yes", "--maxmemory-policy", "allkeys-lru"],
            "maxmemory-policy noeviction",
        ),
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


def test_a_backup_of_a_busy_server_restores_whole_and_its_work_goes_on(tmp_path):
    file = tmp_path / "school.backup"
    with Stack(tmp_path / "old") as old:
        classroom, [seat] = old.seats(1)
        done, busy = seat.train(QUICK), seat.submit(long_run(seed=1, epochs=9000))
        assert old.cli("backup", file).returncode == 0
        assert not busy.refresh().state.ended
        assert "Stop the server" in old.cli("restore", file).stderr
        expected = [fingerprint(old.http(), run.wait().id) for run in (done, busy)]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    new = Stack(tmp_path / "new")
    assert new.cli("restore", file).returncode == 0
    assert "--replace" in new.cli("restore", file).stderr
    damaged = {
        "whole fnnlab backup": file.read_bytes()[:-9],
        "newer fnnlab": gzip.compress(msgpack.packb([b"fnnlab backup", 99])),
    }
    for advice, content in damaged.items():
        file.write_bytes(content)
        assert advice in new.cli("restore", file, "--replace").stderr
    with new:
        runs = list(new.client(seat.token).runs())[::-1]
        assert [fingerprint(new.http(), run.wait().id) for run in runs] == expected
        assert new.client().classes.get(classroom.id).join_code == classroom.join_code
