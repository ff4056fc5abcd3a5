"""How long one pupil waits: on an idle service, and behind a flood and several long runs."""

import math
import random
import tempfile
import time
from itertools import count

import numpy as np

from benchmarks.workloads import MOST_MB, WORKLOADS, examples, timed, verdict
from fnnlab_worker.engine.recorder import Recorder
from tests.harness import Stack, long_run, run_cli

WORKSHEET = WORKLOADS["worksheet"]
FLOOD = 200
seeds = count(1000)


def waits(pupils, before_each=lambda: None):
    seconds = []
    for pupil in pupils:
        before_each()
        time.sleep(random.uniform(0, 0.1))  # not in step with the workers' turns
        seconds.append(timed(lambda p=pupil: p.train(WORKSHEET, seed=next(seeds)))[0])
    return np.array(seconds) * 1e3


def first_frame(pupil):
    run = pupil.submit(long_run(next(seeds)))
    next(run.epochs())
    run.heatmap(0)
    return run


def main():
    with tempfile.TemporaryDirectory() as folder, Stack(folder, max_seat_mb=1000) as stack:
        classroom, (flooder, *others) = stack.seats(71)
        pupils, patient = others[:40], others[40:]
        data = examples("worksheet")
        engine = (
            np.median([timed(lambda: Recorder(data).advance(math.inf))[0] for _ in range(9)]) * 1e3
        )
        idle = np.median(waits(pupils))
        verdict(
            f"One run on an idle service: {idle:.0f} ms, over the engine",
            idle - engine,
            30,
            "ms",
            at_most=True,
        )

        firsts = []
        for pupil in pupils[:10]:
            seconds, run = timed(lambda p=pupil: first_frame(p))
            firsts.append(seconds * 1e3)
            run.cancel()
            time.sleep(0.2)
        verdict("First metrics and frame of a long run", np.median(firsts), 100, "ms", at_most=True)
        helps = [timed(lambda: run_cli(["--help"], stack.env))[0] for _ in range(9)]
        verdict("fnnlab --help", np.median(helps) * 1e3, 200, "ms", at_most=True)

        def keep_flooding():
            for _ in range(FLOOD - flooder.seats.get(classroom.seats[0].id).unfinished):
                flooder.submit(WORKSHEET, seed=next(seeds))

        long_runs = []
        for total in (4, 30):
            long_runs += [p.submit(long_run(next(seeds))) for p in patient[len(long_runs) : total]]
            keep_flooding()
            extra = waits(pupils, keep_flooding) - idle
            progress = min(run.refresh().state.epoch for run in long_runs)
            print(
                f"median {np.median(extra):+.0f} ms; the slowest long run is at epoch {progress:,}"
            )
            what = f"Behind {FLOOD} waiting and {total} long runs, 95th percentile"
            verdict(what, np.percentile(extra, 95), 500, "ms", at_most=True)
        print(f"cancel: {timed(lambda: long_runs[0].cancel())[0] * 1e3:.0f} ms")
        for kind in ("api", "worker"):
            memory = max(process.memory_info().rss for process in stack.children(kind))
            verdict(
                f"Memory of the {kind} after that", memory / 1e6, MOST_MB[kind], "MB", at_most=True
            )


if __name__ == "__main__":
    main()
