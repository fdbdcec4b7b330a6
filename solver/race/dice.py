"""What a commitment scores."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from solver.rules import SIDES

Floats = NDArray[np.float64]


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
