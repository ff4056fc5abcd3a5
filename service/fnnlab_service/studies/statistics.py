"""A study's runs, grouped by setting: means, spreads, paired differences, and the best."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fnnlab_service.store.runs import StoredRun, StoredStudy
from fnnlab_service.store.store import Store
from fnnlab_service.studies.students_t import Scores, any_differ, logarithms, margin
from fnnlab_shared.datasets.splits import PARTS
from fnnlab_shared.specs.study import (
    Difference,
    Setting,
    Spread,
    Statistics,
    combinations,
    study_status,
)
from fnnlab_shared.specs.summary import UNFINISHED, Status

HIGHER_IS_BETTER = ("accuracy", "r2")


@dataclass(frozen=True)
class StudyResults:
    study: StoredStudy
    runs: dict[str, StoredRun]  # those that have not been deleted, and the final one

    @classmethod
    def read(cls, store: Store, study: StoredStudy) -> "StudyResults":
        return cls(study, {run.state.id: run for run in store.runs.get(study.all_runs)})

    @property
    def status(self) -> Status:
        status = study_status([run.state for run in self.runs.values()])
        return "running" if self.study.choosing and status not in UNFINISHED else status

    @cached_property
    def settings(self) -> list[dict[str, Any]]:
        return list(combinations(self.study.design.vary))

    @cached_property
    def ids(self) -> list[list[str]]:
        """[setting][repeat]"""
        ids: list[list[str]] = np.reshape(self.study.runs, (len(self.settings), -1)).tolist()
        return ids

    def finished(self, setting: int) -> dict[int, StoredRun]:
        """By repeat. A run that diverged has no last epoch that could be compared."""
        runs = ((at, self.runs.get(run_id)) for at, run_id in enumerate(self.ids[setting]))
        return {at: run for at, run in runs if run and run.state.status == "finished"}

    def scores(self, setting: int, part: str, metric: str | None = None) -> dict[int, float]:
        parts = {at: getattr(run.state.summary, part) for at, run in self.finished(setting).items()}
        name = metric or self.study.design.metric
        return {at: getattr(each, name) for at, each in parts.items() if each}

    @cached_property
    def part(self) -> Any:
        """The one that settings are compared on."""
        rows = [run.state.data.rows for run_id in self.study.runs if (run := self.runs.get(run_id))]
        return next(
            name for name in ("validation", "test", "train") if all(each[name] for each in rows)
        )

    @property
    def sign(self) -> int:
        return 1 if self.study.design.metric in HIGHER_IS_BETTER else -1

    def merit(self, setting: int) -> tuple[float, float]:
        """Equal accuracies are told apart by cross entropy."""
        first = self.sign * np.mean([*self.scores(setting, self.part).values()])
        if self.study.design.metric != "accuracy":
            return float(first), 0
        return round(float(first), 12), -float(
            np.mean([*self.scores(setting, self.part, "cce").values()])
        )

    @cached_property
    def ranking(self) -> list[int]:
        """The settings whose runs have all finished, the best first."""
        whole = [at for at, ids in enumerate(self.ids) if len(self.finished(at)) == len(ids)]
        return sorted(whole, key=self.merit, reverse=True)

    @property
    def varies_only_seeds(self) -> bool:
        return all(path.endswith("seed") for path in self.study.design.vary)

    @cached_property
    def is_a_draw(self) -> bool:
        """Several settings have finished, and none is behind the best by more than chance."""
        scores: list[Scores] = [self.scores(at, self.part) for at in self.ranking]
        if len(scores) < 2 or self.varies_only_seeds:
            return len(scores) > 1
        ways = [scores, list(map(logarithms, scores))] if self.sign < 0 else [scores]
        return not any(any_differ(each, self.study.design.folds) for each in ways)

    def statistics(self) -> Statistics:
        """Call this once the members have ended."""
        design, best = self.study.design, next(iter(self.ranking), None)
        settings = [
            Setting(
                settings=changes,
                runs=[run_id for run_id in self.ids[at] if run_id in self.runs],
                finished=len(self.finished(at)),
                **{part: _spread(self.scores(at, part)) for part in PARTS},
                difference=None if best in (None, at) else self._difference(at, best or 0),
            )
            for at, changes in enumerate(self.settings)
        ]
        return Statistics(metric=design.metric, part=self.part, settings=settings, best=best)

    def _difference(self, setting: int, best: int) -> Difference | None:
        own, theirs = self.scores(setting, self.part), self.scores(best, self.part)
        pairs = np.array([value - theirs[at] for at, value in own.items()])
        if len(pairs) < 2:
            return None
        mean, half = pairs.mean(), margin(pairs, self.study.design.folds)
        losses = int((self.sign * pairs < 0).sum())
        return Difference(
            mean=mean, low=mean - half, high=mean + half, pairs=len(pairs), losses=losses
        )


def _spread(scores: dict[int, float]) -> Spread | None:
    values = np.array([*scores.values()])
    if not len(values):
        return None
    return Spread(mean=values.mean(), deviation=values.std(ddof=1) if len(values) > 1 else None)
