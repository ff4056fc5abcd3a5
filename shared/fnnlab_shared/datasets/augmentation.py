"""How a run's training pictures are changed in each epoch."""

import math

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths import seeds, warping
from fnnlab_shared.maths.arrays import Floats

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

    def seen(self, pictures: Floats, epoch: int) -> Floats:
        """The first training pictures, as the steps after this epoch see them."""
        side, places = self.side, warping.places(self.side)
        origins = (warping.origin(move, side, *places) for move in self.moves(epoch))
        pairs = zip(pictures.astype(np.float32), origins, strict=False)
        return np.array([warping.blend(each, side, *origin) for each, origin in pairs])
