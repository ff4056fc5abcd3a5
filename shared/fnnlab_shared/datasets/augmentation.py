"""How a run's training pictures are changed in each epoch."""

import math

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths import seeds, warping
from fnnlab_shared.maths.arrays import Floats, Integers

NO_MOVES = np.zeros((0, warping.MOVE), np.float32)


class Augmentation:
    """It follows from the seed and the epoch alone, so a checkpoint need not hold it."""

    def __init__(self, examples: Examples) -> None:
        self.spec, self.rows = examples.spec, examples.part_sizes["train"]
        self.side = math.isqrt(len(self.spec.features)) if self.spec.augment.enabled else 0

    def moves(self, epoch: int) -> Floats:
        """One for each training row."""
        if not self.side:
            return NO_MOVES
        chance = seeds.for_augmentation(self.spec.seed, epoch, (self.rows, warping.CHANCES))
        return warping.moves(chance, self.side, vars(self.spec.augment))

    def seen(self, pictures: Floats, rows: Integers, epoch: int) -> Floats:
        """The pictures of some training rows, as the steps after this epoch see them."""
        if not (side := self.side):
            return pictures
        origins = (warping.origin(m, side, *warping.places(side)) for m in self.moves(epoch)[rows])
        pairs = zip(pictures.astype(np.float32), origins, strict=True)
        return np.array([warping.blend(each, side, *origin) for each, origin in pairs])
