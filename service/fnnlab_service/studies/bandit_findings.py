"""What a bandit has shown, and how people have played against the algorithms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fnnlab_service.studies.drawing import axis, category_axis, mark, panel
from fnnlab_shared.i18n import _, number, translated
from fnnlab_shared.maths.arrays import Floats
from fnnlab_shared.maths.bandits import POLICIES, gaps
from fnnlab_shared.packing import Arrays
from fnnlab_shared.specs.bandits import ARM_NAMES, BanditSpec, GameState, Policy
from fnnlab_shared.specs.findings import Findings, Mark, Panel

MOST_POINTS = 200  # of a curve
SYMBOLS = {"epsilon": "ε"}

Match = tuple[GameState, list[Arrays]]  # a game that is over, and each policy on its machines


def policy_name(policy: Policy) -> str:
    settings = (f"{SYMBOLS.get(k, k)} = {number(v, 'g')}" for k, v in policy.settings.items())
    return translated(POLICIES[policy.kind].title) + "".join(f" ({each})" for each in settings)


def bandit_findings(spec: BanditSpec, results: list[Arrays]) -> Findings:
    names, arms = list(map(policy_name, spec.policies)), ARM_NAMES[: len(spec.arms)]
    named = list(enumerate(zip(names, results, strict=True)))
    regret = [_regret_curve("line", each["regret"], name, at) for at, (name, each) in named]
    shares = [_share_curve(each["best_share"], name, at) for at, (name, each) in named]
    rows = [
        [
            name,
            _with_error(each["final_regret"], each["standard_error"]),
            _fixed(each["wins"]),
            number(float(each["stuck"]), ".1%"),
            *(_fixed(estimate, 2) for estimate in each["estimates"]),
        ]
        for _at, (name, each) in named
    ]
    notes = [
        _(
            "Means of {repeats:,} game(s) of {steps:,} pull(s) each, ± their standard error.",
            repeats=spec.repeats,
            steps=spec.steps,
        ),
        _("A game is stuck if it has pulled a worse machine more often than the best one."),
        _blind_note(gaps(spec.arms).mean() * spec.steps),
    ]
    estimates = [_("Estimate {arm}", arm=arm) for arm in arms]
    return Findings(
        headline=_verdict(names, results),
        notes=notes,
        table=[
            [_("Policy"), _("Regret"), _("Wins"), _("Stuck"), *estimates],
            *rows,
            [_("True chance"), "", "", "", *(number(each, "g") for each in spec.arms)],
        ],
        panels=[
            panel(_("Regret"), _("Pull"), _("Regret so far"), regret),
            panel(_("Pulls of the best machine"), _("Pull"), axis("%", [0, 100]), shares),
            _estimates(spec.arms, names, results),
            _by_arm(_("Pulls of each machine"), _("Pulls"), names, [r["pulls"] for r in results]),
        ],
    )


def _verdict(names: list[str], results: list[Arrays]) -> str:
    """A lead within two standard errors could be luck."""
    first, *others = sorted(range(len(names)), key=lambda at: results[at]["final_regret"])
    facts = {"policy": names[first], "regret": float(results[first]["final_regret"])}
    if not others:
        return _("{policy} ends with a regret of {regret:,.1f}.", **facts)
    best, second = results[first], results[others[0]]
    doubt = 2 * np.hypot(best["standard_error"], second["standard_error"])
    if second["final_regret"] - best["final_regret"] > doubt:
        return _("{policy} has the least regret: {regret:,.1f}.", **facts)
    return _("{policy} and {other} are too close to call.", other=names[others[0]], **facts)


def game_findings(match: Match, policies: Sequence[Policy]) -> Findings:
    game, results = match
    assert game.chances
    assert game.regret
    names, lost = list(map(policy_name, policies)), gaps(game.chances)
    curves = [
        _regret_curve("dashes", each["regret"], name, at)
        for at, (name, each) in enumerate(zip(names, results, strict=True))
    ]
    own = _regret_curve("line", np.array(game.regret), _("You"), None)
    means = (f"{n} {_fixed(r['final_regret'])}" for n, r in zip(names, results, strict=True))
    columns = zip(
        ARM_NAMES, game.pulls, game.wins, game.estimates, game.chances, lost, strict=False
    )
    counts = [np.array(game.pulls), *(each["pulls"] for each in results)]
    return Findings(
        headline=_(
            "You won {wins} of {steps} pull(s). Your regret is {regret:.2f}.",
            wins=sum(game.wins),
            steps=game.steps,
            regret=game.regret[-1],
        ),
        notes=[
            _("The algorithms' mean regret on your machines: {means}.", means="; ".join(means)),
            _blind_note(lost.mean() * game.steps),
        ],
        table=[
            [_("Machine"), _("Pulls"), _("Wins"), _("Estimate"), _("True chance"), _("Gap")],
            *(
                [arm, str(pulls), str(wins), *(_fixed(share, 2) for share in shares)]
                for arm, pulls, wins, *shares in columns
            ),
        ],
        panels=[
            panel(_("Regret"), _("Pull"), _("Regret so far"), [*curves, own]),
            _by_arm(_("Pulls of each machine"), _("Pulls"), [_("You"), *names], counts, first=-1),
        ],
    )


def class_findings(matches: Sequence[Match], policies: Sequence[Policy]) -> Findings:
    """The algorithms have played each seat's machines, so both sides had the same task."""
    if not matches:
        return Findings(headline=_("Nobody has finished a game yet."))
    people = np.array([game.regret for game, _results in matches])
    rivals = np.array([[each["regret"] for each in results] for _game, results in matches])
    names, means = list(map(policy_name, policies)), rivals.mean(axis=0)
    curves = [
        *(_regret_curve("faint line", each, "", None) for each in people),
        *(_regret_curve("dashes", means[at], name, at) for at, name in enumerate(names)),
        _regret_curve("line", people.mean(axis=0), _("The class"), None),
    ]
    beaten = (people[:, -1:] < rivals[:, :, -1]).sum(axis=0)
    rows = [(people[:, -1].mean(), _("The class"), "")] + [
        (means[at, -1], name, _("{count} of {all}", count=int(beaten[at]), all=len(people)))
        for at, name in enumerate(names)
    ]
    return Findings(
        headline=_(
            "After {games} game(s), the class is ahead of {count} of the {all} algorithms.",
            games=len(people),
            count=int((people[:, -1].mean() < means[:, -1]).sum()),
            all=len(names),
        ),
        notes=[_("The algorithms have played on the same machines as each pupil.")],
        table=[
            ["", _("Mean regret"), _("Beaten by")],
            *([name, _fixed(regret), count] for regret, name, count in sorted(rows)),
        ],
        panels=[panel(_("Regret"), _("Pull"), _("Regret so far"), curves)],
    )


def _blind_note(regret: float) -> str:
    return _("Pulling blindly would give a mean regret of {regret:,.1f}.", regret=float(regret))


def _fixed(value: Any, places: int = 1) -> str:
    return "–" if value is None or np.isnan(value) else number(float(value), f".{places}f")


def _with_error(value: Any, error: Any) -> str:
    return _fixed(value) + f" ± {_fixed(error)}" * bool(np.isfinite(error))


def _edges(steps: int) -> Any:
    return np.unique(np.linspace(0, steps, MOST_POINTS + 1).round().astype(int))


def _regret_curve(kind: str, regret: Floats, label: str, colour: int | None) -> Mark:
    steps = _edges(len(regret))
    return mark(kind, steps, np.append(0, regret)[steps], label, colour)


def _share_curve(shares: Floats, label: str, colour: int) -> Mark:
    """Each point is the mean of the steps since the one before."""
    edges = _edges(len(shares))
    means = np.add.reduceat(shares, edges[:-1]) / np.diff(edges)
    return mark("line", edges[1:], 100 * means, label, colour)


def _places(arms: int, position: int, count: int) -> Floats:
    """Side by side, around each arm's own place."""
    return np.arange(arms) + 0.7 * ((position + 0.5) / count - 0.5)


def _by_arm(title: str, unit: str, names: list[str], values: list[Floats], first: int = 0) -> Panel:
    arms, marks = len(values[0]), []
    for at, (name, each) in enumerate(zip(names, values, strict=True)):
        places, colour = _places(arms, at, len(names)), at + first if at + first >= 0 else None
        marks.append(mark("points", places, each, name, colour, low=0 * each, high=each))
    return panel(title, category_axis(_("Machine"), ARM_NAMES[:arms]), unit, marks)


def _estimates(chances: list[float], names: list[str], results: list[Arrays]) -> Panel:
    marks = [
        mark("dashes", [at - 0.42, at + 0.42], [chance] * 2, "" if at else _("True chance"))
        for at, chance in enumerate(chances)
    ]
    for at, (name, each) in enumerate(zip(names, results, strict=True)):
        tried = ~np.isnan(each["estimates"])
        mean, spread = each["estimates"][tried], each["estimate_spreads"][tried]
        band = {"low": (mean - spread).clip(0), "high": (mean + spread).clip(0, 1)}
        places = _places(len(chances), at, len(names))[tried]
        marks.append(mark("points", places, mean, name, at, **band))
    across = category_axis(_("Machine"), ARM_NAMES[: len(chances)])
    title = _("Final estimates, ± their spread")
    return panel(title, across, axis(_("Chance"), [0, 1]), marks)
