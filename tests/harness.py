"""Real servers for tests and benchmarks. Everything listens on loopback or a unix socket."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import redis
import requests

from fnnlab import Client
from fnnlab_service.hosting import redis_program
from fnnlab_shared.local import LocalServer
from fnnlab_shared.orphan_proof import OrphanProofProcess

FNNLAB = [sys.executable, "-m", "fnnlab"]
ADMIN = "admin-token-for-tests"
QUICK = {"dataset": "moons", "training": {"epochs": 20}, "heatmaps": {"resolution": 8, "frames": 3}}


def long_run(seed, epochs=100_000):
    """A minute or so of training."""
    return {
        "dataset": "ce-vs-mse",
        "seed": seed,
        "architecture": {"hidden": [128, 64]},
        "training": {"epochs": epochs, "learning_rate": 0.05},
    }


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(folder, **settings):
    """No setting, login or local server of the person running the tests gets in."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("FNNLAB_", "AWS_"))}
    own = {f"FNNLAB_{name.upper()}": str(value) for name, value in settings.items() if value}
    places = {"FNNLAB_DATA_DIR": str(folder / "data"), "XDG_CONFIG_HOME": str(folder / "config")}
    return inherited | places | own


class Http(requests.Session):
    def __init__(self, url, token):
        super().__init__()
        self.url, self.trust_env = url, False
        if token:
            self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **options):
        return super().request(method, f"{self.url}/api/v1{url}", **{"timeout": 60} | options)


class Stack:
    """`fnnlab serve`, started as a user would start it."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        defaults = {
            "admin_token": ADMIN,
            "workers": 2,
            "port": free_port(),
            "allowed_hosts": "localhost",
            "daily_backups": "no",
        }
        self.env = environment(self.folder, **defaults | settings)
        self.data_dir, self.log = self.folder / "data", self.folder / "log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log.open("ab") as log:
            command = [*FNNLAB, "serve", "--json"]
            self.process = OrphanProofProcess(
                command, env=self.env, stdout=subprocess.PIPE, stderr=log
            )
        greeting = self.process.stdout.readline()
        assert greeting, self.log.read_text()
        self.url, self.link = (json.loads(greeting)[name] for name in ("url", "link"))
        self.redis_url = LocalServer.find(self.data_dir).redis_url
        self.redis = redis.from_url(self.redis_url)
        return self

    def stop(self):
        if not self.process.stdout.closed:
            self.process.terminate()
            self.process.finish(15)

    def client(self, token=ADMIN):
        return Client(self.url, token)

    def http(self, token=ADMIN):
        return Http(self.url, token)

    def seats(self, count):
        """A new class, and a client for each of its seats."""
        classroom = self.client().classes.create("test class", count)
        return classroom, [self.client(seat.token) for seat in classroom.seats]

    def children(self, kind=""):
        """The live processes whose command holds "redis", "api" or "worker"; or all of them."""
        mark = {"api": "fnnlab_service api", "worker": "-m fnnlab_worker", "redis": "-server"}
        found = []
        for child in psutil.Process(self.process.pid).children(recursive=not kind):
            try:
                if mark.get(kind, "") in " ".join(child.cmdline()) and is_alive(child):
                    found.append(child)
            except psutil.Error:
                continue
        return found

    def cli(self, *words, **options):
        return run_cli(words, self.env, **{"cwd": self.folder} | options)


class BareRedis:
    """A Redis that somebody else runs."""

    def __init__(self, folder, *options):
        folder.mkdir(exist_ok=True)
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}"
        program = redis_program.locate(install=False)
        self.command = [program, "--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder)]
        self.command += options or ["--appendonly", "yes", "--appendfsync", "always"]
        self.client = redis.from_url(self.url)

    def __enter__(self):
        self.process = OrphanProofProcess(self.command, stdout=subprocess.DEVNULL)
        eventually(self._answers)
        return self

    def __exit__(self, *_):
        if not self.process.stdin.closed:
            self.process.finish(0)

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def run_cli(words, env, **options):
    options = {"input": "", "timeout": 120} | options
    command = [*FNNLAB, *map(str, words)]
    result = subprocess.run(command, env=env, capture_output=True, text=True, **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def fingerprint(http, run_id):
    """Everything that is stored of a run's results, to compare bit for bit."""
    path = f"/runs/{run_id}"
    epochs = http.get(f"{path}/heatmaps").json()["epochs"]
    return {
        "summary": http.get(path).json()["summary"],
        "metrics": http.get(f"{path}/metrics").content,
        "heatmaps": {epoch: http.get(f"{path}/heatmaps/{epoch}.bin").content for epoch in epochs},
        "weights": http.get(f"{path}/weights").content,
    }
