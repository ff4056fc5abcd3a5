"""A bandit as a computation: its policies play one after the other."""

from time import monotonic

import numpy as np

from fnnlab_shared.packing import pack, unpack
from fnnlab_shared.results.bandits import Play
from fnnlab_shared.results.frames import Frame
from fnnlab_shared.results.progress import Ending, Progress
from fnnlab_shared.specs.bandits import BanditSpec


class Playing:
    """The nth policy's result is stored as the weights of frame n."""

    def __init__(self, spec: BanditSpec) -> None:
        self.spec = spec
        self._begin(0)

    def restore(self, checkpoint: bytes) -> None:
        state = {name: each.copy() for name, each in unpack(checkpoint).items()}
        self._begin(int(state.pop("position")))
        self.play.state = state

    def advance(self, deadline: float) -> Progress:
        frames: list[Frame] = []
        while True:
            for _ in self.play.rounds():
                if monotonic() > deadline:
                    checkpoint = pack(self.play.state | {"position": np.array(self.position)})
                    return Progress(self.position - 1, b"", frames, checkpoint, None)
            frames.append(Frame(self.position, pack(self.play.result()), b""))
            if self.position == len(self.spec.rivals):
                return Progress(self.position, b"", frames, b"", Ending("finished"))
            self._begin(self.position + 1)

    def _begin(self, position: int) -> None:
        self.position, self.play = position, Play(self.spec, self.spec.policies[position])
