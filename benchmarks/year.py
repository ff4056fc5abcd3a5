"""A school's year on one server: `./run bench year [RUNS] [--minutes M] [--light] [--folder DIR]`.

Forty classes of 30 take turns at lessons, in which each pupil runs 10 comparisons and saves an
answer. No two runs share a computation. Each is the first lesson's, which keeps about 250 KB, so
100,000 need 25 GB of disk. With --light they are short and keep about 10 KB: records, schedule and
moves are the same, but the disk and the workers have far less to do.
"""

import argparse
import hashlib
import json
import shutil
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path

import numpy as np
import psutil

from benchmarks.capacity import cpu_seconds
from benchmarks.workloads import timed, verdict
from tests.harness import Stack, eventually, fingerprint

CLASSES, SEATS, COMPARISONS = 40, 30, 10
USUAL = {"dataset": "ce-vs-mse"}
LIGHT = USUAL | {"training": {"epochs": 20}, "heatmaps": {"resolution": 16, "frames": 3}}
ROUNDS = 51
MB = 1e6


class School:
    def __init__(self, stack, base):
        self.stack, self.base, self.seeds = stack, base, count()
        admin = stack.client()
        self.classes = [admin.classes.create(f"class {n}", SEATS) for n in range(CLASSES)]
        self.timetable, self.runs, self.answers, self.samples = cycle(self.classes), 0, {}, {}

    def lesson(self):
        classroom = next(self.timetable)
        assignment = self.stack.client().assignments.create(classroom.id, "regions-by-hand").id
        with ThreadPoolExecutor(6) as pool:
            made = list(pool.map(lambda seat: self._work(seat, assignment), classroom.seats))
        self.runs += SEATS * 2 * COMPARISONS
        self.samples[made[0]] = digest(self.stack, made[0])

    def _work(self, seat, assignment):
        """One request for all comparisons, so that the benchmark leaves the cores to the server."""
        with self.stack.client(seat.token) as pupil:
            vary = {"loss": ["cce", "mse"], "seed": [next(self.seeds) for _ in range(COMPARISONS)]}
            base = {"heatmaps": {"frames": 30}} | self.base  # a large study would keep none
            study = pupil.submit_study(base, vary=vary, choose=False).wait(600)
            pupil.assignments.save_draft(assignment, "why-smooth", words := f"words of {seat.id}")
            self.answers[seat.token] = assignment, words
            return study.runs[0].id

    def lost(self, stack):
        """How many runs, sampled results and latest answers are not as they were."""
        lost = self.runs - stack.client().status().runs
        lost += sum(digest(stack, run_id) != then for run_id, then in self.samples.items())
        for token, (assignment, words) in self.answers.items():
            with stack.http(token) as http:
                lost += words not in http.get(f"/assignments/{assignment}").text
        return lost


def digest(stack, run_id):
    with stack.http() as http:
        return hashlib.sha256(repr(fingerprint(http, run_id)).encode()).digest()


def memory(stack):
    """Of all processes, with shared pages counted once."""
    total = 0
    try:
        for process in (psutil.Process(stack.process.pid), *stack.children()):
            facts = process.memory_full_info()
            total += getattr(facts, "pss", facts.rss)
    except psutil.Error:
        pass
    return total / MB


def latencies(school):
    """Medians in ms, for one pupil. The CPU time depends less on what else the machine does."""
    token, (assignment, words) = next(iter(school.answers.items()))
    pupil, http = school.stack.client(token), school.stack.http(token)
    runs = []
    steps = {
        "train a run": lambda: runs.append(pupil.train(USUAL, seed=next(school.seeds))),
        "read a heatmap": lambda: http.get(f"/runs/{runs[-1].id}/heatmaps/last.bin"),
        "list runs": lambda: http.get("/runs?limit=20"),
        "open a lesson": lambda: http.get(f"/assignments/{assignment}"),
        "save an answer": lambda: pupil.assignments.save_draft(
            assignment, "why-smooth", words + str(len(runs))
        ),
    }
    before = cpu_seconds(school.stack)
    times = [[timed(step)[0] for step in steps.values()] for _ in range(ROUNDS)]
    spent = {kind: now - before[kind] for kind, now in cpu_seconds(school.stack).items()}
    cpu = {f"CPU for all five, {kind}": each / ROUNDS * 1e3 for kind, each in spent.items()}
    school.runs += len(runs)
    return dict(zip(steps, np.median(times, axis=0) * 1e3, strict=True)) | cpu


def first_read(school):
    """How many ms longer the first read of a moved run takes than one from Redis."""
    stack, http, times = school.stack, school.stack.http(), {True: [], False: []}
    for classroom in school.classes:
        listed = stack.redis.zrange(f"fnnlab:runs:{classroom.id}", 0, -1)
        for run_id in (each.decode() for each in listed[5:25] + listed[-25:-5]):
            computation = stack.redis.hget(f"fnnlab:run:{run_id}", "computation").decode()
            is_moved = stack.redis.hexists(f"fnnlab:computation:{computation}", "file")
            times[is_moved].append(timed(lambda r=run_id: http.get(f"/runs/{r}/heatmaps/0.bin"))[0])
    return (np.median(times[True]) - np.median(times[False])) * 1e3


def backup(school, folder):
    """Its time, and the longest that saving an answer took meanwhile."""
    token, (assignment, words) = next(iter(school.answers.items()))
    pupil, waits = school.stack.client(token), [0]
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(timed, lambda: school.stack.cli("backup", folder, "--json", timeout=3600))
        while not job.done():
            draft = f"{words} {len(waits)}"
            waits.append(
                timed(lambda d=draft: pupil.assignments.save_draft(assignment, "why-smooth", d))[0]
            )
            time.sleep(0.05)
    seconds, result = job.result()
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["file"], seconds, max(waits)


def examine(school, folder):
    stack = school.stack
    figures = {f"{name}, ms": ms for name, ms in latencies(school).items()}
    figures = {"runs": school.runs, "memory, all processes, MB": memory(stack)} | figures
    figures["load of the machine"], status = psutil.getloadavg()[0], stack.client().status()
    figures |= {"in Redis, MB": status.memory_bytes / MB, "store, MB": status.store_bytes / MB}
    (backups := folder / "backups").mkdir()
    saved, figures["backup, s"], figures["longest wait in it, s"] = backup(school, backups)
    stack.stop()
    copy = Stack(folder / "copy")
    figures["restore, s"], result = timed(lambda: copy.cli("restore", saved, timeout=3600))
    assert result.returncode == 0, result.stderr
    with copy:
        figures["lost in the restored copy"] = school.lost(copy)
    for each in (copy.folder, backups):
        shutil.rmtree(each)
    figures["restart, s"] = timed(stack.start)[0]
    figures["lost after the restart"] = school.lost(stack)
    print(json.dumps(figures))
    return figures


def records_bytes(stack):
    """What Redis holds apart from the results that have yet to move."""
    return stack.redis.info("memory")["used_memory"] - int(stack.redis.get("fnnlab:resident-bytes"))


def main(runs, minutes, light, folder):
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        Stack(Path(scratch) / "school") as stack,
    ):
        school, peaks, over = School(stack, LIGHT if light else USUAL), [0], threading.Event()

        def watch():
            while not over.wait(0.5):
                peaks.append(memory(stack))

        threading.Thread(target=watch, daemon=True).start()
        school.lesson()
        september, deadline = examine(school, Path(scratch)), time.monotonic() + 60 * minutes
        marks = []
        while school.runs < runs and time.monotonic() < deadline:
            school.lesson()
            if stack.redis.exists("fnnlab:files"):
                marks.append((school.runs, records_bytes(stack)))
            print(f"{school.runs:,} runs, {peaks[-1]:.0f} MB", flush=True)
        eventually(lambda: int(stack.redis.get("fnnlab:resident-bytes")) <= 200 * MB, 600)
        slower = first_read(school) if marks else None
        july = examine(school, Path(scratch))
        over.set()
    for name, figure in september.items():
        print(f"{name:32}{figure:12,.1f}{july[name]:12,.1f}")
    verdict("Peak memory of all processes", max(peaks), 1500, "MB", at_most=True)
    verdict("Longest wait during a backup", july["longest wait in it, s"], 1, "s", at_most=True)
    if len(marks) > 1:
        each = np.polyfit(*zip(*marks, strict=True), 1)[0] / 1e3
        verdict("Memory for a moved run", each, 5, "KB", at_most=True)
        verdict("First read of a moved run, more by", slower, 20, "ms", at_most=True)
    return any(each[name] for each in (september, july) for name in each if "lost" in name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="?", type=int, default=100_000)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="to play at most")
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--folder", help="on a real disk, if the temporary folder is not")
    raise SystemExit(main(**vars(parser.parse_args())))
