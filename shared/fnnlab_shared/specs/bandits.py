"""Bandits, played by algorithms or by hand: what the API takes and what it answers."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from fnnlab_shared.maths.bandits import POLICIES
from fnnlab_shared.specs.base import WHOLE, Reply, Request
from fnnlab_shared.specs.run import Seed
from fnnlab_shared.specs.summary import Status

ARM_NAMES = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
GAME_ARMS, MOST_POLICIES = (2, 8), 6
Chance = Annotated[float, Field(ge=0, le=1)]
PolicyKind = Literal[tuple(POLICIES)]  # type: ignore[valid-type]


class Policy(Request):
    kind: PolicyKind  # type: ignore[valid-type]
    epsilon: Chance | None = Field(None, description="How often `epsilon-greedy` explores: 0.1.")
    c: Annotated[float, Field(ge=0, le=1000)] | None = Field(
        None, description="`ucb` adds c √(ln t / pulls) to an estimate: 1."
    )

    @property
    def settings(self) -> dict[str, Any]:
        return self.model_dump(exclude={"kind"}, exclude_none=True)


class BanditRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"arms": [0.3, 0.5], "policy": {"kind": "thompson"}}]}
    )

    arms: list[Chance] = Field(
        [0.2, 0.4, 0.5, 0.7],
        min_length=2,
        max_length=len(ARM_NAMES),
        description="Each one's chance of a win.",
    )
    policy: Policy | None = Field(None, description="Without it or rivals, one of each kind.")
    rivals: list[Policy] = Field(
        [], max_length=MOST_POLICIES - 1, description="More, on the same machines."
    )
    steps: Annotated[int, Field(ge=1, le=100_000), WHOLE] = 1000
    repeats: Annotated[int, Field(ge=1, le=100_000), WHOLE] = 200
    seed: Seed = 42


class BanditSpec(BanditRequest):
    model_config = ConfigDict(json_schema_extra=None)

    policy: Policy

    @property
    def policies(self) -> list[Policy]:
        return [self.policy, *self.rivals]


class PolicyResult(Reply):
    """Means over the repeats."""

    policy: Policy
    regret: list[float] = Field(description="The cumulative regret after each step.")
    best_share: list[float] = Field(description="How often each step went to a best arm.")
    final_regret: float
    standard_error: float | None = Field(description="Of that. Null for a single repeat.")
    stuck: float = Field(description="The share of repeats whose most pulled arm is not a best.")
    wins: float
    pulls: list[float] = Field(description="Of each arm.")
    estimates: list[float | None] = Field(description="Each arm's share of wins, if it was tried.")
    estimate_spreads: list[float | None] = Field(description="Their standard deviations.")

    def _rows(self) -> dict[str, Any]:
        steps = range(1, len(self.regret) + 1)
        return {"step": steps, "regret": self.regret, "best_share": self.best_share}


class BanditState(Reply):
    """The results are there once it has finished, and only when one bandit is asked for."""

    id: str
    status: Status
    spec: BanditSpec
    error: str | None
    owner: str
    created: datetime
    regret: list[float] | None = Field(
        None, description="The mean cumulative regret of `policy` after each step."
    )
    results: list[PolicyResult] | None = Field(None, description="Of `policy`, then the rivals.")


class GameRequest(Request):
    """The service draws the chances, and keeps them to itself until the last pull."""

    arms: Annotated[int, Field(ge=GAME_ARMS[0], le=GAME_ARMS[1]), WHOLE] = 4
    steps: Annotated[int, Field(ge=1, le=500), WHOLE] = 50
    name: Annotated[str, Field(min_length=1, max_length=100)] | None = Field(
        None, description="If you have a game of this name and size, you get that. As in a lesson."
    )


class Pull(Request):
    arm: Annotated[int, Field(ge=0), WHOLE] = Field(description="Counted from 0.")
    step: Annotated[int, Field(ge=0), WHOLE] | None = Field(
        None, description="How many pulls came before. With it, a repeated request pulls once."
    )


class GameState(Reply):
    id: str
    arms: int
    steps: int
    owner: str
    created: datetime
    over: bool
    choices: list[int] = Field(description="The arm of each step so far.")
    rewards: list[int] = Field(description="1 for a win, and 0 for a loss.")
    pulls: list[int] = Field(description="Of each arm.")
    wins: list[int] = Field(description="Of each arm.")
    estimates: list[float | None] = Field(description="Each arm's share of wins, if it was tried.")
    chances: list[float] | None = Field(description="Null until the game is over.")
    regret: list[float] | None = Field(description="Cumulative. Null until the game is over.")
