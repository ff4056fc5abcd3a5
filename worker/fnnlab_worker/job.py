"""The RQ job: take turns on whichever computations are due, until none is waiting."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import cache
from time import monotonic

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.logs import log
from fnnlab_shared.settings import load_settings
from fnnlab_shared.specs.projections import ProjectionSpec
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.startup import redis_url
from fnnlab_shared.store.connection import Connection, Unreachable
from fnnlab_shared.store.store import Store
from fnnlab_shared.store.turns import Task, Turn
from fnnlab_worker.engine.projecting import Projecting
from fnnlab_worker.engine.recorder import Recorder, Replay

SHIFT_SECONDS = 60  # then RQ gets to do its own bookkeeping
MOST_KEPT = 3

Work = Recorder | Replay | Projecting


class Workshop:
    """What a worker process keeps from one job to the next."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.turn: Turn | None = None
        self.busy = threading.Lock()  # held from claim to commit
        self.closing = threading.Event()
        self._kept: OrderedDict[tuple[str, ...], tuple[Work, list[bytes]]] = OrderedDict()

    def take_turn(self) -> bool:
        """False if there was none to take."""
        with self.busy:
            self.turn = turn = None if self.closing.is_set() else self.store.turns.claim()
            if turn is None:
                return False
            try:
                self._work(turn)
            except Unreachable:
                raise  # the lease runs out, and the work resumes from its checkpoint
            except Exception:
                log.exception("turn failed", run_ids=turn.runs)
                self.store.turns.give_up(turn)
            finally:
                self.turn = None
            return True

    def _work(self, turn: Turn) -> None:
        deadline, checkpoints = monotonic() + turn.seconds, [task.checkpoint for task in turn.tasks]
        if turn.idle_workers:
            self.store.jobs.call_workers(turn.idle_workers)
        if not checkpoints[0]:
            log.info("training started", run_ids=turn.runs)
        # Setting up takes long for a large table, so recent work is kept. Its state is taken from
        # the checkpoints unless they are its own: another worker may have had turns in between.
        work, own_checkpoints = self._kept.pop(turn.computations, (None, []))
        if work is None or not checkpoints[0]:
            work, deadline = self._set_up(turn.tasks), monotonic() + turn.seconds
        if checkpoints[0] and checkpoints != own_checkpoints:
            work.restore(checkpoints)
        slices = work.advance(deadline)
        for task, progress, stored in zip(
            turn.tasks, slices, self.store.turns.commit(turn, slices), strict=True
        ):
            if not stored:
                log.info("turn discarded: cancelled, or given to another worker", run_ids=task.runs)
            elif progress.ending:
                log.info("training ended", run_ids=task.runs, status=progress.ending.status)
        if not any(progress.ending for progress in slices):
            self._kept[turn.computations] = work, [progress.checkpoint for progress in slices]
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)

    def _set_up(self, tasks: Sequence[Task]) -> Work:
        tables = [self.store.results.table(task.table) for task in tasks]
        if tasks[0].kind == "projections":
            return Projecting(tables[0], ProjectionSpec.model_validate_json(tasks[0].spec))
        specs = (RunSpec.model_validate_json(task.spec) for task in tasks)
        members = list(map(Examples, tables, specs))
        return (
            Recorder(members)
            if tasks[0].replay_to is None
            else Replay(members[0], tasks[0].replay_to)
        )


@cache
def workshop() -> Workshop:
    settings = load_settings()
    return Workshop(Store(Connection(redis_url(settings), retries=12), settings))


def work_shift() -> None:
    shop, end = workshop(), monotonic() + SHIFT_SECONDS
    while shop.take_turn():
        if monotonic() > end:
            shop.store.jobs.call_workers(1)
            return
