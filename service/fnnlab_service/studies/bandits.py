"""Planning a bandit, and reading a stored one."""

from typing import Any

import numpy as np

from fnnlab_service.store.games import StoredGame
from fnnlab_service.store.runs import StoredBandit
from fnnlab_service.store.store import Store
from fnnlab_service.studies.bandit_findings import SYMBOLS
from fnnlab_shared.datasets.table import Column, Table
from fnnlab_shared.errors import Conflict, Invalid, existing
from fnnlab_shared.i18n import _, translated
from fnnlab_shared.maths.bandits import POLICIES
from fnnlab_shared.packing import Arrays, unpack
from fnnlab_shared.planning.resolve import Work
from fnnlab_shared.results.bandits import as_reply, seconds_for
from fnnlab_shared.specs.bandits import (
    ARM_NAMES,
    GAME_ARMS,
    MOST_POLICIES,
    BanditRequest,
    BanditSpec,
    GameRequest,
    Policy,
)
from fnnlab_shared.specs.limits import MEGABYTE, Limits, at_most
from fnnlab_shared.specs.replies import RunData

MOST_SCORES = 500_000  # repeats times arms: a step cannot be interrupted
NO_DATA = RunData(
    title="", credit="", uploaded=False, image=None, classes=[], rows={}, dropped_rows=0
)


def complete_bandit(request: BanditRequest) -> BanditSpec:
    asked = {f"rivals.{at}": each for at, each in enumerate(request.rivals)}
    asked = ({"policy": request.policy} if request.policy else {}) | asked
    asked = asked or {kind: Policy(kind=kind) for kind in POLICIES}
    first, *rivals = (_complete_policy(each, place) for place, each in asked.items())
    return BanditSpec.model_validate(vars(request) | {"policy": first, "rivals": rivals})


def _complete_policy(policy: Policy, place: str) -> Policy:
    rule = POLICIES[policy.kind]
    for name in policy.settings.keys() - rule.usual.keys():
        detail = _("{policy} has no such setting.", policy=translated(rule.title))
        raise Invalid(detail, field=f"{place}.{name}", choices=list(rule.usual))
    return Policy(kind=policy.kind, **rule.usual | policy.settings)


def plan_bandit(request: BanditRequest, limits: Limits) -> Work:
    spec = complete_bandit(request)
    at_most(MOST_SCORES // len(spec.arms), spec.repeats, _("repeats"), "repeats")
    if (seconds := seconds_for(spec)) > limits.max_run_seconds:
        detail = _(
            "This would compute for about {seconds:,.0f} s; the limit is {limit:g} s. "
            "Use fewer steps or repeats.",
            seconds=seconds,
            limit=limits.max_run_seconds,
        )
        raise Invalid(detail, field="steps")
    step_bytes = 16 * (len(spec.policies) + 1)  # two curves for each, and for the checkpoint
    at_most(int(limits.max_run_mb * MEGABYTE / step_bytes), spec.steps, _("steps"), "steps")
    counts = 16 * spec.repeats * len(spec.arms)
    machines = Table((Column("chance", np.array(spec.arms)),))
    stored = step_bytes * spec.steps + counts + 2000 * len(spec.policies)
    return Work(spec, machines, NO_DATA, seconds, stored, counts + 16 * spec.steps)


def results_of(store: Store, bandit: StoredBandit) -> list[Arrays]:
    """One for each policy."""
    state = bandit.state
    if state.status != "finished":
        raise Conflict(state.error or _("This was stopped before it had a result."))
    packed = store.results.frames(bandit.computation, "weights", range(len(state.spec.policies)))
    return [unpack(existing(filter(None, [each]))) for each in packed]


def bandit_reply(store: Store, bandit: StoredBandit) -> dict[str, Any]:
    reply = bandit.state.model_dump()
    if bandit.state.status != "finished":
        return reply
    results = list(map(as_reply, bandit.state.spec.policies, results_of(store, bandit)))
    return reply | {"regret": results[0]["regret"], "results": results}


def rematch(store: Store, game: StoredGame, limits: Limits) -> StoredBandit:
    """The algorithms on the machines of a game that is over. It is in no list, and goes with it."""
    state = game.state
    if state.chances is None:
        raise Conflict(_("The chances stay secret until the last pull."))
    plan = plan_bandit(BanditRequest(arms=state.chances, steps=state.steps), limits)
    for found in store.runs.bandits(store.runs.hidden_ids(state.id)):
        if found.state.status == "finished":
            return found
    return existing(
        store.runs.bandits([store.submit.hidden(game.owner, state.id, "rematch", plan)])
    )


def description() -> dict[str, Any]:
    """For the page's forms."""
    return {
        "armNames": ARM_NAMES,
        "game": GameRequest().model_dump(),
        "request": complete_bandit(BanditRequest()).model_dump(exclude_none=True),
        "policies": {
            kind: {"label": translated(rule.title), "usual": rule.usual}
            for kind, rule in POLICIES.items()
        },
        "symbols": SYMBOLS,
        "gameArms": GAME_ARMS,
        "mostPolicies": MOST_POLICIES,
    }
