"""Bandits: algorithms play them in the same queue as runs, and people play them by hand."""

from contextlib import suppress
from typing import Any

from flask import Response
from flask_restx import Namespace, Resource

from fnnlab_service.api import access
from fnnlab_service.api.endpoint import Waiting, endpoint
from fnnlab_service.api.following import MAY_WAIT, WhoseWork, idempotency_key, require_ended
from fnnlab_service.http.lab import lab
from fnnlab_service.http.replies import send_json
from fnnlab_service.store.games import StoredGame
from fnnlab_service.store.runs import StoredBandit
from fnnlab_service.studies.bandit_findings import bandit_findings, game_findings
from fnnlab_service.studies.bandits import bandit_reply, plan_bandit, rematch, results_of
from fnnlab_shared.errors import Forbidden, NotFound, StorageFull, TooMany
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.bandits import BanditRequest, BanditState, GameRequest, GameState, Pull
from fnnlab_shared.specs.findings import Findings
from fnnlab_shared.specs.replies import Page
from fnnlab_shared.specs.summary import UNFINISHED

ns = Namespace("bandits")


def _bandit(bandit_id: str, wait: float = 0) -> StoredBandit:
    def look() -> StoredBandit:
        for found in lab().store.runs.bandits([bandit_id]):
            if access.may_manage(found.owner):
                return found
        raise NotFound(_("There is no such bandit."))

    return lab().waiters.poll(
        access.caller(),
        wait,
        [bandit_id],
        look=look,
        enough=lambda found: found.state.status not in UNFINISHED,
    )


def _game(game_id: str) -> StoredGame:
    for found in lab().store.games.get([game_id]):
        if access.may_manage(found.owner):
            return found
    raise NotFound(_("There is no such game."))


@ns.route("/bandits")
class Bandits(Resource):
    @endpoint(BanditState, status=202, idempotent=True)
    def post(self, body: BanditRequest) -> Response:
        """Have one policy, or several, play the same machines many times."""
        plan, store = plan_bandit(body, lab().settings), lab().store
        [made] = store.submit.runs([(access.as_owner(), plan)], idempotency_key(body))
        return send_json(bandit_reply(store, _bandit(made)), 202, f"/bandits/{made}")

    @endpoint(Page[BanditState])
    def get(self, query: WhoseWork) -> Page[BanditState]:
        """List bandits, newest first."""
        ids, total, following = query.page("bandits")
        items = [each.state for each in lab().store.runs.bandits(ids)]
        return Page[BanditState](items=items, total=total, next=following)


@ns.route("/bandits/<bandit_id>")
class Bandit(Resource):
    @endpoint(BanditState)
    def get(self, bandit_id: str, query: Waiting) -> dict[str, Any]:
        """Get a bandit with its results, or wait for it to end."""
        return bandit_reply(lab().store, _bandit(bandit_id, query.wait))

    @endpoint(None, status=204)
    def delete(self, bandit_id: str) -> None:
        """Delete a bandit for good."""
        access.require_right_to_delete(_bandit(bandit_id).owner)
        lab().store.runs.delete("run", bandit_id)


@ns.route("/bandits/<bandit_id>/cancel")
class BanditCancel(Resource):
    @endpoint(BanditState)
    def post(self, bandit_id: str) -> dict[str, Any]:
        """Cancel a bandit that has not ended."""
        lab().store.runs.cancel([_bandit(bandit_id).state.id])
        return bandit_reply(lab().store, _bandit(bandit_id))


@ns.route("/bandits/<bandit_id>/findings")
class BanditFindings(Resource):
    @endpoint(Findings, also=MAY_WAIT)
    def get(self, bandit_id: str, query: Waiting) -> Findings:
        """Get the regret curves and each arm's estimate, as text and pictures."""
        bandit = _bandit(bandit_id, query.wait)
        require_ended(bandit.state.status)
        return bandit_findings(bandit.state.spec, results_of(lab().store, bandit))


@ns.route("/games")
class Games(Resource):
    @endpoint(GameState, status=201)
    def post(self, body: GameRequest) -> Response:
        """Start a game by hand, on machines whose chances only the service knows."""
        made = lab().store.games.create(access.as_owner(), body)
        return send_json(_game(made).state, 201, f"/games/{made}")

    @endpoint(Page[GameState])
    def get(self, query: WhoseWork) -> Page[GameState]:
        """List games, newest first."""
        ids, total, following = query.page("games")
        items = [each.state for each in lab().store.games.get(ids)]
        return Page[GameState](items=items, total=total, next=following)


@ns.route("/games/<game_id>")
class Game(Resource):
    @endpoint(GameState)
    def get(self, game_id: str) -> GameState:
        """Get a game. Nobody gets its chances before it is over, not even a teacher."""
        return _game(game_id).state

    @endpoint(None, status=204)
    def delete(self, game_id: str) -> None:
        """Delete a game for good. A seat cannot delete a named one, and so play it again."""
        game = _game(game_id)
        if game.is_named and access.caller().role == "seat":
            raise Forbidden(_("Only your teacher can delete a lesson's game."))
        lab().store.games.delete(game.state.id)


@ns.route("/games/<game_id>/pulls")
class GamePulls(Resource):
    @endpoint(GameState)
    def post(self, game_id: str, body: Pull) -> GameState:
        """Pull an arm in a game of your own. The reply's last reward is that of this pull."""
        game = _game(game_id)
        if game.owner.id != access.caller().id:
            raise Forbidden(_("Only its player can pull in a game."))
        game = lab().store.games.pull(game, body)
        if game.state.over:
            with suppress(StorageFull, TooMany):  # the findings ask again, and say why not
                rematch(lab().store, game, lab().settings)
        return game.state


@ns.route("/games/<game_id>/findings")
class GameFindings(Resource):
    @endpoint(Findings, also=MAY_WAIT)
    def get(self, game_id: str, query: Waiting) -> Findings:
        """Get a game that is over, beside the algorithms on the same machines."""
        game, store = _game(game_id), lab().store
        bandit = _bandit(rematch(store, game, lab().settings).state.id, query.wait)
        require_ended(bandit.state.status)
        return game_findings((game.state, results_of(store, bandit)), bandit.state.spec.policies)
