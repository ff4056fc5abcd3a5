"""The RQ job: take turns on whichever computations are due, until none is waiting."""

import threading
from collections import OrderedDict
from functools import cache
from time import monotonic

from fnnlab_shared.datasets.examples import Examples
from fnnlab_shared.errors import Unavailable
from fnnlab_shared.logs import log
from fnnlab_shared.settings import load_settings
from fnnlab_shared.specs.bandits import BanditSpec
from fnnlab_shared.specs.projections import ProjectionSpec
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.startup import redis_url
from fnnlab_shared.store.connection import Connection, Unreachable
from fnnlab_shared.store.jobs import Jobs
from fnnlab_shared.store.results import Results
from fnnlab_shared.store.turns import Turn, Turns
from fnnlab_worker.engine.playing import Playing
from fnnlab_worker.engine.projecting import Projecting
from fnnlab_worker.engine.recorder import Recorder

SHIFT_SECONDS = 60  # then RQ gets to do its own bookkeeping
MOST_KEPT = 3

Work = Recorder | Projecting | Playing


class WorkerState:
    """What a worker process keeps from one job to the next."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.turns = connection, Turns(connection)
        self.jobs, self.results = Jobs(connection), Results(connection)
        self.turn: Turn | None = None
        self.busy = threading.Lock()  # held from claim to commit
        self.closing = threading.Event()
        self._kept: OrderedDict[str, tuple[Work, bytes]] = OrderedDict()

    def take_turn(self) -> bool:
        """False if there was none to take."""
        with self.busy:
            self.turn = turn = None if self.closing.is_set() else self.turns.claim()
            if turn is None:
                return False
            try:
                self._work(turn)
            except Unreachable:
                raise  # the lease runs out, and the work resumes from its checkpoint
            except Unavailable:  # the archive, which has the table
                self.closing.wait(1)
                self.turns.give_up(turn, blameless=True)
            except Exception:
                log.exception("turn failed", run_ids=turn.runs)
                self.turns.give_up(turn)
            finally:
                self.turn = None
            return True

    def _work(self, turn: Turn) -> None:
        if turn.idle_workers:
            self.jobs.call_workers(turn.idle_workers)
        # Setting up takes long for a large table, so recent work is kept. Its state is taken from
        # the checkpoint unless that is its own: another worker may have had turns in between.
        work, own_checkpoint = self._kept.pop(turn.computation, (None, b""))
        if work is None or not turn.checkpoint:
            work, own_checkpoint = self._set_up(turn), b""
        if not turn.checkpoint:
            log.info("training started", run_ids=turn.runs)
        elif turn.checkpoint != own_checkpoint:
            work.restore(turn.checkpoint)
        progress = work.advance(monotonic() + turn.seconds)
        if not self.turns.commit(turn, progress):
            log.info("turn discarded: cancelled, or given to another worker", run_ids=turn.runs)
        elif progress.ending:
            log.info("training ended", run_ids=turn.runs, status=progress.ending.status)
        else:
            self._kept[turn.computation] = work, progress.checkpoint
            if len(self._kept) > MOST_KEPT:
                self._kept.popitem(last=False)

    def _set_up(self, turn: Turn) -> Work:
        if turn.kind == "bandits":
            return Playing(BanditSpec.model_validate_json(turn.spec))
        table = self.results.table(turn.table)
        if turn.kind == "projections":
            return Projecting(table, ProjectionSpec.model_validate_json(turn.spec))
        return Recorder(Examples(table, RunSpec.model_validate_json(turn.spec)), turn.replay_to)


@cache
def worker_state() -> WorkerState:
    settings = load_settings()
    return WorkerState(Connection(redis_url(settings), retries=12))


def work_shift() -> None:
    state, end = worker_state(), monotonic() + SHIFT_SECONDS
    while state.take_turn():
        if monotonic() > end:
            state.jobs.call_workers(1)
            return
