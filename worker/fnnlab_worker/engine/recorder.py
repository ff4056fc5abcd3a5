"""Computations from their first epoch to their last, in slices, with all that is stored of them."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.packing import pack, unpack
from fnnlab_shared.results.frames import Frame, frame_epochs
from fnnlab_shared.results.heatmaps import Painter, compress
from fnnlab_shared.results.progress import Ending, Progress
from fnnlab_worker.engine.history import History
from fnnlab_worker.engine.learner import Learner
from fnnlab_worker.engine.logbook import Logbook
from fnnlab_worker.engine.solver import Solver
from fnnlab_worker.engine.trainer import Trainer
from fnnlab_worker.engine.verdict import ending_of


def _learner(members: Sequence[Examples], *, loss_only: bool = False) -> Learner:
    kind = Solver if members[0].spec.training.optimizer == "exact" else Trainer
    return kind(members, loss_only=loss_only)


class Camera:
    """Takes the frames of a stack's runs, with one set of buffers for all."""

    def __init__(self, members: Sequence[Examples]) -> None:
        self.members, self.weights = members, members[0].empty_weights()
        self.predictor = members[0].predictor(self.weights)
        self.painter = cache(
            lambda run: Painter(members[run], members[run].spec.heatmaps.resolution)
        )

    def frame(self, run: int, epoch: int, weights: Floats) -> Frame:
        heatmap = b""
        if self.members[run].spec.stores_heatmaps:
            self.weights.flat[:] = weights
            heatmap = compress(self.painter(run).heatmap(self.predictor, epoch))
        return Frame(epoch, weights.tobytes(), heatmap)


class Recorder:
    """A stack of runs. One that has ended is carried along, and no longer recorded."""

    def __init__(self, members: Sequence[Examples]) -> None:
        self.learner, self.camera = _learner(members), Camera(members)
        self.logbook, self.histories = Logbook(self.learner), [History(each) for each in members]
        self.last_epoch = members[0].spec.training.epochs
        self.frame_epochs = [frame_epochs(member.spec) for member in members]
        self.any_frame = frozenset[int]().union(*self.frame_epochs)
        self.frames: list[list[Frame]] = [[] for _ in members]
        self.noted = -1  # the latest epoch in the logbook

    def advance(self, deadline: float) -> list[Progress]:
        """Work until the end or until `time.monotonic()` passes the deadline, but at least once."""
        with np.errstate(all="ignore"):  # overflow is expected, and is reported as divergence
            self._record(deadline)
            self._review()
            return [self._progress(run) for run in range(len(self.histories))]

    def _record(self, deadline: float) -> None:
        learner, logbook = self.learner, self.logbook
        while True:
            if (epoch := learner.epoch) > self.noted:
                if not learner.meter.measure(deadline):
                    return
                logbook.note()
                self.noted = epoch
                if epoch in self.any_frame:
                    self._take_frames(epoch)
                if epoch == self.last_epoch or (logbook.count == logbook.room and self._review()):
                    return
            if not learner.train(deadline):
                return

    def _take_frames(self, epoch: int) -> None:
        for run, weights in enumerate(self.learner.stack.flat):
            if epoch in self.frame_epochs[run] and not self.histories[run].marks.ended:
                self.frames[run].append(self.camera.frame(run, epoch, weights))

    def _review(self) -> bool:
        """True if every run has ended. Only now is it known which other epochs need a frame."""
        for run, readings in enumerate(self.logbook.take() if self.logbook.count else ()):
            history, marks = self.histories[run], self.histories[run].marks
            if marks.ended:
                continue
            first = marks.latest_epoch + 1
            history.review(readings)
            frames = [frame for frame in self.frames[run] if frame.epoch <= marks.latest_epoch]
            perfect, scheduled = history.first_perfect_epoch, self.frame_epochs[run]
            if not history.examples.spec.heatmaps.frames:
                perfect = None
            if perfect is not None and perfect >= first and perfect not in scheduled:
                frames.append(self.camera.frame(run, perfect, readings.weights[perfect - first]))
            if marks.ended and marks.latest_epoch not in (-1, perfect, *scheduled):
                frames.append(self.camera.frame(run, marks.latest_epoch, history.latest["weights"]))
            self.frames[run] = sorted(frames, key=lambda frame: frame.epoch)
        return all(history.marks.ended for history in self.histories)

    def _progress(self, run: int) -> Progress:
        history, frames, self.frames[run] = self.histories[run], self.frames[run], []
        epoch, metrics = history.marks.latest_epoch, history.take_rows()
        if history.marks.ended:
            return Progress(epoch, metrics, frames, b"", ending_of(history))
        checkpoint = pack(self.learner.save(run) | history.save())
        position = f"{self.learner.steps} {self.learner.meter.done} {epoch}"
        return Progress(epoch, metrics, frames, checkpoint, None, position)

    def restore(self, checkpoints: Sequence[bytes]) -> None:
        for run, saved in enumerate(map(unpack, checkpoints)):
            self.learner.restore(run, saved)
            self.histories[run].restore(saved)
        self.noted = self.histories[0].marks.latest_epoch


class Replay:
    """Trains one run again as far as `epoch`, and keeps nothing but that frame."""

    def __init__(self, examples: Examples, epoch: int) -> None:
        self.learner, self.camera = _learner([examples], loss_only=True), Camera([examples])
        self.epoch = epoch

    def advance(self, deadline: float) -> list[Progress]:
        learner, meter = self.learner, self.learner.meter
        with np.errstate(all="ignore"):
            while learner.epoch < self.epoch:
                ready = not meter.with_gradient or learner.mid_epoch or meter.measure(deadline)
                if not (ready and learner.train(deadline)):
                    return [Progress(-1, b"", [], pack(learner.save(0)), None)]
            frame = self.camera.frame(0, self.epoch, learner.stack.flat[0])
        return [Progress(-1, b"", [frame], b"", Ending("finished", None, None))]

    def restore(self, checkpoints: Sequence[bytes]) -> None:
        self.learner.restore(0, unpack(checkpoints[0]))
