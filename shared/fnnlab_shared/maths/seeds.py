"""One seed, several independent streams of chance.

No stream depends on the loss, the optimiser or the rate. Two runs that differ only in those start
from the same weights and see the same rows in the same order.
"""

import numpy as np

from fnnlab_shared.maths.arrays import Floats, Integers

WEIGHTS, SPLIT, BATCHES, PULLS, AUGMENTATION = range(5)
STRETCH = 0x9E3779B97F4A7C15  # odd: stretches that lie a power of two apart would be alike


def _stream(seed: int, *purpose: int) -> np.random.PCG64:
    return np.random.PCG64(np.random.SeedSequence(seed, spawn_key=purpose))


def for_weights(seed: int) -> np.random.Generator:
    return np.random.Generator(_stream(seed, WEIGHTS))


def for_pulls(seed: int, first_step: int) -> np.random.Generator:
    return np.random.Generator(_stream(seed, PULLS, first_step))


def for_augmentation(seed: int, epoch: int, shape: tuple[int, int]) -> Floats:
    """From −1 to 1."""
    return 2 * np.random.Generator(_stream(seed, AUGMENTATION, epoch)).random(shape) - 1


def split_order(seed: int, rows: int) -> Integers:
    # A stored run's split is worked out again whenever it is read. NumPy promises never to change
    # the raw bits of a stream, and makes no such promise for `permutation`.
    return np.argsort(_stream(seed, SPLIT).random_raw(rows), kind="stable")


def shuffled(seed: int, rows: int) -> Integers:
    """One order for all passes, which is also worked out again."""
    return np.argsort(_stream(seed, BATCHES).random_raw(rows))


def sample(rows: Integers, most: int) -> Integers:
    """Always the same ones, in their order."""
    return rows if len(rows) <= most else np.sort(rows[split_order(0, len(rows))[:most]])


class BatchOrder:
    """Each epoch has a stretch of the stream to itself, so a checkpoint need not hold its state."""

    def __init__(self, seed: int, rows: int) -> None:
        self.stream, self.rows = _stream(seed, BATCHES), rows
        self.random, self.start = np.random.Generator(self.stream), self.stream.state

    def of(self, epoch: int) -> Integers:
        self.stream.state = self.start
        self.stream.advance(epoch * STRETCH)
        return self.random.permutation(self.rows)
