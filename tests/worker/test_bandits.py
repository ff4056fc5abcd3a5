"""The policies against closed forms and against exact expectations."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from fnnlab_service.store.games import draw_chances
from fnnlab_service.studies.bandits import complete_bandit
from fnnlab_shared.packing import unpack
from fnnlab_shared.specs.bandits import BanditRequest
from fnnlab_worker.engine.playing import Playing


def spec_of(arms, policy=None, **settings):
    return complete_bandit(BanditRequest(arms=arms, policy=policy, **settings))


def played(arms, steps, repeats, **policy):
    spec = spec_of(arms, policy, steps=steps, repeats=repeats)
    return unpack(Playing(spec).advance(math.inf).frames[0].weights)


def second_arms_share(kind, state, t):
    """How likely the second of two arms is pulled, from each one's wins and pulls."""
    (w0, n0), (w1, n1) = state
    if kind == "thompson":
        x, weights = np.polynomial.legendre.leggauss(12)  # exact for these polynomials
        x = (x + 1) / 2
        density = stats.beta.pdf(x, 1 + w1, 1 + n1 - w1) * stats.beta.cdf(x, 1 + w0, 1 + n0 - w0)
        return weights @ density / 2
    bonus = math.log(t) if kind == "ucb" else 0
    first, second = (w / n + math.sqrt(bonus / n) if n else math.inf for w, n in state)
    share = 0.5 if first == second else float(second > first)
    return 0.9 * share + 0.05 if kind == "epsilon-greedy" else share


@pytest.mark.parametrize("kind", ["greedy", "epsilon-greedy", "ucb", "thompson"])
def test_regret_is_that_of_every_possible_game_weighted_by_its_chance(kind):
    arms, states, exact = (0.7, 0.3), {((0, 0), (0, 0)): 1}, []
    for t in range(1, 9):
        following, worse = Counter(), 0
        for state, weight in states.items():
            second = second_arms_share(kind, state, t)
            worse += weight * second
            for arm, share in enumerate((1 - second, second)):
                for won, chance in ((1, arms[arm]), (0, 1 - arms[arm])):
                    changed = (state[arm][0] + won, state[arm][1] + 1)
                    following[(changed, state[1]) if arm == 0 else (state[0], changed)] += (
                        weight * share * chance
                    )
        states = following
        exact.append(0.4 * worse)
    result = played(list(arms), 8, 50_000, kind=kind)
    assert result["regret"] == pytest.approx(np.cumsum(exact), abs=4 * result["standard_error"])


def test_with_sure_machines_greedy_pays_once_for_each_bad_one():
    assert played([0, 0, 1, 0], 50, 20, kind="greedy")["regret"][3:] == pytest.approx(3)


def test_epsilon_greedy_goes_on_paying_epsilon_times_the_mean_gap():
    regret = played([0.1, 0.4, 0.9], 1000, 400, kind="epsilon-greedy", epsilon=0.3)["regret"]
    assert (regret[999] - regret[499]) / 500 == pytest.approx(0.3 * (0.8 + 0.5) / 3, rel=0.02)


def test_ucb1_stays_under_the_bound_of_auer_and_others_and_balances_the_bonuses():
    regret = played([0.2, 0.8], 4000, 50, kind="ucb", c=math.sqrt(2))["regret"]
    assert np.all(regret <= 8 * np.log(np.arange(1, 4001)) / 0.6 + (1 + math.pi**2 / 3) * 0.6)
    # The worse arm is pulled n times, until its larger bonus no longer makes up for the gap.
    bonus = math.sqrt(2 * math.log(4000))
    n = optimize.brentq(lambda n: bonus * (n**-0.5 - (4000 - n) ** -0.5) - 0.6, 1, 2000)
    assert regret[-1] == pytest.approx(0.6 * n, rel=0.1)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=6), st.integers(1, 12), st.integers(1, 5))
def test_regret_is_pulls_times_gaps_and_never_falls(arms, steps, repeats):
    for frame in Playing(spec_of(arms, steps=steps, repeats=repeats)).advance(math.inf).frames:
        result = unpack(frame.weights)
        assert np.all(np.diff(result["regret"], prepend=0) >= 0)
        assert result["pulls"].sum() == pytest.approx(steps)
        assert result["regret"][-1] == pytest.approx(result["pulls"] @ (max(arms) - np.array(arms)))


def test_a_new_worker_for_every_turn_gives_the_same_bits():
    spec = spec_of([0.3, 0.5, 0.6], steps=150, repeats=1000)
    frames, checkpoint, turns = [], b"", 0
    while checkpoint or not turns:
        work = Playing(spec)
        if checkpoint:
            work.restore(checkpoint)
        progress = work.advance(0)
        frames, checkpoint, turns = frames + progress.frames, progress.checkpoint, turns + 1
    assert turns > 8
    whole = Playing(spec).advance(math.inf).frames
    assert [(f.epoch, f.weights) for f in frames] == [(f.epoch, f.weights) for f in whole]


@given(st.integers(2, 8))
def test_a_game_has_one_machine_that_is_clearly_best(arms):
    *_, second, best = sorted(draw_chances(arms))
    assert best - second > 0.099
