"""A solved race."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.race.dice import Floats, score_chances
from solver.race.rules import HOLD, ROLL, Race, commit
from solver.race.size import check_size


@dataclass(frozen=True, eq=False)
class Solution:
    race: Race
    win: Floats
    exploitability: float
    """For now only the largest change in the last round of best responses."""
    seconds: float

    @property
    def start(self) -> tuple[float, ...]:
        return tuple(self.win[(0,) * self.race.players].tolist())

    def turn_values(self, scores: ArrayLike) -> tuple[Floats, Floats]:
        from solver.race.values import turn_values

        rows = np.ascontiguousarray(scores, np.int64).reshape(-1, self.race.players)
        return turn_values(self.win.reshape(-1, self.race.players), self.race.goal, rows)

    def dice_values(self, scores: ArrayLike) -> Floats:
        from solver.race.values import dice_values

        return dice_values(self.turn_values(scores)[0], self.race.max_dice)

    def action_values(self, scores: Sequence[int], turn_total: int = 0) -> dict[str, float]:
        if self.race.method == "commit":
            return {commit(d): v for d, v in enumerate(self.dice_values([scores])[0].tolist(), 1)}
        hold, roll = (float(values[0, turn_total]) for values in self.turn_values([scores]))
        return {ROLL: roll, HOLD: hold} if turn_total else {ROLL: roll}

    def policy(self, scores: Sequence[int], turn_total: int = 0) -> dict[str, float]:
        values = self.action_values(scores, turn_total)
        return {max(values, key=values.__getitem__): 1.0}

    def flagged(self, scores: ArrayLike) -> NDArray[np.bool_]:
        return np.zeros(len(np.asarray(scores)), bool)

    def equilibria(self) -> tuple["Solution", ...]:
        return (self,)

    def save(self, path: str | Path) -> None:
        np.savez(path, win=self.win)


@lru_cache(maxsize=8)
def _solve(race: Race) -> Solution:
    from solver.race.sweep import sweep

    check_size(race)
    began = perf_counter()
    dice = race.max_dice if race.method == "commit" else 0
    win, change = sweep(race.players, race.goal, score_chances(dice, race.goal))
    shape = (race.goal,) * race.players + (race.players,)
    return Solution(race, win.reshape(shape), change, perf_counter() - began)


def solve(
    race: Race, *, cache: bool = True, progress: Callable[[float], None] | None = None
) -> Solution:
    return _solve(race)
