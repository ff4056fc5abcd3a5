"""The simplest classifier worth comparing with: give each row the class whose mean is nearest."""

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers


class NearestMean:
    def __init__(self, inputs: Floats, labels: Integers) -> None:
        self.classes = np.flatnonzero(np.bincount(labels))
        self.means = np.array([inputs[labels == each].mean(axis=0) for each in self.classes])

    def predict(self, inputs: Floats) -> Integers:
        # |x − m|² = |x|² − 2 x·m + |m|², and |x|² is the same for every class.
        closeness = inputs @ self.means.T - (self.means**2).sum(axis=1) / 2
        labels: Integers = self.classes[closeness.argmax(axis=1)]
        return labels
