"""The values inside a turn, from the start-of-turn win probabilities.

    hold(t) = the mover's chance once t more points are banked and the next player moves
    roll(t) = (hold(0) + v(t + 2) + ... + v(t + 6)) / 6,   v = max(hold, roll)
    dice(d) = the sum over k of P(d dice score k) * hold(k)

All are 1 where the score and the turn total reach the goal.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from solver.race.dice import Floats, score_chances


@njit(cache=True, nogil=True)
def turn_values(win: Floats, goal: int, scores: NDArray[np.int64]) -> tuple[Floats, Floats]:
    """`win` has a row for each score tuple. The results are `(len(scores), goal)`."""
    count, players = scores.shape
    hold, roll = np.ones((count, goal)), np.ones((count, goal))
    for i in range(count):
        row = 0
        for seat in range(1, players):
            row = (row + scores[i, seat]) * goal
        row += scores[i, 0]
        bust = win[row, players - 1]
        v1 = v2 = v3 = v4 = v5 = v6 = 1.0
        for total in range(goal - 1 - scores[i, 0], -1, -1):
            hold[i, total] = win[row + total, players - 1]
            roll[i, total] = (bust + v6 + v5 + v4 + v3 + v2) / 6
            v1, v2, v3, v4, v5, v6 = max(hold[i, total], roll[i, total]), v1, v2, v3, v4, v5
    return hold, roll


def dice_values(hold: Floats, max_dice: int) -> Floats:
    """`(len(hold), max_dice)`, from the values of banking each total."""
    chances = score_chances(max_dice, hold.shape[1])
    return np.einsum("ik,dk->id", hold, chances[:, :-1]) + chances[:, -1]
