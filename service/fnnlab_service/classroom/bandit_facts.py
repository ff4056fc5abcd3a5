"""What a lesson reads from bandits: a policy's results, and the pupils' own games."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from fnnlab_service.classroom.variants import Variant
from fnnlab_service.store.games import StoredGame, named_id
from fnnlab_service.store.store import Store
from fnnlab_service.studies.bandit_findings import Match, class_findings
from fnnlab_service.studies.bandits import complete_bandit, rematch, results_of
from fnnlab_shared.errors import Conflict, Invalid, LabError
from fnnlab_shared.i18n import _
from fnnlab_shared.results.bandits import Play, seconds_for
from fnnlab_shared.specs.bandits import BanditRequest, BanditSpec
from fnnlab_shared.specs.base import parse
from fnnlab_shared.specs.findings import Findings

OF_A_GAME = ("regret", "wins", "best_chance", "chances", "pulls")


def policy_facts(variant: Variant, request: dict[str, Any]) -> dict[str, Any]:
    """Like a trace, it is small enough to be worked out on the spot, with a worker's bits."""
    spec = complete_bandit(parse(BanditRequest, variant.data(request)))
    if spec.rivals or seconds_for(spec) > variant.limits.max_step_seconds:
        detail = _("A value is read from one policy, with few enough steps and repeats.")
        raise Invalid(detail, field="bandit")
    return _played(spec.model_dump_json())


@lru_cache(maxsize=512)
def _played(spec_json: str) -> dict[str, Any]:
    spec = BanditSpec.model_validate_json(spec_json)
    play = Play(spec, spec.policy)
    for _round in play.rounds():
        pass
    result = play.result()
    return {name: result[name].tolist() for name in ("final_regret", "stuck", "wins", "pulls")}


def game_facts(store: Store, variant: Variant, owner: str) -> dict[str, Any]:
    for game in _games(store, [(owner, variant)]).values():
        state = game.state
        if state.regret and state.chances:
            facts = (
                state.regret[-1],
                sum(state.wins),
                max(state.chances),
                state.chances,
                state.pulls,
            )
            return dict(zip(OF_A_GAME, facts, strict=True))
    raise Conflict(_("Play this lesson's game to its end first. This has cost no attempt."))


def _games(store: Store, players: Sequence[tuple[str, Variant]]) -> dict[Variant, StoredGame]:
    variants = {named_id(owner, each.game): each for owner, each in players if each.game}
    return {variants[game.state.id]: game for game in store.games.get(list(variants))}


# The projector asks every second or two, and a game that is over stays as it is.
_matches: WeakKeyDictionary[Variant, Match] = WeakKeyDictionary()


def standings(store: Store, players: Sequence[tuple[str, Variant]]) -> Findings:
    matches = []
    for variant, game in _games(store, players).items():
        with suppress(LabError):  # it is not over, or the algorithms are still playing
            if variant not in _matches or _matches[variant][0] != game.state:
                bandit = rematch(store, game, variant.limits)
                _matches[variant] = game.state, results_of(store, bandit)
            matches.append(_matches[variant])
    matches.sort(key=lambda match: match[0].regret or [])  # the class could work out their seats
    return class_findings(matches, complete_bandit(BanditRequest()).policies)
