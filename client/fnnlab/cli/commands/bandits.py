"""Slot machines: for algorithms, and by hand."""

from typing import Annotated, Any

from typer import Argument, Option

import fnnlab
from fnnlab.cli.options import Showing, Waiting, Whose, flattened, group, number
from fnnlab_shared.errors import Invalid
from fnnlab_shared.i18n import _

app = group("Slot machines with unknown chances: explore or exploit.")


@app.command()
@flattened
def simulate(
    waiting: Waiting,
    showing: Showing,
    arms: Annotated[
        list[float] | None,
        Argument(parser=number, metavar="CHANCE...", help="[default: 0.2 0.4 0.5 0.7]"),
    ] = None,
    policy: Annotated[
        list[str] | None,
        Option(help="greedy, epsilon-greedy[=ε], ucb[=c] or thompson. Repeatable. [default: all]"),
    ] = None,
    steps: Annotated[int | None, Option(help="Pulls in a game. [default: 1000]")] = None,
    repeats: Annotated[int | None, Option(help="Games to average. [default: 200]")] = None,
    seed: Annotated[int | None, Option(help="[default: 42]")] = None,
) -> None:
    """Have policies play the same machines many times."""
    from fnnlab.cli import presenting

    presenting.check(showing)
    given = {"steps": steps, "repeats": repeats, "seed": seed}
    settings = {name: each for name, each in given.items() if each is not None}
    bandit = fnnlab.Client().submit_bandit(arms or None, *map(_policy, policy or ()), **settings)
    presenting.see_through(bandit, waiting, showing)


def _policy(text: str) -> dict[str, Any]:
    from fnnlab_shared.maths.bandits import POLICIES

    kind, _equals, value = text.partition("=")
    if not value or kind not in POLICIES:
        return {"kind": kind}
    for name in POLICIES[kind].usual:
        return {"kind": kind, name: number(value)}
    raise Invalid(_("{kind} takes no value.", kind=kind), field="--policy")


@app.command()
@flattened
def play(
    showing: Showing,
    game_id: Annotated[str | None, Argument(metavar="ID", help="A game to go on with.")] = None,
    arms: Annotated[int | None, Option(help="How many machines. [default: 4]")] = None,
    steps: Annotated[int | None, Option(help="How many pulls. [default: 50]")] = None,
) -> None:
    """Play by hand. Type a machine's letter, or several, and press Enter."""
    from fnnlab.cli import presenting

    presenting.check(showing)
    client, given = fnnlab.Client(), {"arms": arms, "steps": steps}
    settings = {name: each for name, each in given.items() if each is not None}
    if game_id and settings:
        raise Invalid(_("A game that has begun keeps its machines and its pulls."))
    game = client.game(game_id) if game_id else client.new_game(**settings)
    presenting.see_through(game, Waiting(), showing)


@app.command("list")
@flattened
def list_bandits(whose: Whose) -> None:
    """List the algorithms' bandits, newest first."""
    whose.show("bandits")


@app.command()
@flattened
def games(whose: Whose) -> None:
    """List games by hand, newest first."""
    whose.show("games")
