"""The worker's side of the schedule: claim a turn, keep its lease alive, commit its slice."""

from collections.abc import Sequence
from dataclasses import dataclass

from fnnlab_shared.results.progress import Progress
from fnnlab_shared.store.connection import Connection, Script, key, new_id


@dataclass(frozen=True)
class Task:
    computation: str
    kind: str  # "runs" or "projections"
    spec: str  # as JSON
    table: str
    replay_to: int | None
    checkpoint: bytes  # empty on the first turn
    runs: list[str]


@dataclass(frozen=True)
class Turn:
    attempt: str
    seconds: float
    tasks: list[Task]  # several if they can be trained as a stack
    idle_workers: int  # for whom there is work left

    @property
    def computations(self) -> tuple[str, ...]:
        return tuple(task.computation for task in self.tasks)

    @property
    def runs(self) -> list[str]:
        return [run for task in self.tasks for run in task.runs]


class Turns:
    def __init__(self, connection: Connection) -> None:
        self._redis = connection.raw
        self._script = Script(connection.raw, "turns")

    def claim(self) -> Turn | None:
        attempt = new_id()
        claimed = self._script("claim", attempt)
        if not claimed:
            return None
        seconds, idle_workers, *found = claimed
        tasks = [
            Task(
                computation.decode(),
                kind.decode(),
                spec.decode(),
                table.decode(),
                int(replay_to) if replay_to else None,
                checkpoint,
                [run.decode() for run in runs],
            )
            for computation, kind, spec, table, replay_to, checkpoint, runs in found
        ]
        return Turn(attempt, float(seconds), tasks, idle_workers)

    def commit(self, turn: Turn, slices: Sequence[Progress]) -> list[bool]:
        """For each task: False if it is no longer ours, in which case nothing was written."""
        arguments: list[str | bytes | int] = []
        for task, progress in zip(turn.tasks, slices, strict=True):
            outcome = ["", "", ""]
            if ending := progress.ending:
                summary = ending.summary.model_dump_json() if ending.summary else ""
                outcome = [ending.status, summary, ending.error or ""]
            arguments += [task.computation, progress.epoch, progress.metrics, progress.checkpoint]
            arguments += [progress.position, *outcome, len(progress.frames)]
            for frame in progress.frames:
                arguments += [frame.epoch, frame.weights, frame.heatmap]
        return list(map(bool, self._script("commit", turn.attempt, *arguments)))

    def give_up(self, turn: Turn) -> None:
        self._script("give_up", turn.attempt, *turn.computations)

    def pulse(self, worker: str, turn: Turn | None) -> bool:
        """Show that we live, and free the turns of workers that do not. True: work is waiting."""
        held = (turn.attempt, *turn.computations) if turn else ()
        return bool(self._script("pulse", worker, *held))

    def sign_off(self, worker: str) -> None:
        self._redis.zrem(key("workers"), worker)
