"""Simulated writers, who draw three shapes."""

import numpy as np

TURN = np.linspace(0, 2 * np.pi, 25)
SHAPES = {
    "ring": [np.column_stack([np.cos(TURN), np.sin(TURN)])],
    "cross": [[(-1, -1), (1, 1)], [(1, -1), (-1, 1)]],
    "<b>roof": [[(-1, 1), (0, -1), (1, 1)]],
}
SMALL = {"architecture": {"hidden": [16]}, "training": {"epochs": 60, "learning_rate": 0.01}}


def shape(label, writer):
    hand = np.random.default_rng(writer)
    return [40 * np.array(each) + hand.normal(100, 3, np.shape(each)) for each in SHAPES[label]]


class Drawn:
    """A class in which every seat has drawn every shape."""

    def __init__(self, stack, seats=5):
        self.teacher = stack.client(stack.client().keys.create("teacher").token)
        self.room = self.teacher.classes.create("10b", seats)
        self.api, self.seats = self.teacher.collections, self.room.seats
        self.id = self.api.create(self.room.id, "Shapes", SHAPES).id
        self.pupils = [stack.client(seat.token) for seat in self.seats]
        self.drawings = [
            [pupil.collections.draw(self.id, label, shape(label, n)) for label in SHAPES]
            for n, pupil in enumerate(self.pupils)
        ]
