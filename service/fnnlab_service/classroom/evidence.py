"""The runs that a variant's questions are answered from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fnnlab_service.classroom import facts
from fnnlab_service.classroom.bandit_facts import game_facts
from fnnlab_service.classroom.lesson_file import Need, Question, Source
from fnnlab_service.classroom.measures import rounding_of
from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.answers import Value
from fnnlab_service.store.runs import StoredRun
from fnnlab_service.store.store import Store
from fnnlab_shared.errors import Conflict, Invalid
from fnnlab_shared.i18n import _


class Expected(NamedTuple):
    value: Value
    slack: float  # what a formula makes of the rounding in the numbers that a pupil reads off
    runs: list[str]


@dataclass(frozen=True)
class Evidence:
    store: Store
    variant: Variant

    def candidates(self, need: Need) -> Iterator[StoredRun]:
        """Those that could be meant, the likeliest first."""
        raise NotImplementedError

    def game(self) -> dict[str, Any]:
        raise facts.no_run_yet()

    def finished(self, need: Need) -> Iterator[StoredRun]:
        """An older run never stands in for one that is still training."""
        found = False
        for run in self.candidates(need):
            if not (found or run.state.ended):
                detail = _("Your run has not finished yet. This has cost no attempt.")
                raise Conflict(detail, field="runs")
            if run.state.status == "finished":
                found = True
                yield run
        if not found:
            raise facts.no_run_yet()

    def expected(self, question: Question) -> Expected:
        source, read = question.value, {}
        assert source is not None
        runs = {need: next(self.finished(need)) for need in dict.fromkeys(question.needs)}
        for name, reading in source.readings.items():
            if reading.experiment:
                run = runs[Need(reading.experiment, reading.run)]
                read[name] = facts.stored_value(self.store, run, self.variant, reading)
            elif reading.game:
                read[name] = facts.dig(self.game(), reading.read)
            else:
                read[name] = facts.fixed_reading(self.variant, reading)
        if (value := facts.combined(self.variant, source, read)) is None:
            raise Conflict(_("This run has no such value, so the question cannot be answered."))
        ids = [run.state.id for run in runs.values()]
        return Expected(value, self._slack(source, read, value), ids)

    def _slack(self, source: Source, read: dict[str, Any], value: Value) -> float:
        slack = 0.0
        for name, reading in source.using.items():
            errors = [rounding_of(reading.read, each) for each in np.ravel(read[name])]
            moved = read | {name: (read[name] + np.reshape(errors, np.shape(read[name]))).tolist()}
            with suppress(Invalid):
                other = facts.combined(self.variant, source, moved) if reading.read else value
                slack += float(np.abs(np.subtract(other or 0, value)).max())
        return slack


@dataclass(frozen=True)
class OwnRuns(Evidence):
    owner: str
    on_screen: Sequence[str] = ()

    def candidates(self, need: Need) -> Iterator[StoredRun]:
        experiment, side, _goal = need
        ids = self._ids(experiment, side)
        named = self.store.runs.get([each for each in ids if each in self.on_screen])
        return iter(named) if named else self.of(experiment, side)

    def game(self) -> dict[str, Any]:
        return game_facts(self.store, self.variant, self.owner)

    def of(self, experiment: str, side: int) -> Iterator[StoredRun]:
        """Those that differ from the preset only in what the lesson leaves free, newest first."""
        for run_id in self._ids(experiment, side):
            yield from self.store.runs.get([run_id])

    def latest(self, experiment: str, *, ended: bool = False) -> list[StoredRun]:
        """One run, or the two of a comparison with the same free settings; or none."""
        variant = self.variant

        def usable(side: int) -> Iterator[StoredRun]:
            return (run for run in self.of(experiment, side) if run.state.summary or not ended)

        if len(variant.runs_of(experiment)) == 1:  # half of another step's comparison may fit too
            return list(islice((run for run in usable(0) if not run.state.study), 1))
        for left in usable(0):
            chosen = variant.free_settings(experiment, left.state.spec)
            for right in usable(1):
                is_twin = left.state.study and left.state.study == right.state.study
                if is_twin or variant.free_settings(experiment, right.state.spec) == chosen:
                    return [left, right]
        return []

    def _ids(self, experiment: str, side: int) -> list[str]:
        """A run's settings never change, so each is looked at once."""
        variant, place = self.variant, (self.owner, experiment, side)
        seen, matching = variant.matches.get(place, (0, []))
        new, seen = self.store.connection.newer("runs", self.owner, seen)
        if new:
            wanted = variant.locked_settings(experiment, variant.spec(experiment, side))
            matching = [
                run.state.id
                for run in self.store.runs.get(new[::-1])
                if variant.locked_settings(experiment, run.state.spec) == wanted
            ] + matching
            variant.matches[place] = seen, matching
        return matching
