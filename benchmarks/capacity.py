"""One worker against two, what a run costs Redis and the API, and memory over 10,000 runs."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

from benchmarks.workloads import MOST_MB, timed, verdict
from tests.harness import QUICK, Stack

SEATS = 30
RUNS_A_MINUTE = 2  # a pupil who compares two networks every minute
HEADROOM = 0.5
SHOWING = ("", "/points", "/metrics", "", "/heatmaps.bin?gzip=true", "/confusion", "/captions")


def watch(pupil, seed):
    study = pupil.submit_study("ce-vs-mse", vary={"loss": ["cce", "mse"]}, seed=seed)
    return pupil.token, [run.id for run in study.wait()]


def read(stack, token, run_ids):
    """Asks for what the page does, after Compare."""
    with stack.http(token) as http:
        for run_id in run_ids:
            for tail in SHOWING:
                http.get(f"/runs/{run_id}{tail}").raise_for_status()


def cpu_seconds(stack):
    kinds = ("redis", "api", "worker")
    return {kind: sum(sum(p.cpu_times()[:2]) for p in stack.children(kind)) for kind in kinds}


def throughput(stack):
    """Runs a second, best of three."""
    rates = []
    for turn in range(3):
        seeds, pupils = range(100 * turn, 100 * turn + SEATS), stack.seats(SEATS)[1]
        with ThreadPoolExecutor(SEATS) as pool:
            rates.append(
                2 * SEATS / timed(lambda p=pupils, s=seeds: list(pool.map(watch, p, s)))[0]
            )
    return max(rates)


def cost(stack):
    pupils, client = stack.seats(2 * SEATS)[1], stack.client()
    before, stored = cpu_seconds(stack), client.status().store_bytes
    for seed, pupil in enumerate(pupils, 1000):  # one at a time, so that no cost is shared
        read(stack, *watch(pupil, seed))
    runs, after = 2 * len(pupils), cpu_seconds(stack)
    print(f"A run takes {(client.status().store_bytes - stored) / runs / 1e3:.0f} KB in Redis")
    for kind in before:
        seconds = (after[kind] - before[kind]) / runs
        served = HEADROOM * 60 / (seconds * RUNS_A_MINUTE)
        print(
            f"  {kind:7}{seconds * 1e3:6.1f} ms of CPU: one process, half busy, serves "
            f"{served:,.0f} pupils"
        )


def memory(stack):
    client, sizes = stack.client(), []
    for first in range(0, 10_000, 100):
        study = client.compare(
            QUICK, vary={"seed": range(first, first + 100)}, heatmaps={"frames": 3}
        )
        study.runs[0].predictions()
        study.delete()
        sizes.append(
            {
                k: max(p.memory_info().rss for p in stack.children(k)) / 1e6
                for k in ("api", "worker")
            }
        )
    for kind, last in sizes[-1].items():
        what = f"Memory, {kind}, 10,000 runs ({sizes[9][kind]:.0f} MB after 1,000)"
        verdict(what, last, MOST_MB[kind], "MB", at_most=True)


def main():
    rates = []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as folder, Stack(folder, workers=workers) as stack:
            rates.append(throughput(stack))
            print(
                f"{workers} worker(s): {rates[-1]:.1f} runs a second, {rates[-1] / rates[0]:.2f}×"
            )
            if workers == 2:
                cost(stack)
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        memory(stack)


if __name__ == "__main__":
    main()
