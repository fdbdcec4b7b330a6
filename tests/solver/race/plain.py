"""The race solved the plain way, by value iteration on every action, to check the fast solver."""

from itertools import product

import numpy as np
from numba import njit


def plain_win(race):
    """`win`, as a solution has it. Only for races in which best responses settle."""
    shape = (race.goal,) * race.players
    win = np.zeros((race.goal**race.players, race.players))
    scores = np.array(list(product(range(race.goal), repeat=race.players)))
    busts = np.ravel_multi_index(np.roll(scores, -1, axis=1).T, shape)
    throws = _throws(race.max_dice if race.method == "commit" else 0)
    for level in range(race.players * (race.goal - 1), -1, -1):
        rows = np.flatnonzero(scores.sum(axis=1) == level)
        for _ in range(5000):
            before = win[rows]
            _improve(win, rows, busts[rows], race.goal - scores[rows, 0], throws)
            if np.abs(win[rows] - before).max() < 1e-14:
                break
        else:
            raise AssertionError(f"No convergence where the scores sum to {level}.")
    return win.reshape(*shape, race.players)


def _throws(max_dice):
    """`[d, k]`: the chance that d dice score k."""
    chances = np.zeros((max_dice + 1, 6 * max_dice + 1))
    chances[0, 0] = 1
    for dice, total, face in product(range(max_dice), range(6 * max_dice - 5), range(2, 7)):
        chances[dice + 1, total + face] += chances[dice, total] / 6
    chances[:, 0] = 1 - chances[:, 1:].sum(axis=1)
    return chances


@njit
def _improve(win, rows, busts, needs, throws):
    players, most = win.shape[1], needs.max() + max(throws.shape[1], 6)
    banked, value = np.zeros((most, players)), np.zeros((most, players))
    for index in range(len(rows)):
        need = needs[index]
        for total in range(need + max(throws.shape[1], 6)):
            for p in range(players):
                banked[total, p] = win[busts[index] + total, p - 1] if total < need else p == 0
                value[total, p] = banked[total, p]
        best = _roll(banked, value, need) if len(throws) == 1 else _commit(banked, value, throws)
        for p in range(players):
            win[rows[index], p] = value[best, p]


@njit
def _roll(banked, value, need):
    for total in range(need - 1, -1, -1):
        for p in range(value.shape[1]):
            value[total, p] = banked[0, p] / 6
            for face in range(2, 7):
                value[total, p] += value[total + face, p] / 6
        if total and banked[total, 0] > value[total, 0]:
            for p in range(value.shape[1]):
                value[total, p] = banked[total, p]
    return 0


@njit
def _commit(banked, value, throws):
    best = 1
    for dice in range(1, len(throws)):
        for p in range(value.shape[1]):
            value[dice, p] = 0
            for total in range(6 * dice + 1):
                value[dice, p] += throws[dice, total] * banked[total, p]
        if value[dice, 0] > value[best, 0]:
            best = dice
    return best
