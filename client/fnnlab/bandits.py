"""Slot machines on the service: played by algorithms, or by hand."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fnnlab.errors import Conflict, Invalid
from fnnlab.submitted import Explained, Submitted
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs.bandits import ARM_NAMES, BanditState, GameState, PolicyResult
from fnnlab_shared.tabular import Rows

Policy = str | Mapping[str, Any]  # a kind, or a kind with its settings


def policy_fields(policies: Sequence[Policy], settings: dict[str, Any]) -> dict[str, Any]:
    """`policy` and `rivals` may also be among the settings, as in the API."""
    given = (*policies, settings.pop("policy", None), *settings.pop("rivals", ()))
    every = [{"kind": each} if isinstance(each, str) else each for each in given if each]
    return settings | ({"policy": every[0], "rivals": every[1:]} if every else {})


class Bandit(Submitted[BanditState], Explained[BanditState]):
    route, reply = "bandits", BanditState

    def __repr__(self) -> str:
        kinds = ", ".join(each.kind for each in self.state.spec.policies)
        return f"<Bandit {self.id}: {kinds}, {self.status}>"

    @property
    def results(self) -> Rows[PolicyResult]:
        """One for each policy."""
        if results := self.state.results or self.refresh().state.results:
            return Rows(results)
        raise Conflict(self.state.error or f"This bandit is {self.status}.")

    @property
    def regret(self) -> Floats:
        """The first policy's mean cumulative regret after each step."""
        return np.array(self.results[0].regret)

    def _rows(self) -> dict[str, Any]:
        """Each policy's regret after each step."""
        curves = {
            " ".join(
                [each.policy.kind, *(f"{n:g}" for n in each.policy.settings.values())]
            ): each.regret
            for each in self.results
        }
        return {"step": range(1, self.state.spec.steps + 1), **curves}


class Game(Explained[GameState]):
    """`state.chances` and `state.regret` are there once it is over, and so are its findings."""

    route, reply = "games", GameState

    def __repr__(self) -> str:
        state = self.state
        return f"<Game {self.id}: {sum(state.wins)} wins, pull {len(state.choices)}/{state.steps}>"

    @property
    def over(self) -> bool:
        return self.state.over

    def pull(self, arm: int | str) -> int:
        """An arm by its position from 0, or by its letter. Gives 1 for a win, and 0 for a loss."""
        if isinstance(arm, str):
            names = list(ARM_NAMES[: self.state.arms])
            if arm.upper() not in names:
                raise Invalid(
                    _("There is no machine {name!r}.", name=arm), field="arm", choices=names
                )
            arm = names.index(arm.upper())
        step = len(self.state.choices)
        self._ask("POST", "/pulls", body={"arm": arm, "step": step}, repeatable=True)
        return self.state.rewards[step]

    def _rows(self) -> dict[str, Any]:
        columns = {name: getattr(self.state, name) for name in ("choices", "rewards", "regret")}
        return {"step": range(1, len(self.state.choices) + 1), **columns}
