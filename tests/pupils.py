"""A simulated pupil. It works its answers out from its sheet and its own runs, not from the key."""

import re

import numpy as np
from scipy.special import softmax

from fnnlab_shared.specs.run import merged, nested
from tests.answers import RIGHT, WRONG_SETTINGS, layers


class Pupil:
    def __init__(self, client, assignment_id):
        self.client, self.id = client, assignment_id
        self.sheet = client.assignments.get(assignment_id)
        self.questions = {question.id: question for question in self.sheet.questions}
        self.trained = {}

    def step(self, name):
        return self.sheet.steps[self.questions[name].step]

    def runs(self, name, **changes):
        experiment = self.step(name).experiment
        spec = experiment.spec
        for path, value in changes.items():
            spec = merged(spec, nested(path.replace("__", "."), value))
        if repr(spec) not in self.trained:
            self.trained[repr(spec)] = (
                self.client.compare(spec, vary=experiment.vary).runs
                if experiment.vary
                else [self.client.train(spec)]
            )
        return self.trained[repr(spec)]

    def summary(self, name, run=0):
        return self.runs(name)[run].summary

    def option(self, name, words):
        return next(at for at, o in enumerate(self.questions[name].options) if words in o.text)

    def numbers_in(self, text):
        return [float(each) for each in re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-"))]

    def logits(self, name):
        return np.array(
            self.numbers_in(re.search(r"\((.*?;.*?)\)", self.questions[name].prompt.text)[1])
        )

    def right(self, name):
        """The right answer. For a goal that a run must reach, it trains that run."""
        if self.questions[name].kind == "text":
            return "Because <b>the</b> probabilities still move."
        return RIGHT[name](self, name)

    def wrong(self, name):
        question = self.questions[name]
        if question.options:
            return int(np.setdiff1d(range(len(question.options)), self.right(name))[0])
        if question.by_hand:
            units = self.step(name).experiment.spec["architecture"]["hidden"][0]
            return layers([[1, -1]] * units, [9] * units, -0.5)
        if question.kind == "goal":
            self.runs(name, **WRONG_SETTINGS.get(name, {"training__epochs": 1}))
            return None
        return (
            ""
            if question.kind == "text"
            else "; ".join(["7777"] * len(str(self.right(name)).split(";")))
        )

    def answer(self, name, answer):
        self.client.assignments.go_to(self.id, self.questions[name].step)
        if self.questions[name].kind == "text":
            return self.client.assignments.save_draft(self.id, name, answer)
        return self.client.assignments.answer(self.id, name, answer)

    def play(self, rightly=True):
        for name in self.questions:
            self.answer(name, self.right(name) if rightly else self.wrong(name))
        return self.client.assignments.get(self.id)

    def own_probabilities(self):
        return softmax(self.logits("numerical"))


def rehearsed(teacher, class_id, lesson, **terms):
    """A new assignment in which every variant can be answered."""
    made = teacher.assignments.create(class_id, lesson, **{"seed": 1} | terms)
    state = teacher.assignments.rehearse(made.id)
    for _ in range(10):
        if state.problems:
            state = teacher.assignments.rehearse(made.id, redraw=True)
    assert (state.status, state.problems) == ("finished", [])
    return made.id


def seed_next_assignment(page):
    """The page leaves the variants to chance, and a test must not."""

    def add_seed(route):
        if route.request.method != "POST":
            return route.continue_()
        route.continue_(post_data=route.request.post_data_json | {"seed": 1})
        return page.unroute("**/assignments")

    page.route("**/assignments", add_seed)
