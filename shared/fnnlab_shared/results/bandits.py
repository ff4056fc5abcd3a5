"""A policy's play on some machines, in rounds between which it can be saved, and its result."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fnnlab_shared.maths import seeds
from fnnlab_shared.maths.bandits import POLICIES, gaps, pull
from fnnlab_shared.packing import Arrays
from fnnlab_shared.specs.bandits import BanditSpec, Policy

SECONDS_PER_STEP = 17e-6  # however few the repeats are
SCORES_IN_A_ROUND = 200_000


def seconds_for(spec: BanditSpec) -> float:
    scores = spec.repeats * (len(spec.arms) + 3)  # a pull costs about as much as three scores
    each = (SECONDS_PER_STEP + scores * POLICIES[p.kind].seconds for p in spec.policies)
    return spec.steps * sum(each)


class Play:
    def __init__(self, spec: BanditSpec, policy: Policy) -> None:
        self.spec, self.policy = spec, policy
        counts = spec.repeats, len(spec.arms)
        self.state: Arrays = {
            "step": np.array(0),
            "wins": np.zeros(counts),
            "pulls": np.zeros(counts),
            "regret": np.zeros(spec.steps),  # of each step alone
            "best_share": np.zeros(spec.steps),
        }

    def rounds(self) -> Iterator[None]:
        """Each has its own stream of chance, so the state need not hold one."""
        spec, state, chances = self.spec, self.state, np.array(self.spec.arms)
        wins, pulls, lost = state["wins"], state["pulls"], gaps(chances)
        rule, settings = POLICIES[self.policy.kind].scores, self.policy.settings
        length = max(1, SCORES_IN_A_ROUND // max(wins.size, 1000))
        for first in range(int(state["step"]), spec.steps, length):
            lot, steps = seeds.for_pulls(spec.seed, first), range(spec.steps)[first:][:length]
            counts = np.zeros((len(steps), len(chances)))
            for count, step in zip(counts, steps, strict=True):
                scores = rule(wins, pulls, t=step + 1, lot=lot, **settings)
                count += np.bincount(pull(chances, scores, wins, pulls, lot), minlength=len(count))
            state["regret"][steps] = (counts * lost).sum(axis=1) / spec.repeats
            state["best_share"][steps] = counts[:, lost == 0].sum(axis=1) / spec.repeats
            state["step"] += len(steps)
            yield

    def result(self) -> Arrays:
        wins, pulls, lost = self.state["wins"], self.state["pulls"], gaps(self.spec.arms)
        regrets, repeats = (pulls * lost).sum(axis=1), self.spec.repeats
        estimates = np.ma.masked_where(pulls == 0, wins / np.maximum(pulls, 1))
        favourites = pulls == pulls.max(axis=1, keepdims=True)
        return {
            "regret": self.state["regret"].cumsum(),
            "best_share": self.state["best_share"],
            "final_regret": np.array(regrets.mean()),
            "standard_error": np.array(
                regrets.std(ddof=1) / repeats**0.5 if repeats > 1 else np.nan
            ),
            "stuck": np.array(np.mean(~favourites[:, lost == 0].any(axis=1))),
            "wins": np.array(wins.sum() / repeats),
            "pulls": pulls.mean(axis=0),
            "estimates": estimates.mean(axis=0).filled(np.nan),
            "estimate_spreads": estimates.std(axis=0).filled(np.nan),
        }


def as_reply(policy: Policy, result: Arrays) -> dict[str, Any]:
    """A `PolicyResult`, with arrays for its lists and NaN for null."""
    numbers = {name: each if each.ndim else each.item() for name, each in sorted(result.items())}
    return {"policy": policy.model_dump(), **numbers}
