"""Slot machines with unknown chances, and four policies for choosing which arm to pull.

A policy scores each arm from its wins and pulls so far, both (repeats, arms). The arm with the
highest score is pulled, and a tie is drawn by lot. Pulls are counted from t = 1.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from fnnlab_shared.i18n import marked
from fnnlab_shared.maths.arrays import Floats, Integers


def greedy(wins: Floats, pulls: Floats, **_: Any) -> Floats:
    """The share of wins is an arm's estimate. An arm that has not been tried comes first."""
    return np.where(pulls > 0, wins / np.maximum(pulls, 1), np.inf)


def epsilon_greedy(wins: Floats, pulls: Floats, epsilon: float, lot: Generator, **_: Any) -> Floats:
    """With the chance ε all arms score the same, so any of them is pulled."""
    explores = lot.random((len(wins), 1)) < epsilon
    return np.where(explores, 0, greedy(wins, pulls))


def ucb(wins: Floats, pulls: Floats, c: float, t: int, **_: Any) -> Floats:
    """An upper confidence bound. With c = √2 it is UCB1 of Auer, Cesa-Bianchi and Fischer, 2002."""
    return greedy(wins, pulls) + c * np.sqrt(math.log(t) / np.maximum(pulls, 1))


def thompson(wins: Floats, pulls: Floats, lot: Generator, **_: Any) -> Floats:
    """Thompson, 1933. Each arm draws a chance that is plausible, given its wins and losses."""
    return lot.beta(1 + wins, 1 + pulls - wins)


class Rule(NamedTuple):
    title: str
    scores: Callable[..., Floats]
    usual: dict[str, float]  # the settings that it has
    seconds: float  # for one arm in one step of one repeat


POLICIES = {
    "greedy": Rule(marked("Greedy"), greedy, {}, 10e-9),
    "epsilon-greedy": Rule(marked("ε-greedy"), epsilon_greedy, {"epsilon": 0.1}, 12e-9),
    "ucb": Rule(marked("UCB"), ucb, {"c": 1.0}, 14e-9),
    "thompson": Rule(marked("Thompson sampling"), thompson, {}, 55e-9),
}


def pull(chances: Floats, scores: Floats, wins: Floats, pulls: Floats, lot: Generator) -> Integers:
    """One step of every repeat. Gives the arms that were pulled."""
    leaders = scores == scores.max(axis=1, keepdims=True)
    arms: Integers = (leaders + lot.random(scores.shape)).argmax(axis=1)
    repeats = np.arange(len(arms))
    pulls[repeats, arms] += 1
    wins[repeats, arms] += lot.random(len(arms)) < chances[arms]
    return arms


def gaps(chances: ArrayLike) -> Floats:
    """What each arm's pull adds to the regret: the best chance minus its own."""
    found: Floats = np.max(chances) - np.asarray(chances, float)
    return found
