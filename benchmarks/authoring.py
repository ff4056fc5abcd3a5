"""Writing, checking, passing on and correcting a lesson, on a small table and on a large one."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image

from benchmarks.workloads import timed
from tests.harness import Stack

LESSON = """
id = "own"
title = "Own"
variables = { seed.between = [1, 999], n.between = [2, 99] }
experiments.own = { spec = { dataset = "table.csv", seed = "{{seed}}" }, free = ["training.l2"] }
[[steps]]
title = "Train"
text = "![A photo](photo.jpg)"
view = "lab"
experiment = "own"
questions = [
  { id = "read", kind = "number", prompt = "?", value = { experiment = "own", read = "test.r2" } },
  { id = "twice", kind = "number", prompt = "{{n}}", value.formula = "2*n" },
]
"""


def report(what, action, repeats=3):
    print(f"{what}: {median(timed(action)[0] for _ in range(repeats)) * 1e3:,.0f} ms", flush=True)


def write_files(folder, rows):
    rng = np.random.default_rng(rows)
    x = rng.normal(size=(rows, 8)).round(3)
    table = np.column_stack([x, x[:, 0] * x[:, 1]])
    np.savetxt(folder / "table.csv", table, "%.3f", ",", header="a,b,c,d,e,f,g,h,y", comments="")
    small = Image.fromarray(rng.integers(0, 256, (90, 120, 3), np.uint8))
    small.resize((4000, 3000), Image.Resampling.BICUBIC).save(folder / "photo.jpg")
    (folder / "own.toml").write_text(LESSON)


def own_table(stack, folder, rows):
    write_files(folder, rows)
    lessons, http, file = stack.client().lessons, stack.http(), folder / "own.toml"
    print(f"--- {rows:,} rows and a photo of 12 megapixels")
    report("fnnlab lesson check", lambda: stack.cli("lesson", "check", file).check_returncode(), 1)
    draft = lessons.drafts.open(file)
    quick = f"/drafts/{draft.id}/check"
    report("the check after a change", lambda: http.post(quick, json={"rehearse": False}))
    lessons.drafts.publish(draft.id, replace=True)
    report("export", lambda: (folder / "own.fnnlab").write_bytes(lessons.export("own")))
    report("opening that file", lambda: lessons.upload(folder / "own.fnnlab"))


def correction(stack, count):
    teacher, (classroom, seats) = stack.client(), stack.seats(count)
    assignment, drafts = teacher.assignments.create(classroom.id, "own").id, teacher.lessons.drafts
    for at, seat in enumerate(seats):
        for answer in (at, at + 1):
            seat.assignments.answer(assignment, "twice", str(answer))
    draft = drafts.create(corrects=assignment)
    draft.lesson["steps"][0]["questions"][1] |= {"value": {"formula": "3*n"}, "points": 2}
    drafts.save(draft)
    print(f"--- {count} seats with two attempts each")
    report("a correction's preview", lambda: drafts.correct(draft.id))
    token = drafts.correct(draft.id).token
    report("applying it", lambda: drafts.correct(draft.id, token), 1)


def longest_lesson(stack):
    drafts, http = stack.client().lessons.drafts, stack.http()
    draft = drafts.create(copy_of="ce-vs-mse")

    def save():
        draft.lesson["guide"]["en"] += "."
        draft.version = drafts.save(draft).version

    print("--- a copy of ce-vs-mse")
    report("saving the draft", save)
    quick = f"/drafts/{draft.id}/check"
    report("the check after a change", lambda: http.post(quick, json={"rehearse": False}))
    report("its rehearsal", lambda: drafts.check(draft.id), 1)


def main():
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        longest_lesson(stack)
        for rows, seats in ((300, 30), (50_000, 300)):
            own_table(stack, Path(folder), rows)
            correction(stack, seats)


if __name__ == "__main__":
    main()
