"""A game by hand in the terminal. It talks on stderr, so that `--json` prints only the game."""

import sys

from fnnlab.bandits import Game
from fnnlab.cli.output import errors
from fnnlab.cli.text import printable
from fnnlab_shared.i18n import _
from fnnlab_shared.specs.bandits import ARM_NAMES


def play(game: Game) -> None:
    """Until it is over, or the input ends."""
    names = ARM_NAMES[: game.state.arms]
    while not game.over:
        state = game.state
        tallies = map("{} {}/{}".format, names, state.wins, state.pulls)
        left = _("{count} left", count=state.steps - len(state.choices))
        errors.print(f"{'   '.join(tallies)}   ({left}) > ", end="")
        if not (line := sys.stdin.readline()):
            errors.print("\n" + _("Go on with `fnnlab bandit play {id}`.", id=game.id))
            return
        letters = "".join(line.upper().replace(",", " ").split())
        if unknown := [each for each in letters if each not in names]:
            errors.print(printable(_("There is no machine {name!r}.", name=unknown[0])))
            continue
        rewards = [(each, game.pull(each)) for each in letters if not game.over]
        errors.print("  ".join(f"{name} {'★' if won else '·'}" for name, won in rewards))
