"""The equilibrium as a number of points to aim for, and as the values that a logit weighs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver import Solution
from solver.race.strategies import POINTS_PER_DIE as POINTS_PER_DIE

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

TIE: Final = 1e-12
"""Actions this close in win probability are equally good."""


def hold_from(hold: Floats, roll: Floats, needed: Ints) -> Ints:
    """The least turn total at which holding is best, or else the points still needed."""
    totals = np.arange(hold.shape[1])
    best = (hold >= roll - TIE) & (totals >= 2) & (totals < needed[:, None])
    return np.where(best.any(axis=1), best.argmax(axis=1), needed)


@dataclass(frozen=True, eq=False)
class Positions:
    """Scores at the start of some turns, the mover's first: `(turns, players)`."""

    solution: Solution
    scores: Ints

    @property
    def commit(self) -> bool:
        return self.solution.race.method == "commit"

    @property
    def step(self) -> int:
        """The points between one option and the next."""
        return POINTS_PER_DIE if self.commit else 1

    @property
    def options(self) -> int:
        """The legal moves at each choice."""
        return self.solution.race.max_dice if self.commit else 2

    @cached_property
    def needed(self) -> Ints:
        return self.solution.race.goal - self.scores[:, 0]

    @cached_property
    def values(self) -> Floats:
        """Commit: the win probability of 1 to `max_dice` dice. Free roll: what holding gains over
        rolling at each turn total, totals that would reach the goal repeating the last short of it.
        """
        if self.commit:
            return self.solution.dice_values(self.scores)
        hold, roll = self._turn_values
        gain = hold - roll
        last = gain[np.arange(len(gain)), self.needed - 1]
        np.copyto(gain, last[:, None], where=np.arange(gain.shape[1]) >= self.needed[:, None])
        return gain

    @cached_property
    def best(self) -> Ints:
        """The best number of dice, or the turn total to hold from."""
        if self.commit:
            return np.asarray(self.values.argmax(axis=1) + 1)
        return hold_from(*self._turn_values, self.needed)

    @property
    def benchmark(self) -> Floats:
        return self.best * float(POINTS_PER_DIE) if self.commit else self.best - 0.5

    @property
    def interior(self) -> Mask:
        """Where one can err toward caution and toward boldness."""
        if self.commit:
            return (self.best > 1) & (self.best < self.solution.race.max_dice)
        return (self.best > 2) & (self.best < self.needed)

    @cached_property
    def _turn_values(self) -> tuple[Floats, Floats]:
        return self.solution.turn_values(self.scores)


def benchmark_points(solution: Solution, scores: ArrayLike) -> Floats:
    """Half a point below the total to hold from, or the best number of dice at four points each."""
    rows = np.asarray(scores, np.int64).reshape(-1, solution.race.players)
    return Positions(solution, rows).benchmark
