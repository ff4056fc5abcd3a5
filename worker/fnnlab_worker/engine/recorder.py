"""A computation from its first epoch to its last, in slices, with all that is stored of it."""

from bisect import bisect_right
from functools import cached_property
from time import monotonic

import numpy as np

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.models import new_model
from fnnlab_shared.models.model import SelfFitting
from fnnlab_shared.models.network import Network
from fnnlab_shared.packing import pack, unpack
from fnnlab_shared.planning.cost import Cost
from fnnlab_shared.results.frames import Frame, frame_epochs
from fnnlab_shared.results.heatmaps import Painter, compress
from fnnlab_shared.results.progress import Ending, Progress
from fnnlab_worker.engine.fitter import PlainFitter, Readings
from fnnlab_worker.engine.history import History
from fnnlab_worker.engine.trainer import CompiledNetwork, Trainer
from fnnlab_worker.engine.verdict import ending_of

STRETCH_SECONDS = 0.02  # as estimated, between two looks at the clock


class Recorder:
    """With `replay_to`, it fits the model again as far as that epoch, and keeps only that frame."""

    def __init__(self, examples: Examples, replay_to: int | None = None) -> None:
        self.examples, self.spec, self.replay_to = examples, examples.spec, replay_to
        self.history, model = History(examples), new_model(examples)
        if isinstance(model, SelfFitting):
            self.fitter: PlainFitter | Trainer = PlainFitter(model)
            self.drawn = new_model(examples)  # gets the numbers of each frame in turn
        else:
            self.fitter, self.drawn = Trainer(Network(examples)), CompiledNetwork(examples)
        self.scheduled = sorted(frame_epochs(self.spec)) if replay_to is None else [replay_to]
        frame_seconds = Cost.of(examples).frame_seconds(self.spec.heatmaps.resolution)
        self.frames_at_once = max(1, int(STRETCH_SECONDS / frame_seconds))

    def advance(self, deadline: float) -> Progress:
        """Work until the end or until `time.monotonic()` passes the deadline, but at least once."""
        history, frames = self.history, list[Frame]()
        with np.errstate(all="ignore"):  # overflow is expected, and is reported as divergence
            while True:
                next_frame = bisect_right(self.scheduled, history.marks.latest_epoch)
                last_epoch = self.scheduled[next_frame : next_frame + self.frames_at_once][-1]
                seconds = min(deadline - monotonic(), STRETCH_SECONDS)
                if readings := self.fitter.advance(seconds, last_epoch):
                    frames += self._review(readings)
                if history.marks.ended or history.marks.latest_epoch == self.replay_to:
                    return self._progress(frames, ended=True)
                if monotonic() > deadline:
                    return self._progress(frames, ended=False)

    def _review(self, readings: Readings) -> list[Frame]:
        """The frames on the schedule, and of the first perfect, the best and the last epoch."""
        history, marks = self.history, self.history.marks
        first = marks.latest_epoch + 1
        history.review(readings)
        span = (bisect_right(self.scheduled, each) for each in (first - 1, marks.latest_epoch))
        saved = {e: readings.saved[e - first] for e in self.scheduled[slice(*span)]}
        if self.replay_to is None:
            perfect = history.first_perfect_epoch if self.spec.heatmaps.frames else None
            if perfect is not None and perfect >= first:
                saved[perfect] = readings.saved[perfect - first]
            for epoch, model in history.kept_models() if marks.ended else ():
                if epoch >= first or epoch not in (perfect, *self.scheduled):
                    saved[epoch] = model
        return [self._frame(epoch, saved[epoch].tobytes()) for epoch in sorted(saved)]

    def _frame(self, epoch: int, saved: bytes) -> Frame:
        if not self.spec.stores_heatmaps:
            return Frame(epoch, saved, b"")
        self.drawn.load(saved)
        return Frame(epoch, saved, compress(self._painter.heatmap(self.drawn, epoch)))

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self.examples, self.spec.heatmaps.resolution)

    def _progress(self, frames: list[Frame], ended: bool) -> Progress:
        history, metrics = self.history, self.history.take_rows()
        checkpoint = b"" if ended else pack(self.fitter.save() | history.save())
        if self.replay_to is not None:
            return Progress(-1, b"", frames, checkpoint, Ending("finished") if ended else None)
        ending = ending_of(history) if ended else None
        return Progress(history.marks.latest_epoch, metrics, frames, checkpoint, ending)

    def restore(self, checkpoint: bytes) -> None:
        self.fitter.restore(saved := unpack(checkpoint))
        self.history.restore(saved)
