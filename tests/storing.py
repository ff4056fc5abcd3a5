"""What the tests of the store share: a store with no server around it, a real S3, a small disk."""

import os
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import pytest

from fnnlab_service.hosting.redis_program import fetched
from fnnlab_service.store.submissions import Owner
from fnnlab_shared.orphan_proof import OrphanProofProcess
from fnnlab_shared.results.frames import Frame
from fnnlab_shared.results.progress import Ending, Progress
from tests.harness import eventually, free_port
from tests.training import plan

ADMIN_OWNER = Owner("admin", None)
RCLONE = "1.73.3"


def finish_next(store, size=1000):
    """Stands in for a worker, with random results."""
    frames = [Frame(epoch, os.urandom(size), os.urandom(size)) for epoch in (0, 7)]
    done = Progress(7, os.urandom(100), frames, b"", None)
    assert store.turns.commit(
        store.turns.claim(), replace(done, ending=Ending("finished", None, None))
    )


def finished(store, seed, size=1000, owner=ADMIN_OWNER):
    [run_id] = store.submit.runs([(owner, plan(dataset="moons", seed=seed))], None)
    finish_next(store, size)
    return store.runs.get([run_id])[0]


def results_of(store, run):
    read, computation = store.results, run.computation
    frames = {
        (kind, epoch): read.frame(computation, kind, epoch)
        for kind in ("weights", "heatmaps")
        for epoch in (*read.frame_epochs(computation), 99)
    }
    read.table.cache_clear()
    return read.metrics(computation, 10, 60), frames, read.table(run.table).digest


def all_moved(stack):
    eventually(lambda: not stack.redis.exists("fnnlab:resident"))


class S3:
    """rclone's server, on loopback. It keeps each object as a file under `bucket`."""

    url = "s3://school/results"

    def __init__(self, folder):
        self.bucket, self.port = folder / "school", free_port()
        self.bucket.mkdir(parents=True)
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": "key",
            "AWS_SECRET_ACCESS_KEY": "secret",
        }

    def __enter__(self):
        return self.start()

    def start(self):
        options = ["--addr", f"127.0.0.1:{self.port}", "--auth-key", "key,secret", "--config", ""]
        command = [str(fetched("rclone", RCLONE)), "serve", "s3", *options, str(self.bucket.parent)]
        self.process = OrphanProofProcess(command, stderr=subprocess.DEVNULL)
        eventually(self._listens)
        return self

    def __exit__(self, *_):
        self.process.finish(0)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    if subprocess.call(mount, stderr=subprocess.DEVNULL):
        pytest.skip("only root on Linux can mount a small disk")
    try:
        yield folder
    finally:
        subprocess.call(["umount", "--lazy", folder])


def fill(disk, leaving):
    """As another program would."""
    assert disk.is_mount()
    with (disk / "filler").open("ab", buffering=0) as file:
        facts = os.statvfs(disk)
        file.write(bytes(max(facts.f_bavail * facts.f_frsize - leaving, 0)))
