"""Sets a network up for the compiled loop, runs that in short stretches, and reads its log."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from fnnlab_shared.datasets.augmentation import Augmentation
from fnnlab_shared.maths.arrays import Floats, whole_lanes, zeros
from fnnlab_shared.maths.seeds import BatchOrder
from fnnlab_shared.maths.warping import places
from fnnlab_shared.maths.weights import layers_of
from fnnlab_shared.models.model import Answers
from fnnlab_shared.models.network import Network
from fnnlab_shared.packing import Arrays
from fnnlab_shared.planning.cost import BLOCK_ROWS, Cost
from fnnlab_shared.results.metrics import MetricLayout
from fnnlab_worker.engine import loop
from fnnlab_worker.engine.compiler import compiled
from fnnlab_worker.engine.fitter import Readings

LOG_BYTES = 1_500_000


def _room(rows: int) -> int:
    """For the rows in as few blocks as will do, all of about the same size."""
    return whole_lanes(-(-rows // -(-rows // BLOCK_ROWS)))


def _pictures(side: int, rows: int) -> loop.Pictures:
    origins = np.zeros(side * side, np.uint32), np.zeros((2, side * side), np.float32)
    return loop.Pictures(side, places(side), *origins, np.ones((rows, side**2 + 1), np.float32))


class CompiledNetwork(Network):
    """Its answers, too, have the same bits on every processor."""

    @cached_property
    def _predict(self) -> Callable[..., Any]:
        return compiled(loop.predict, self.layers, self.signals(BLOCK_ROWS))

    def predict(self, inputs: Floats) -> Answers:
        rows, units = len(inputs), self.weights.sizes[-1]
        found = np.empty((-(-rows // BLOCK_ROWS), 2 * units + 1, BLOCK_ROWS), np.float32)
        self._predict(np.ascontiguousarray(inputs), np.arange(rows), found)
        lines = found.swapaxes(0, 1).reshape(2 * units + 1, -1)[:, :rows]
        return self.answers(lines[:units], lines[units:-1], lines[-1].astype(np.uint16))


class Trainer:
    def __init__(self, network: Network, compiled: Callable[..., Any] = compiled) -> None:
        network.start()
        self.network, self.descent = network, network.descent()
        self.cost, layout = Cost.of(network.examples), MetricLayout.of(network.spec)
        inputs, targets = zip(*layout.rows_of(network.examples), strict=True)
        sizes, batch = list(map(len, inputs)), self.cost.batch
        room, batches = _room(max(sizes)), -(-sizes[0] // batch)
        blocks = [(p, i, min(i + room, n)) for p, n in enumerate(sizes) for i in range(0, n, room)]
        data = list(inputs), list(map(network.wanted, targets)), np.arange(max(sizes))
        self.rows = loop.Rows(*data, np.array(blocks), batch, batches)
        scores, weights = layout.formulas, len(self.descent.w)
        shapes = (len(sizes), len(scores), 1), (len(blocks), room), (weights,), (weights,)
        entries = min(LOG_BYTES // (8 * weights + 4 * sum(sizes)), network.spec.training.epochs) + 1
        columns = (zeros((entries, *shape), np.float32) for shape in shapes)
        self.log = loop.Log(scores, zeros((len(scores), room), np.float32), *columns)
        signals = network.signals(room), network.signals(_room(batch))
        self.augmentation = Augmentation(network.examples)
        pictures = _pictures(self.augmentation.side, _room(batch))
        if network.spec.training.decay:
            self.descent = self.descent._replace(decay=1 / (network.spec.training.epochs * batches))
        self.run = loop.Run(network.layers, self.descent, self.rows, *signals, self.log, pictures)
        self.train = compiled(loop.train, self.run)
        self.shuffles = batches > 1 or pictures.side > 0
        self.order_of = lru_cache(1)(BatchOrder(network.spec.seed, sizes[0] * self.shuffles).of)
        self.moves_of = lru_cache(1)(self.augmentation.moves)
        self.position, self.tasks = 0, len(blocks) + batches

    def advance(self, seconds: float, last_epoch: int) -> Readings | None:
        """Work for about so long, as far as the log has room, and read the completed epochs."""
        blocks, start, log = len(self.rows.blocks), self.position, self.log
        first = start // self.tasks
        task_seconds = self.cost.epoch_seconds / self.tasks
        if self.cost.epoch_seconds > seconds:  # any of the tasks may be the longest
            task_seconds = self.cost.step_seconds(max(self.cost.batch, BLOCK_ROWS))
        self.position = stop = min(
            start + max(1, int(seconds / task_seconds)),
            (first + len(log.means)) * self.tasks,
            last_epoch * self.tasks + blocks,
        )
        epochs = range(first, (stop - 1) // self.tasks + 1) if self.shuffles else ()
        orders = np.array([self.order_of(e) for e in epochs], np.int64, ndmin=2)
        moves = np.array([self.moves_of(e) for e in epochs], np.float32, ndmin=3)
        self.train(orders, moves, start, stop)
        # The entries whose last block was measured in this stretch.
        done = slice(*((each - blocks) // self.tasks + 1 - first for each in (start, stop)))
        readings = self._read(done) if done.stop > done.start else None
        for each in (log.means, log.decisions):  # an epoch that is under way goes on in entry 0
            each[0] = each[(stop - 1) // self.tasks - first]
        return readings

    def _read(self, entries: slice) -> Readings:
        log, sizes, count = self.log, self.network.weights.sizes, len(self.network.weights.flat)
        layers = layers_of(log.gradients[entries], sizes)
        dead = np.zeros(len(layers[0]))  # units with no gradient, in their bias or any weight
        for layer in layers[:-1]:
            suspects = layer[..., -1] == 0
            suspects[suspects] = ~layer[suspects].any(axis=-1)
            dead += suspects.sum(axis=-1)
        squares = [np.square(each).reshape(len(each), -1).sum(axis=1) for each in layers]
        decisions = log.decisions[entries].reshape(len(dead), -1).astype(np.uint16)
        starts = np.flatnonzero(self.rows.blocks[:, 1] == 0) * log.decisions.shape[-1]
        return Readings(
            log.weights[entries, :count],
            [decisions[:, at : at + len(self.rows.inputs[part])] for part, at in enumerate(starts)],
            log.means[entries, ..., 0].astype(float),
            self.network.penalty(log.weights[entries, :count]),
            dead / max(sum(sizes[1:-1]), 1),
            np.sqrt(squares, dtype=float).T,
        )

    def _arrays(self) -> Arrays:
        arrays = {name: getattr(self.descent, name) for name in "wgmv"}
        return arrays | {"means": self.log.means[0], "decisions": self.log.decisions[0]}

    def save(self) -> Arrays:
        small = {"decisions": self.log.decisions[0].astype(np.uint16)}
        return self._arrays() | small | {"position": np.array(self.position)}

    def restore(self, saved: Arrays) -> None:
        for name, array in self._arrays().items():
            array[:] = saved[name]
        self.position = int(saved["position"])
