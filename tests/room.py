"""A small class with one lesson that has every kind of question."""

import re
from datetime import UTC, datetime, timedelta

from tests.pupils import Pupil

LESSON = """
id = "xor"
title = "Exclusive or"
projector = "own"
[variables]
seed = { between = [1, 9999] }
n = { between = [100000, 999999] }
[experiments.own]
spec = { dataset = "xor", seed = "{{seed}}", architecture.hidden = [1], training.epochs = 100, heatmaps.frames = 2 }
free = ["architecture.hidden", "training.epochs"]
[[steps]]
title = "Train"
view = "lab"
experiment = "own"
[[steps.questions]]
id = "accuracy"
kind = "number"
prompt = "What is the test accuracy?"
value = { experiment = "own", read = "test.accuracy" }
percent = true
solution = "Yours was {{answer}}."
[[steps.questions]]
id = "good"
kind = "goal"
points = 2
prompt = "Reach 90%."
goal = { experiment = "own", reach = { "train.accuracy".at_least = 0.9 }, example = { "architecture.hidden" = [32] } }
[[steps.questions]]
id = "own"
kind = "number"
prompt = "Type {{n}}."
value = { constant = "{{n}}" }
[[steps.questions]]
id = "even"
kind = "choice"
prompt = "Which are even?"
options = [{ text = "2", right = true }, { text = "4", right = true }, { text = "3" }, { text = "5" }, { text = "7" }, { text = "9" }]
[[steps.questions]]
id = "why"
kind = "text"
prompt = "Why?"
"""  # noqa: E501
WIDE = {"architecture__hidden": [32]}


def in_hours(hours):
    return datetime.now(UTC) + timedelta(hours=hours)


class Room:
    def __init__(self, stack, seats=1, source=LESSON, **terms):
        self.teacher = stack.client(stack.client().keys.create("teacher").token)
        self.api = self.teacher.assignments
        self.teacher.lessons.upload(source)
        self.room = self.teacher.classes.create("10b", seats)
        self.id = self.api.create(self.room.id, "xor", **{"seed": 1} | terms).id
        self.seats = [seat.id for seat in self.room.seats]
        self.pupils = [Pupil(stack.client(seat.token), self.id) for seat in self.room.seats]


def state(pupil, name):
    return next(q for q in pupil.client.assignments.get(pupil.id).questions if q.id == name)


def own_number(pupil):
    return re.search(r"\d+", state(pupil, "own").prompt.text)[0]


def ticks(pupil, *texts):
    return [pupil.option("even", text) for text in texts]
