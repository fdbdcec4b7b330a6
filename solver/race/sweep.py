"""Best responses, one player at a time, from the highest scores down."""

import numpy as np
from numba import njit

from solver.race.dice import Floats


@njit(cache=True, nogil=True)
def sweep(players: int, goal: int, chances: Floats) -> tuple[Floats, float]:
    rows = goal**players
    top = rows // goal
    win = np.full((rows, players), 1 / players)
    v = np.zeros((goal + 7, players))
    sums = np.zeros(rows, np.int64)
    for row in range(1, rows):
        sums[row] = sums[row // goal] + row % goal
    worst = 0.0
    for first in np.argsort(-sums):
        row, least = first, first
        for _ in range(players):
            row = row % top * goal + row // top
            least = min(least, row)
        if least < first:
            continue
        change = 1.0
        for _ in range(300):
            change = 0.0
            for _ in range(players):
                need, after = goal - row // top, row % top * goal + row // top
                v[need : need + 7] = 0
                v[need : need + 7, 0] = 1
                for t in range(need - 1, -1, -1):
                    for p in range(players):
                        v[t, p] = (
                            win[after, p - 1]
                            + v[t + 2, p]
                            + v[t + 3, p]
                            + v[t + 4, p]
                            + v[t + 5, p]
                            + v[t + 6, p]
                        ) / 6
                    if len(chances) or (t and win[after + t, -1] > v[t, 0]):
                        for p in range(players):
                            v[t, p] = win[after + t, p - 1]
                best = v[0].copy()
                for d in range(len(chances)):
                    worth = np.zeros(players)
                    for t in range(goal + 1):
                        for p in range(players):
                            worth[p] += chances[d, t] * v[min(t, need), p]
                    if d == 0 or worth[0] > best[0]:
                        best = worth
                for p in range(players):
                    change = max(change, abs(best[p] - win[row, p]))
                    win[row, p] = best[p]
                row = row % goal * top + row // goal
            if change < 1e-15:
                break
        worst = max(worst, change)
    return win, worst
