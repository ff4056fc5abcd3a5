"""All that the pictures need to know of one run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from fnnlab_shared.errors import Conflict
from fnnlab_shared.i18n import number
from fnnlab_shared.results.heatmaps import Heatmap
from fnnlab_shared.results.metrics import Metrics
from fnnlab_shared.results.points import Points
from fnnlab_shared.specs.replies import Predictions, RunData, RunState
from fnnlab_shared.specs.study import is_a_race
from fnnlab_shared.wording import PART_NAMES, epoch_name, labelled_scores

Found = TypeVar("Found")


@dataclass(frozen=True, eq=False)
class ShownRun:
    label: str
    state: RunState
    metrics: Metrics
    points: Points
    frames: list[int]
    fetch_heatmap: Callable[[int], Heatmap]
    fetch_rows: Callable[[int], Predictions]  # misread pictures, or a regression's rows

    def heatmap(self, epoch: int) -> Heatmap:
        return self._nearest(self.fetch_heatmap, epoch)

    def rows(self, epoch: int) -> Predictions:
        return self._nearest(self.fetch_rows, epoch)

    def _nearest(self, fetch: Callable[[int], Found], epoch: int) -> Found:
        """A run may have ended sooner, or be an earlier engine's, which has only its frames."""
        try:
            return fetch(min(epoch, int(self.metrics.epoch[-1])))
        except Conflict as refusal:
            if not refusal.choices:
                raise
            return fetch(int(refusal.choices[0]))

    def caption(self, epoch: int) -> str:
        parts = {part: getattr(self.metrics, part) or {} for part in PART_NAMES}
        scores = {part: {name: each[epoch] for name, each in parts[part].items()} for part in parts}
        if scores["test"]:  # there is room for two
            del scores["validation"]
        return f"{epoch_name([self.state.spec])} {number(epoch, ',')}, {labelled_scores(scores)}"

    @property
    def first_perfect_epoch(self) -> int | None:
        summary = self.state.summary
        return summary.first_perfect_epoch if summary and is_a_race([self.state]) else None


def last_epoch(shown_runs: Sequence[ShownRun]) -> int:
    return max(shown_run.frames[-1] for shown_run in shown_runs)


def telling_epoch(shown_runs: Sequence[ShownRun]) -> int:
    """Runs are compared at the moment when the first of them gets every training row right."""
    firsts = [e.first_perfect_epoch for e in shown_runs if e.first_perfect_epoch is not None]
    is_race = len(shown_runs) > 1 and is_a_race([each.state for each in shown_runs])
    return min(firsts) if firsts and is_race else last_epoch(shown_runs)


def telling_rows(data: RunData) -> dict[str, Any]:
    """Which rows a figure shows: the worst misread pictures, or up to 1,000 of a regression."""
    if data.classes:
        return {"wrong": True, "sort": "-loss", "limit": 32}
    many = sum(data.rows.values()) > 1000 and data.rows["test"]
    return {"limit": 1000, "part": "test" if many else None}
