"""Strategies for the race, by name, and computer players that follow them."""

import re
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Final

import numpy as np

from solver.errors import unknown
from solver.race.dice import Floats, Ints
from solver.race.rules import HOLD, ROLL, Race, RaceState, commit
from solver.race.size import check_size
from solver.race.solving import solve
from solver.rules import Player

Strategy = Callable[[Ints], Floats]
"""From `(n, players)` scores, the mover's first, to the chances of holding at each turn total,
`(n, goal)`, or of committing to each number of dice, `(n, max_dice)`."""

NAMES: Final = ("equilibrium", "hold at 20", "keep pace", "random")
POINTS_PER_DIE: Final = 4
"""The mean of a die that is not a 1."""
RANDOM_DICE: Final = 10


def check_strategy(name: str, race: Race) -> None:
    """Raises InputError unless a computer can play this strategy in this race. Solves nothing."""
    if _parse(name)[0] == "equilibrium":
        check_size(race)


def named_strategy(name: str, race: Race) -> Strategy:
    kind, points = _parse(name)
    if kind == "equilibrium":
        return solve(race).strategy
    if kind == "random":
        return partial(_random, race)
    if kind == "keep pace":
        return lambda scores: _aiming_at(race, _pace(race, scores))
    return lambda scores: _aiming_at(race, np.full(len(scores), points))


def computer_player(name: str, race: Race) -> Player[RaceState]:
    """Any solving and compiling is done here, so that no move waits for it."""
    strategy = named_strategy(name, race)

    def move(state: RaceState, seat: int, chance: Random) -> str:
        chances = strategy(np.array([state.from_mover]))[0]
        if race.method == "commit":
            return commit(chance.choices(range(1, race.max_dice + 1), chances.tolist())[0])
        return HOLD if state.turn_total and chance.random() < chances[state.turn_total] else ROLL

    move(race.start(), 0, Random(0))
    return move


def _parse(name: str) -> tuple[str, int]:
    plain = " ".join(name.lower().split())
    if match := re.fullmatch(r"hold at ([1-9][0-9]{0,5})", plain):
        return "hold at", int(match[1])
    if plain not in NAMES:
        raise unknown("strategy", name, NAMES)
    return plain, 0


def _aiming_at(race: Race, points: Ints) -> Floats:
    """Holds from this many points, or commits to the dice that score as many on average."""
    if race.method == "commit":
        dice = np.rint(points / POINTS_PER_DIE).clip(1, race.max_dice)
        return np.asarray(np.arange(1, race.max_dice + 1) == dice[:, None], np.float64)
    return np.asarray(np.arange(race.goal) >= points[:, None], np.float64)


def _pace(race: Race, scores: Ints) -> Ints:
    """Neller and Presser's "keep pace and end race", against the leading rival.

    To 100 it goes for the goal once anyone has 71. Here that is 29 points short of any goal.
    """
    own, rival = scores[:, 0], scores[:, 1:].max(axis=1)
    ending = np.maximum(own, rival) >= race.goal - 29
    return np.where(ending, race.goal - own, 21 + (rival - own + 4) // 8)


def _random(race: Race, scores: Ints) -> Floats:
    """Means to roll 5.5 dice on average by either method, so that it anchors both alike."""
    if race.method == "commit":
        allowed = np.arange(race.max_dice) < RANDOM_DICE
        return np.tile(allowed / allowed.sum(), (len(scores), 1))
    return np.full((len(scores), race.goal), 2 / (RANDOM_DICE + 1))
