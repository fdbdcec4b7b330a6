"""Strategies that need no solving, by every method and with any die."""

from typing import Final

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.callbacks import Strategy
from solver.race.rules import Race

RANDOM_DICE: Final = 10
USUAL_BREAK_EVEN: Final = 20
"""The turn total at which one more roll of the usual die gains nothing on average."""


def hold_at(race: Race, points: int) -> Strategy:
    """Aims for the same number of points in every turn."""
    return lambda scores: _aiming_at(race, np.full(len(scores), points))


def keep_pace(race: Race) -> Strategy:
    """Neller and Presser's "keep pace and end race", against the leading rival.

    To 100 it aims for 21 plus an eighth of its deficit, and for the goal once anyone has 71. Here
    that is 29 points short of any goal. Another die scales the 21 and the 29 by its break-even
    total, at which one more roll gains nothing on average.
    """
    scale = sum(race.die) / race.die.count(0) / USUAL_BREAK_EVEN
    usual, near = round(21 * scale), round(29 * scale)

    def strategy(scores: Ints) -> Floats:
        own, rival = scores[:, 0], scores[:, 1:].max(axis=1)
        ending = np.maximum(own, rival) >= race.goal - near
        return _aiming_at(race, np.where(ending, race.goal - own, usual + (rival - own + 4) // 8))

    return strategy


def at_random(race: Race) -> Strategy:
    """Means to roll about 5.5 dice on average by every method, so that it anchors all alike."""
    turns = race.turns
    if not turns.lottery:
        return lambda scores: np.full((len(scores), race.goal), 2 / (RANDOM_DICE + 1))
    allowed = np.array(turns.options) <= turns.nearest(RANDOM_DICE * race.points_per_die)
    return lambda scores: np.tile(allowed / allowed.sum(), (len(scores), 1))


def _aiming_at(race: Race, points: Ints) -> Floats:
    """Holds from this many points, or takes the option whose aim is nearest."""
    turns = race.turns
    if not turns.lottery:
        return np.asarray(np.arange(race.goal) >= points[:, None], np.float64)
    nearest = np.rint(points / turns.step).clip(1, len(turns.options))
    return np.asarray(np.arange(1, len(turns.options) + 1) == nearest[:, None], np.float64)
