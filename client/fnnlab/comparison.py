"""Several runs side by side: any that you choose, or those of a study."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

from fnnlab.drawing import Drawable
from fnnlab.findings import Findings
from fnnlab.results import Coefficients, Curves
from fnnlab.run import Run
from fnnlab.submitted import Submitted
from fnnlab.transport import Transport
from fnnlab_shared import wording
from fnnlab_shared.i18n import speaking
from fnnlab_shared.plots.palette import RUN_COLOURS
from fnnlab_shared.specs.study import BiasVariance, Statistics, StudyState, leader
from fnnlab_shared.tabular import Rows


class Comparison(Drawable):
    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = Rows(runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self._runs)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self._runs)} runs. {self.verdict}".strip() + ">"

    @property
    def runs(self) -> Rows[Run]:
        return self._runs

    @property
    def language(self) -> str:
        return self._runs[0].language if self._runs else "en"

    @property
    def leader(self) -> Run | None:
        """The run with the highest training accuracy, or that got there first."""
        best = leader([run.state for run in self])
        return next((run for run in self if run.id == best), None)

    @property
    def verdict(self) -> str:
        with speaking(self.language):
            return "" if self.has_findings else wording.verdict([run.state for run in self])

    @property
    def caveat(self) -> str:
        """Of a comparison of losses: what its optimiser has to do with the outcome."""
        with speaking(self.language):
            return wording.caveat([run.spec for run in self])

    def refresh(self, wait: float = 0) -> Self:
        unfinished = [run for run in self if not run.state.ended]
        for run in unfinished:
            run.refresh(wait / len(unfinished))
        return self

    def _rows(self) -> Any:
        return self._runs


class Study(Submitted[StudyState], Comparison):
    route, reply = "studies", StudyState

    def __init__(self, transport: Transport, state: StudyState) -> None:
        self._runs = Rows()
        super().__init__(transport, state)

    @property
    def statistics(self) -> Statistics | None:
        """Once it has ended: each setting's mean and spread, paired differences, and the best."""
        return self.state.comparison.statistics if self.state.comparison else None

    @property
    def best(self) -> dict[str, Any] | None:
        """The best setting, such as {"training.l2": 0.01}."""
        found = self.statistics
        return found.settings[found.best].settings if found and found.best is not None else None

    @property
    def final(self) -> Run | None:
        """If the study chooses: the run with the best setting, which alone scores the test rows."""
        final = self.state.comparison.final if self.state.comparison else None
        return Run(self._transport, final) if final else None

    @property
    def has_findings(self) -> bool:
        state = self.state
        is_special = state.chooses or len(state.repeats) > 1 or len(state.runs) > len(RUN_COLOURS)
        return is_special or any(run.has_findings for run in self)

    def findings(self) -> Findings:
        return self._model(Findings, "/findings")

    def curves(self) -> Curves:
        return self._model(Curves, "/curves")

    def coefficients(self) -> Coefficients:
        return self._model(Coefficients, "/coefficients")

    def bias_variance(self) -> BiasVariance:
        return self._model(BiasVariance, "/bias-variance")

    def __repr__(self) -> str:
        about = f"{len(self.state.runs)} runs, {self.status}. {self.verdict}"
        return f"<Study {self.id}: {about.strip()}>"

    def _loaded(self) -> Self:
        """One that a list has given does not know its runs yet."""
        return self if self.state.comparison else self.refresh()

    def _rows(self) -> Any:
        return self._loaded().runs

    def _repr_html_(self) -> str:
        return Comparison._repr_html_(self._loaded())

    def _take(self, state: StudyState) -> None:
        """Update the runs in place, since the caller may be holding on to them."""
        self.state, known = state, {run.id: run for run in self._runs}
        self._runs = Rows()
        for member in state.comparison.members if state.comparison else ():
            run = known.get(member.run.id) or Run(self._transport, member.run)
            run.state = member.run
            self._runs.append(run)
