"""Games played by hand. Their chances leave this file only once the last arm has been pulled."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from secrets import SystemRandom

import orjson

from fnnlab_service.store.submissions import RECORD_BYTES, Owner, Submissions
from fnnlab_shared.errors import Conflict, Invalid, existing
from fnnlab_shared.i18n import _
from fnnlab_shared.maths.bandits import gaps
from fnnlab_shared.specs.bandits import ARM_NAMES, GameRequest, GameState, Pull
from fnnlab_shared.store.connection import Connection, Fields, Script, new_id, spelt

LOT = SystemRandom()  # it has no seed from which a chance or a reward could be worked out


def draw_chances(arms: int) -> list[float]:
    """In twentieths. One arm is the best by 0.1 or more, so that there is something to find."""
    best = LOT.randint(11, 17)
    twentieths = [best, *LOT.sample(range(2, best - 1), arms - 1)]
    LOT.shuffle(twentieths)
    return [each / 20 for each in twentieths]


def named_id(owner: str, asked: GameRequest) -> str:
    return spelt(sha256(f"{owner} {asked.arms} {asked.steps} {asked.name}".encode()).digest()[:16])


@dataclass(frozen=True)
class StoredGame:
    state: GameState
    owner: Owner
    is_named: bool
    _chances: list[float] = field(repr=False)


class Games:
    def __init__(self, connection: Connection, submissions: Submissions) -> None:
        self._connection, self._submissions = connection, submissions
        self._script = Script(connection.text, __package__, "runs")

    def create(self, owner: Owner, asked: GameRequest) -> str:
        chances = orjson.dumps(draw_chances(asked.arms)).decode()
        fields = {"chances": chances, "steps": asked.steps, "pulls": "", "name": asked.name or ""}
        order = {"id": named_id(owner.id, asked) if asked.name else new_id(), "fields": fields}
        return self._submissions.place("add_game", [(owner, RECORD_BYTES, order)])[0]

    def get(self, ids: Sequence[str]) -> list[StoredGame]:
        records = zip(ids, self._connection.records("game", ids), strict=True)
        return [_stored(game_id, record) for game_id, record in records if record]

    def of(self, holder: str) -> list[StoredGame]:
        """An owner's or a class's, oldest first."""
        return self.get(self._connection.all_of("games", holder))

    def pull(self, game: StoredGame, pull: Pull) -> StoredGame:
        if pull.arm >= game.state.arms:
            detail = _("This must be at most {limit:g}.", limit=game.state.arms - 1)
            raise Invalid(detail, field="arm")
        while True:
            state, made = game.state, len(game.state.choices)
            step = made if pull.step is None else pull.step
            if state.choices[step : step + 1] == [pull.arm]:
                return game
            if state.over:
                raise Conflict(_("This game is over. Start a new one."))
            if step != made:
                raise Conflict(_("This game has gone on in another window."), field="step")
            name, is_win = ARM_NAMES[pull.arm], LOT.random() < game._chances[pull.arm]
            was_next = self._script("pull", state.id, step, name if is_win else name.lower())
            game = existing(self.get([state.id]))
            if was_next:
                return game

    def delete(self, game_id: str) -> None:
        self._script("delete", "game", game_id)


def _stored(game_id: str, record: Fields) -> StoredGame:
    """`pulls` has a letter for each: its arm's, as a capital for a win."""
    chances, letters = orjson.loads(record["chances"]), record["pulls"]
    names, is_over = ARM_NAMES[: len(chances)], len(letters) == int(record["steps"])
    choices = [names.index(letter) for letter in letters.upper()]
    pulls, wins = ([text.count(name) for name in names] for text in (letters.upper(), letters))
    state = GameState(
        id=game_id,
        arms=len(chances),
        steps=int(record["steps"]),
        owner=record["owner"],
        created=datetime.fromisoformat(record["created"]),
        over=is_over,
        choices=choices,
        rewards=[int(letter.isupper()) for letter in letters],
        pulls=pulls,
        wins=wins,
        estimates=[won / count if count else None for won, count in zip(wins, pulls, strict=True)],
        chances=chances if is_over else None,
        regret=gaps(chances)[choices].cumsum().round(9).tolist() if is_over else None,
    )
    owner = Owner(record["owner"], record.get("class"))
    return StoredGame(state, owner, bool(record.get("name")), chances)
