"""What the dice score."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from solver.rules import SIDES

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


@lru_cache(maxsize=16)
def score_chances(max_dice: int, goal: int) -> Floats:
    """`[d - 1, k]` is the chance that d dice score k; the last column, `goal` points or more."""
    chances = np.zeros((max_dice, goal + 1))
    die = np.array([0, 0] + [1 / SIDES] * (SIDES - 1))
    alive = np.ones(1)
    for dice in range(1, max_dice + 1):
        alive = np.convolve(alive, die)
        alive = np.append(alive[:goal], alive[goal:].sum())
        chances[dice - 1, : len(alive)] = alive
        chances[dice - 1, 0] = 1 - (1 - 1 / SIDES) ** dice
    chances.flags.writeable = False
    return chances


@lru_cache(maxsize=16)
def commit_reach(max_dice: int, goal: int) -> Floats:
    """`[d - 1, k]` is the chance that d dice score k points or more."""
    reach = score_chances(max_dice, goal)[:, ::-1].cumsum(axis=1)[:, ::-1].copy()
    reach.flags.writeable = False
    return reach


def rolling_reach(goal: int) -> Floats:
    """`[k]` is the chance of rolling k points or more, one die at a time, before a 1."""
    reach = [1.0] * SIDES
    for _ in range(goal):
        reach.append(sum(reach[-SIDES:-1]) / SIDES)
    return np.array(reach[SIDES - 1 :])
