"""The worker's side of the schedule: claim a turn, keep its lease alive, commit its slice."""

from dataclasses import dataclass

from fnnlab_shared.results.progress import ENGINE_VERSION, Progress
from fnnlab_shared.store.connection import Connection, Script, key, new_id


@dataclass(frozen=True)
class Turn:
    attempt: str
    seconds: float
    idle_workers: int  # for whom there is work left
    computation: str
    kind: str  # "runs", "projections" or "bandits"
    spec: str  # as JSON
    table: str
    replay_to: int | None
    checkpoint: bytes  # empty on the first turn
    runs: list[str]


class Turns:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.raw
        self._script = Script(connection.raw, __package__, "turns")

    def claim(self) -> Turn | None:
        attempt = new_id()
        claimed = self._script("claim", attempt, ENGINE_VERSION)
        if not claimed:
            return None
        seconds, idle_workers, *texts, replay_to, checkpoint, runs = claimed
        computation, kind, spec, table = (text.decode() for text in texts)
        replay_to, runs = int(replay_to) if replay_to else None, [run.decode() for run in runs]
        work = computation, kind, spec, table, replay_to, checkpoint, runs
        return Turn(attempt, float(seconds), idle_workers, *work)

    def commit(self, turn: Turn, progress: Progress) -> bool:
        """False if the computation is no longer ours, in which case nothing was written."""
        outcome = ["", "", ""]
        if ending := progress.ending:
            summary = ending.summary.model_dump_json() if ending.summary else ""
            outcome = [ending.status, summary, ending.error or ""]
        frames = [each for f in progress.frames for each in (f.epoch, f.weights, f.heatmap)]
        done = progress.epoch, progress.metrics, progress.checkpoint, *outcome, *frames
        return bool(self._script("commit", turn.attempt, turn.computation, *done))

    def give_up(self, turn: Turn, *, blameless: bool = False) -> None:
        self._script("give_up", turn.attempt, turn.computation, int(blameless))

    def pulse(self, worker: str, turn: Turn | None) -> bool:
        """Show that we live, and free the turns of workers that do not. True: work is waiting."""
        held = (turn.attempt, turn.computation) if turn else ()
        return bool(self._script("pulse", worker, *held))

    def sign_off(self, worker: str) -> None:
        self._redis.zrem(key("workers"), worker)
