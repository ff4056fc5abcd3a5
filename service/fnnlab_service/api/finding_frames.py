"""Getting hold of a frame: a stored one, or one that a worker replays the run for."""

import re
from dataclasses import dataclass

from pydantic import Field

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Query, Seconds, ask_again
from fnnlab_service.api.following import reader_after, run_at_its_end
from fnnlab_service.http.lab import lab
from fnnlab_service.http.rationing import ration
from fnnlab_service.inspection.fitted import FittedModel
from fnnlab_service.inspection.run_reader import RunReader
from fnnlab_service.store.runs import StoredRun
from fnnlab_shared.errors import Conflict, Invalid, NotFound, just_deleted
from fnnlab_shared.i18n import _
from fnnlab_shared.planning.resolve import replay_plan
from fnnlab_shared.results.progress import ENGINE_VERSION
from fnnlab_shared.specs.replies import Replaying

EPOCH = r"^(last|best|[0-9]{1,15})$"
MAY_REPLAY = {202: Replaying}


class FrameQuery(Query):
    wait: Seconds = Field(10, description="Seconds to wait for a replay or a run's first frame.")


class AtEpoch(FrameQuery):
    epoch: str = Field(
        "last", pattern=EPOCH, description="A number, `last`, or `best` on the validation part."
    )


@dataclass(frozen=True)
class FoundFrame:
    reader: RunReader
    epoch: int
    computation: str

    def stored(self, kind: str) -> bytes:
        return self.reader.stored(kind, self.epoch, self.computation)

    def model(self) -> FittedModel:
        ration(access.caller().id)
        return self.reader.model(self.epoch, self.stored("weights"))


def find_frame(run_id: str, asked: str, wait: float) -> FoundFrame:
    """If a replay is still under way after `wait` seconds, the request ends here with 202."""
    if not re.fullmatch(EPOCH, asked):
        raise Invalid(_("An epoch is a whole number, `last` or `best`."), field="epoch")
    reader = reader_after(run_id, -1, wait)
    if asked == "last" and reader.spec.heatmaps.frames in (0, 1):
        reader = RunReader(reader.store, run_at_its_end(run_id, wait))
    run, own = reader.run, reader.own_frames()
    if run.epochs and not own:  # it keeps no frame before its end, so one is replayed
        if asked == "last" and not run.state.ended:
            ask_again(Replaying(epoch=run.state.spec.training.epochs, status=run.state.status))
        asked = str(run.epochs - 1) if asked == "last" else asked
    if not run.epochs:
        raise reader.no_frame()
    epoch = own[-1] if asked == "last" else _best(run) if asked == "best" else int(asked)
    if epoch in own:
        return FoundFrame(reader, epoch, run.computation)
    if epoch >= run.epochs:
        raise NotFound(_("This run has only the epochs 0 to {last:,}.", last=run.epochs - 1))
    if run.engine != ENGINE_VERSION:
        return _stored_only(reader, epoch)
    replay = _replay(reader, epoch, wait)
    if replay.state.error:
        raise Conflict(replay.state.error)
    if replay.state.status != "finished":
        ask_again(Replaying(epoch=epoch, status=replay.state.status))
    return FoundFrame(reader, epoch, replay.computation)


def _stored_only(reader: RunReader, epoch: int) -> FoundFrame:
    """Another engine trained this run, so a replay would give another network."""
    if epoch in (frames := reader.frames()):
        return FoundFrame(reader, epoch, frames[epoch])
    if not frames:
        raise reader.no_frame()
    nearest = min(frames, key=lambda each: abs(each - epoch))
    detail = _(
        "An earlier version trained this run, and epoch {epoch} was not stored. The nearest stored "
        "epoch is {nearest}. For any other, submit the run again.",
        epoch=epoch,
        nearest=nearest,
    )
    raise Conflict(detail, field="epoch", choices=[str(nearest)])


def _best(run: StoredRun) -> int:
    if run.state.summary is None or run.state.summary.best_validation_epoch is None:
        raise NotFound(_("Only a run that has ended and has a validation part has a best epoch."))
    return run.state.summary.best_validation_epoch


def _replay(reader: RunReader, epoch: int, wait: float) -> StoredRun:
    store, run = lab().store, reader.run
    plan = replay_plan(store.results.table(run.table), reader.examples, run.state.data, epoch)
    # One for each who asks: a teacher must not wait for the replay of a paused pupil.
    owner = access.as_owner()
    replay_id = store.submit.hidden(owner, run.state.id, f"{epoch} {owner.id} {run.engine}", plan)
    found = lab().waiters.poll(
        access.caller(),
        wait,
        [replay_id],
        look=lambda: store.runs.get([replay_id]),
        enough=lambda found: all(replay.state.ended for replay in found),
    )
    if not found:
        raise just_deleted()
    return found[0]
