"""300 runs through 40 kills, while every result moves to a file: none may be lost or differ."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.workloads import timed
from fnnlab_shared.store.archive import Folder
from tests.harness import Stack, eventually, fingerprint, long_run
from tests.storing import all_moved

RUNS = 300
KILLS = ["worker"] * 25 + ["redis"] * 5 + ["api"] * 10  # it is the API that moves results


def spec(seed):
    """Each takes several turns, so that kills fall between checkpoints."""
    if seed % 2:
        return long_run(seed, epochs=1600)
    return {
        "dataset": "ce-vs-mse",
        "seed": seed,
        "training": {"batch_size": 32, "learning_rate": 0.05},
    }


def play(kills):
    moving = {"max_memory_mb": "0"} if kills else {}
    with tempfile.TemporaryDirectory() as folder, Stack(folder, **moving) as stack:
        classroom, pupils = stack.seats(30)
        with ThreadPoolExecutor(1) as pool:  # submitting goes on through the first kills
            submitted = pool.submit(lambda: [pupils[n % 30].submit(spec(n)) for n in range(RUNS)])
            for kind in kills:
                time.sleep(random.uniform(0.3, 1.2))
                random.choice(eventually(lambda kind=kind: stack.children(kind))).kill()
            runs = submitted.result()
        assert not kills or stack.client().status().waiting, "the work ended before the kills did"
        statuses = [run.wait(600).status for run in runs]
        state, http = stack.client().status(), stack.http()
        print(
            f"{len(kills)} kills: {statuses.count('finished')} of {state.runs} runs finished, "
            f"{state.totals.get('turns_lost', 0)} of {state.totals['turns']:,} turns were repeated"
        )
        if kills:
            all_moved(stack)
        found = [fingerprint(http, run.id) for run in runs]
        files = stack.redis.scard("fnnlab:files")
        stack.client().classes.delete_runs(classroom.id)
        eventually(lambda: not stack.client().status().erasure_pending)
        left = list(Folder(stack.data_dir / "archive").names())
        print(
            f"{files} files were in the archive, and {len(left)} are left after deleting the runs"
        )
        assert not left
        return found


def resuming():
    """Seconds from killing every process of a kind until the run has moved on."""
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        run = stack.client().submit(long_run(0))
        for kind in ("worker", "redis"):
            eventually(lambda: run.refresh().state.epoch)
            for process in stack.children(kind):
                process.kill()
            killed, epoch = time.monotonic(), run.refresh().state.epoch
            eventually(lambda epoch=epoch: run.refresh().state.epoch > epoch)
            print(f"work resumes {time.monotonic() - killed:.1f} s after killing {kind}")


def large_backup():
    """Eight large runs in Redis itself, and the longest that a write waits during their backup."""
    with tempfile.TemporaryDirectory() as folder, Stack(folder, max_memory_mb=1000) as stack:
        client, waits = stack.client(), []
        wide = {"architecture": {"hidden": [1024, 1024]}, "training": {"epochs": 40}}
        for run in [client.submit("moons", seed=seed, **wide) for seed in range(8)]:
            run.wait(600)
        classroom = client.classes.create("class", 1)
        with ThreadPoolExecutor(1) as pool:
            job = pool.submit(timed, lambda: stack.cli("backup", "backup").check_returncode())
            while not job.done():
                waits.append(timed(lambda: client.classes.change(classroom.id, name="other"))[0])
                time.sleep(0.02)
        print(
            f"a backup of {client.status().memory_bytes / 1e6:.0f} MB takes "
            f"{job.result()[0]:.0f} s, and a write waits at most {max(waits):.2f} s"
        )


if __name__ == "__main__":
    random.seed(1)
    resuming()
    large_backup()
    calm, stormy = play([]), play(random.sample(KILLS, len(KILLS)))
    different = sum(a != b for a, b in zip(calm, stormy, strict=True))
    print(f"{different} of {RUNS} results differ")
    raise SystemExit(different > 0)
