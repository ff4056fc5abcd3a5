"""Slot machines on the service: played by algorithms, or by hand."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fnnlab.errors import Conflict, Invalid
from fnnlab.submitted import Explained, Submitted
from fnnlab.transport import Transport
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.specs.bandits import ARM_NAMES, BanditState, GameState, PolicyResult

Policy = str | Mapping[str, Any]  # a kind, or a kind with its settings


def policy_fields(policies: Sequence[Policy], settings: dict[str, Any]) -> dict[str, Any]:
    """`policy` and `rivals` may also be among the settings, as in the API."""
    given = (*policies, settings.pop("policy", None), *settings.pop("rivals", ()))
    every = [{"kind": each} if isinstance(each, str) else each for each in given if each]
    return settings | ({"policy": every[0], "rivals": every[1:]} if every else {})


class Bandit(Submitted[BanditState], Explained[BanditState]):
    def __init__(self, transport: Transport, state: BanditState) -> None:
        super().__init__(transport, "bandits", state)

    def __repr__(self) -> str:
        kinds = ", ".join(each.kind for each in self.state.spec.policies)
        return f"<Bandit {self.id}: {kinds}, {self.status}>"

    @property
    def results(self) -> list[PolicyResult]:
        """One for each policy."""
        if results := self.state.results or self.refresh().state.results:
            return results
        raise Conflict(self.state.error or f"This bandit is {self.status}.")

    @property
    def regret(self) -> Floats:
        """The first policy's mean cumulative regret after each step."""
        return np.array(self.results[0].regret)


class Game(Explained[GameState]):
    """`state.chances` and `state.regret` are there once it is over, and so are its findings."""

    def __init__(self, transport: Transport, state: GameState) -> None:
        super().__init__(transport, "games", state)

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
