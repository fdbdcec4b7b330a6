"""The equilibrium as a number of points to aim for, and as the values that a logit weighs."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import gcd
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from solver import Race, Solution, solve

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

TIE: Final = 1e-12
"""Actions this close in win probability are equally good."""
_MOST_TABLED: Final = 10_000
"""A race with no more positions than this has all its best options worked out at once."""


def neutral_aim(race: Race) -> float:
    """The turn total from which a roll loses as many points as it gains, on average."""
    return sum(race.die) / race.die.count(0)


def spacing(race: Race) -> int:
    """The gap between turn totals that can occur: 1, or 4 if every face scores 4."""
    return gcd(*race.die)


def highest_aims(race: Race) -> Floats:
    """For each option, the highest aim that leads to it: the nearest dice, or the next total."""
    options = np.array(race.turns.options, np.float64)
    return (options + 0.5) * race.turns.step if race.turns.in_dice else options


@dataclass(frozen=True, eq=False)
class Positions:
    """Scores at the start of some turns, the mover's first: `(turns, players)`."""

    game: Solution | Race
    """A race is solved only once something here needs its equilibrium."""
    scores: Ints

    @property
    def race(self) -> Race:
        return self.game if isinstance(self.game, Race) else self.game.race

    @cached_property
    def solution(self) -> Solution:
        return solve(self.game) if isinstance(self.game, Race) else self.game

    @property
    def lottery(self) -> bool:
        """Whether a turn is one choice, made before any die is thrown."""
        return self.race.turns.lottery

    @cached_property
    def needed(self) -> Ints:
        return self.race.goal - self.scores[:, 0]

    @cached_property
    def values(self) -> Floats:
        """By a lottery, the win probability of each option. By free roll, what holding gains over
        rolling at each turn total, totals that would reach the goal repeating the last short of it.
        """
        if self.lottery:
            return self.solution.option_values(self.scores)
        hold, roll = self.solution.turn_values(self.scores)
        gain = hold - roll
        last = gain[np.arange(len(gain)), self.needed - 1]
        np.copyto(gain, last[:, None], where=np.arange(gain.shape[1]) >= self.needed[:, None])
        return gain

    @cached_property
    def best(self) -> Ints:
        """The best number of dice, the best plan, or the turn total to hold from."""
        if isinstance(self.game, Race) and self.game.goal**self.game.players <= _MOST_TABLED:
            return np.asarray(best_everywhere(self.game)[tuple(self.scores.T)])
        return self.solution.best_options(self.scores)

    @cached_property
    def benchmark(self) -> Floats:
        """The middle of the aims that lead to the best option, in points."""
        if self.race.turns.in_dice:
            return self.best * self.race.turns.step
        gap = spacing(self.race)
        return np.asarray(np.ceil(self.best / gap) * gap - gap / 2)

    @cached_property
    def interior(self) -> Mask:
        """Where one can err toward caution and toward boldness."""
        if self.race.turns.in_dice:
            return (self.best > 1) & (self.best < self.race.max_dice)
        least_face = min(filter(None, self.race.die))
        return (self.best > least_face) & (self.best < self.needed)


@lru_cache(maxsize=8)
def best_everywhere(race: Race) -> Ints:
    """The best option at every position, indexed by the scores."""
    shape = (race.goal,) * race.players
    scores = np.indices(shape).reshape(race.players, -1).T
    parts = np.array_split(scores, len(scores) // _MOST_TABLED + 1)
    return np.concatenate([solve(race).best_options(part) for part in parts]).reshape(shape)
