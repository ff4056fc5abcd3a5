"""Keep a small store and its backup, with what the API said of them, for later versions to open.

Run `python -m tests.formats.record FOLDER` on the commit that releases a format.
"""

import gzip
import json
import sys
import tempfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path

from tests.harness import QUICK, Stack, eventually
from tests.lms.launching import Login, register
from tests.lms.platform import Platform

LESSON = """
id = "own"
title = "Our table"
projector = "own"
[variables]
seed = { between = [1, 999] }
[experiments.own]
free = ["training.epochs"]
spec = { dataset = "TABLE", seed = "{{seed}}", heatmaps = { resolution = 6, frames = 2 } }
[[steps]]
title = "One"
view = "lab"
experiment = "own"
[[steps.questions]]
id = "constant"
kind = "number"
prompt = "What is 6 · 7?"
value = { constant = 42 }
[[steps.questions]]
id = "loss"
kind = "number"
prompt = "What is the loss?"
value = { experiment = "own", read = "train.loss" }
[[steps.questions]]
id = "pick"
kind = "choice"
prompt = "Which is even?"
options = [{ text = "2", right = true }, { text = "3" }, { text = "5" }, { text = "7" }]
[[steps.questions]]
id = "fit"
kind = "goal"
prompt = "Fit it."
goal = { experiment = "own", reach = { "train.accuracy".at_least = 0.8 }, example = {} }
[[steps.questions]]
id = "why"
kind = "text"
points = 2
prompt = "Why?"
"""


def results_digest(http, run_id):
    """Of what is stored of a run: its metrics, frames and weights."""
    path = f"/runs/{run_id}"
    epochs = http.get(f"{path}/heatmaps").json()["epochs"]
    frames = b"".join(http.get(f"{path}/heatmaps/{epoch}.bin").content for epoch in epochs)
    metrics, weights = (http.get(f"{path}/{part}").json() for part in ("metrics", "weights"))
    numbers = json.dumps([metrics["train"], weights["layers"]], sort_keys=True)
    return sha256(frames + numbers.encode()).hexdigest()


def fill(stack, lms):
    teacher = stack.client(stack.client().keys.create("teacher").token)
    sizes = [None if row % 9 == 4 else row % 7 + 3 * (row % 2) for row in range(60)]
    columns = {"size": sizes, "mass": [row % 2 + row / 90 for row in range(60)]}
    table = teacher.datasets.upload(columns | {"kind": ["a", "b"] * 30})
    teacher.lessons.upload(LESSON.replace("TABLE", table.id))
    room = teacher.classes.create("10b", 4)
    first, second = (stack.client(seat.token) for seat in room.seats[:2])
    by_code = stack.client().join(stack.url, room.join_code)
    made = {
        name: teacher.assignments.create(room.id, "own").id
        for name in ("open", "closed", "released")
    }
    teacher.assignments.rehearse(made["open"])
    sheet = first.assignments.get(made["open"])
    run = first.train(sheet.steps[0].experiment.spec)
    right = [option.text for option in sheet.questions[2].options].index("2")
    answers = {"constant": "41", "loss": str(run.summary.train.loss), "pick": right, "fit": None}
    for question, answer in answers.items():
        first.assignments.answer(made["open"], question, answer)
    first.assignments.save_draft(made["open"], "why", "Weil <b>es</b> so ist.")
    teacher.assignments.mark(made["open"], room.seats[0].id, "why", 1.5, "Gut")
    for assignment in made.values():
        second.assignments.save_draft(assignment, "constant", "42")
    teacher.assignments.change(made["closed"], due=datetime.now(UTC) - timedelta(minutes=1))
    teacher.assignments.change(made["released"], released=True)

    register(stack, lms)
    links = [lms.add_link("digits"), lms.add_link("penguins")]
    learner = Login(stack, lms, "11", links[0]).enter()
    learner.assignments.answer(learner.assignment, "count", "650")
    made |= {"launched": learner.assignment}
    made |= {"hidden": Login(stack, lms, "1", links[1]).enter().assignment}
    eventually(
        lambda: links[0].scores and len(stack.client().classes.get(learner.me().class_id).seats) > 4
    )

    finished = [run, teacher.train(QUICK, loss="mse"), teacher.train("penguins-mass")]
    finished += teacher.compare(QUICK).runs
    training = {"epochs": 6000, "batch_size": 16}
    begun = first.submit(QUICK, training=training)
    eventually(lambda: begun.refresh().state.epoch)
    teacher.classes.change(room.id, paused=True)
    waiting = second.submit(QUICK, seed=7)
    with suppress(TimeoutError):
        begun.wait(timeout=1)
    assert not begun.state.ended

    http = stack.http()
    paths = [f"/runs/{each.id}" for each in finished] + [f"/datasets/{table.id}"]
    paths += [f"/assignments/{made['open']}?seat_id={seat.id}" for seat in room.seats]
    paths += [f"/assignments/{each}/grades" for each in (made["open"], made["launched"])]
    return {
        "tokens": {"teacher": teacher.token, "by code": by_code.token}
        | {f"slip {at}": seat.token for at, seat in enumerate(room.seats, 1)},
        "class": room.id,
        "join code": room.join_code,
        "assignments": made,
        "platform": {"id": next(iter(stack.client().platforms)).id, "client_id": lms.client_id},
        "unfinished": [begun.id, waiting.id],
        "results": {each.id: results_digest(http, each.id) for each in finished},
        "replies": {path: http.get(path).json() for path in paths},
    }


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack, Platform() as lms:
        (target / "facts.json").write_text(json.dumps(fill(stack, lms), indent=1) + "\n")
        stack.cli("backup", target.resolve() / "backup").check_returncode()
        # As plain commands, the file opens in every Redis and Valkey.
        stack.redis.config_set("aof-use-rdb-preamble", "no")
        stack.redis.bgrewriteaof()
        base = eventually(lambda: next((stack.data_dir / "redis").glob("*/*.base.aof"), None))
        (target / "appendonly.aof.gz").write_bytes(gzip.compress(base.read_bytes()))
