"""Strategies for the race, by name, and computer players that follow them.

Checking a name loads no numerical library, so that a design can be checked quickly.
"""

import re
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING, Final

from solver.errors import unknown
from solver.race.callbacks import Strategy as Strategy
from solver.race.rules import HOLD, ROLL, Race, RaceState
from solver.race.size import check_size
from solver.rules import Player

if TYPE_CHECKING:
    from solver.race.arrays import Floats

REMEMBERED_TURNS: Final = 256
NAMES: Final = ("equilibrium", "hold at 20", "keep pace", "random")


def check_strategy(name: str, race: Race) -> None:
    """Raises InputError unless a computer can play this strategy in this race. Solves nothing.

    Parameters
    ----------
    name
        One of `NAMES`. "hold at" takes any number.
    race
        The race that it would play.
    """
    if _parse(name)[0] == "equilibrium":
        check_size(race)


def named_strategy(name: str, race: Race) -> Strategy:
    """The strategy with this name.

    Parameters
    ----------
    name, race
        As for `check_strategy`.

    Returns
    -------
    Strategy
        A function from scores to the chances of each choice.

    Examples
    --------
    >>> import numpy as np
    >>> strategy = named_strategy("hold at 8", Race(method="commit", max_dice=3))
    >>> strategy(np.array([[0, 0]])).tolist()
    [[0.0, 1.0, 0.0]]
    """
    from solver.race import simple_strategies
    from solver.race.solution import solve

    kind, points = _parse(name)
    if kind == "equilibrium":
        return solve(race).strategy
    if kind == "random":
        return simple_strategies.at_random(race)
    if kind == "keep pace":
        return simple_strategies.keep_pace(race)
    return simple_strategies.hold_at(race, points)


def computer_player(name: str, race: Race) -> Player[RaceState]:
    """A player that follows a named strategy. Any solving is done here, so that no move waits.

    Parameters
    ----------
    name, race
        As for `check_strategy`.

    Returns
    -------
    Player
        A function from the state, the seat and a random generator to a move.

    Examples
    --------
    >>> race = Race(method="plan")
    >>> computer_player("hold at 20", race)(race.start(), 0, Random(1))
    'plan 20'
    """
    import numpy as np

    strategy, turns = named_strategy(name, race), race.turns

    @lru_cache(maxsize=REMEMBERED_TURNS)
    def policy(scores: tuple[int, ...]) -> "Floats":
        return strategy(np.array([scores])).ravel()

    def move(state: RaceState, seat: int, chance: Random) -> str:
        if state.plan:
            return ROLL
        chances = policy(state.from_mover)
        if turns.lottery:
            return turns.move(chance.choices(turns.options, chances.tolist())[0])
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
