"""Reading, cancelling and deleting runs, studies, projections and bandits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
import orjson

from fnnlab_service.store.submissions import Owner
from fnnlab_shared.i18n import _, recall, translated
from fnnlab_shared.maths.arrays import Integers
from fnnlab_shared.specs.bandits import BanditSpec, BanditState
from fnnlab_shared.specs.projections import ProjectionSpec, ProjectionState
from fnnlab_shared.specs.replies import RunData, RunState
from fnnlab_shared.specs.run import RunSpec
from fnnlab_shared.specs.study import Design
from fnnlab_shared.specs.summary import Summary
from fnnlab_shared.store.connection import Connection, Fields, Script, key


@dataclass(frozen=True)
class StoredRun:
    state: RunState
    owner: Owner
    computation: str
    table: str
    flow: str
    epochs: int  # how many were stored when the run was read
    engine: int | None  # its ENGINE_VERSION, which the first release did not record


@dataclass(frozen=True)
class StoredStudy:
    id: str
    owner: Owner
    runs: list[str]
    design: Design
    created: datetime
    choosing: bool  # its final run has yet to be submitted
    final: str | None
    chosen: int  # the setting that the final run has
    no_final: str | None  # why, as a stored message

    @property
    def all_runs(self) -> list[str]:
        return [*self.runs, self.final] if self.final else self.runs


@dataclass(frozen=True)
class StoredProjection:
    state: ProjectionState
    owner: Owner
    computation: str
    table: str


@dataclass(frozen=True)
class StoredBandit:
    state: BanditState
    owner: Owner
    computation: str


class Runs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._script = Script(connection.text, __package__, "runs")

    def get(self, ids: Sequence[str]) -> list[StoredRun]:
        """Those of the runs that exist."""
        return list(map(_stored, self._records("runs", ids)))

    def projections(self, ids: Sequence[str]) -> list[StoredProjection]:
        return list(map(_projection, self._records("projections", ids)))

    def bandits(self, ids: Sequence[str]) -> list[StoredBandit]:
        return list(map(_bandit, self._records("bandits", ids)))

    def _records(self, kind: str, ids: Sequence[str]) -> list[dict[str, Any]]:
        records = map(orjson.loads, self._script("read", *ids) if ids else ())
        return [record for record in records if record["kind"] == kind]

    def is_unfinished(self, owner: Owner, item_id: str) -> bool:
        return bool(self._connection.text.hexists(key("unfinished", owner.id), item_id))

    def with_places(self, runs: Sequence[StoredRun]) -> list[RunState]:
        """The runs' states, with where each queued one stands."""
        if queued := [run for run in runs if run.state.status == "queued"]:
            self._place(queued)
        return [run.state for run in runs]

    def _place(self, runs: list[StoredRun]) -> None:
        """Flows take turns. Before a flow's nth computation, each other flow gets n turns, or one
        more if it is ahead, as far as it has work. Later arrivals can move a place back."""
        pipeline = self._connection.text.pipeline()
        for run in runs:
            pipeline.zrank(key("flows"), run.flow).zrank(key("flow", run.flow), run.computation)
        ranks = pipeline.execute()
        lengths = None
        for run, ahead, rank in zip(runs, ranks[::2], ranks[1::2], strict=True):
            if ahead is None or rank is None:
                continue  # paused, or just claimed
            if rank:
                lengths = self._flow_lengths() if lengths is None else lengths
                ahead = int(np.minimum(lengths, rank + (np.arange(len(lengths)) < ahead)).sum())
            run.state.place = 1 + ahead

    def _flow_lengths(self) -> Integers:
        pipeline = self._connection.text.pipeline(transaction=False)
        for flow in self._connection.text.zrange(key("flows"), 0, -1):
            pipeline.zcard(key("flow", flow))
        return np.array(pipeline.execute(), int)

    def studies(self, ids: Sequence[str]) -> list[StoredStudy]:
        return [
            StoredStudy(
                study_id,
                Owner(study["owner"], study.get("class")),
                orjson.loads(study["runs"]),
                Design.model_validate_json(study["design"]),
                datetime.fromisoformat(study["created"]),
                "choosing" in study,
                study.get("final"),
                int(study.get("chosen", 0)),
                study.get("no_final"),
            )
            for study_id, study in zip(ids, self._connection.records("study", ids), strict=True)
            if study
        ]

    def hidden(self, parent: str) -> dict[str, StoredRun]:
        """A run's replays or an assignment's rehearsal, by name."""
        names = {
            run: name for name, run in self._connection.text.hgetall(key("hidden", parent)).items()
        }
        return {names[run.state.id]: run for run in self.get(list(names))}

    def hidden_ids(self, parent: str) -> list[str]:
        return list(self._connection.text.hvals(key("hidden", parent)))

    def cancel(self, ids: Sequence[str]) -> None:
        self._script.for_each("cancel", ids)

    def delete(self, kind: str, item_id: str) -> None:
        """A "run", or a "study" with its runs."""
        self._script("delete", kind, item_id)

    def delete_all_of(self, owners: Sequence[str]) -> None:
        """Their runs, studies, projections, bandits and games. Uploads stay."""
        for owner in owners:
            while self._script("free", owner):
                pass

    def purge_removed_seats(self) -> None:
        for seat in self._connection.text.hkeys(key("removed")):
            while self._script("purge", seat):
                pass


@lru_cache(maxsize=128)
def _spec(text: str) -> RunSpec:
    return RunSpec.model_validate_json(text)


def _data(text: str) -> RunData:
    data = RunData.model_validate_json(text)
    data.title = data.title if data.uploaded else translated(data.title)
    return data


def _error(status: str, record: Fields) -> str | None:
    if status == "failed":
        return _(
            "This run stopped its worker several times in a row, so it was given up. The server "
            "may be short of memory: try a smaller network or batch, or ask whoever runs the "
            "server to look for this run in its log."
        )
    return recall(record["error"]) if status == "diverged" else None


def _projection(record: dict[str, Any]) -> StoredProjection:
    parts = {
        "spec": ProjectionSpec.model_validate_json(record["spec"]),
        "data": _data(record["data"]),
        "error": _error(record["status"], record),
    }
    owner = Owner(record["owner"], record.get("class"))
    return StoredProjection(
        ProjectionState.model_validate(record | parts),
        owner,
        record["computation"],
        record["table"],
    )


def _bandit(record: dict[str, Any]) -> StoredBandit:
    spec, error = BanditSpec.model_validate_json(record["spec"]), _error(record["status"], record)
    state = BanditState.model_validate(record | {"spec": spec, "error": error})
    return StoredBandit(state, Owner(record["owner"], record.get("class")), record["computation"])


def _stored(run: dict[str, Any]) -> StoredRun:
    status, epoch, summary = run["status"], int(run["epoch"]), None
    if run["summary"] and status in ("finished", "diverged"):
        summary = Summary.model_validate_json(run["summary"])
        summary.advice = list(map(recall, summary.advice))
    parts = {
        "epoch": max(epoch, 0),
        "spec": _spec(run["spec"]),
        "data": _data(run["data"]),
        "summary": summary,
        "error": _error(status, run),
        "study": run.get("study"),
    }
    state, owner = RunState.model_validate(run | parts), Owner(run["owner"], run.get("class"))
    stored = run["computation"], run["table"], run["flow"], epoch + 1
    return StoredRun(state, owner, *stored, int(run["engine"]) if run["engine"] else None)
