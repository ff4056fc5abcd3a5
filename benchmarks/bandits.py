"""Bandits: the cost estimate against CPU time, a plain Python loop, and a class over HTTP."""

import math
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.workloads import timed
from fnnlab_service.studies.bandits import complete_bandit
from fnnlab_shared.results.bandits import seconds_for
from fnnlab_shared.specs.bandits import BanditRequest
from fnnlab_worker.engine.playing import Playing
from tests.harness import Stack

SIZES = [(4, 50, 200), (4, 1000, 200), (10, 1000, 2000), (2, 20_000, 1), (26, 50, 19_000)]


def cpu_seconds(action):
    start = time.process_time()
    action()
    return time.process_time() - start


def by_loop(arms, steps, repeats):
    """ε-greedy as a worksheet would have it."""
    for _ in range(repeats):
        wins, pulls, every = [0] * len(arms), [0] * len(arms), range(len(arms))
        for _ in range(steps):
            scores = [w / n if n else math.inf for w, n in zip(wins, pulls, strict=True)]
            arm = random.choice(every) if random.random() < 0.1 else scores.index(max(scores))
            pulls[arm] += 1
            wins[arm] += random.random() < arms[arm]


def engine():
    for arms, steps, repeats in SIZES:
        size = {"arms": np.linspace(0.1, 0.8, arms).tolist(), "steps": steps, "repeats": repeats}
        specs = [
            complete_bandit(BanditRequest(**size, policy=policy))
            for policy in (None, {"kind": "epsilon-greedy"})
        ]
        four, one = (cpu_seconds(lambda s=spec: Playing(s).advance(math.inf)) for spec in specs)
        print(
            f"{arms} arms, {steps:,} steps, {repeats:,} repeats: all four {four:.3f} s, estimated "
            f"{seconds_for(specs[0]):.3f} s; ε-greedy {one:.3f} s, as a loop "
            f"{cpu_seconds(lambda size=size: by_loop(**size)):.3f} s"
        )


def whole_class():
    def play(seat):
        game = seat.new_game()
        return [timed(lambda n=n: game.pull(n % 4))[0] for n in range(50)]

    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        _, seats = stack.seats(30)
        print(f"A pull: {1000 * np.median(play(seats[0])):.1f} ms")
        with ThreadPoolExecutor(len(seats)) as pool:
            print(f"30 games at once: {timed(lambda: list(pool.map(play, seats)))[0]:.1f} s")
            jobs = pool.map(lambda n: seats[n].simulate(seed=n).findings(), range(30))
            print(f"30 default bandits with findings: {timed(lambda: list(jobs))[0]:.1f} s")


if __name__ == "__main__":
    engine()
    whole_class()
