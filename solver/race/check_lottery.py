"""A turn by commit or plan, as the certificate follows it. See `responses.py` for each routine."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.race.arrays import Floats, Ints
from solver.race.compiling import Routine, tail, unpack
from solver.race.lotteries import lotteries
from solver.race.rules import Race


class Draws(NamedTuple):
    """The last four are those of `Lotteries`."""

    players: int
    goal: int
    base: Floats
    offset: NDArray[np.float32]
    options: int
    chances: Floats
    wins: Floats
    lowest: Ints
    highest: Ints


def routines(race: Race, base: Floats, offset: NDArray[np.float32]) -> tuple[Routine, Routine]:
    each = lotteries(race)
    dice = len(each.chances), each.chances, each.wins, each.lowest, each.highest
    draws = Draws(race.players, race.goal, base, offset, *dice)
    return Routine(_play, draws), Routine(_best, draws)


def _play(
    packed: Draws, picks: Floats, need: int, banks: Floats, span: Ints, room: Floats
) -> float:
    draws, start, end, wins = unpack(packed, Draws), 0, 0, 0.0
    for option in range(draws.options):
        if picks[option]:
            k, row = draws.lowest[option], option * (draws.goal + 1)
            stop = min(need, draws.highest[option] + 1)
            if not start:
                start = end = k
            while end < stop:
                banks[end], end = 0.0, end + 1
            while k < stop:
                banks[k], k = banks[k] + picks[option] * draws.chances[row + k], k + 1
            wins += picks[option] * draws.wins[row + need]
    span[0], span[1] = start, end
    return wins


def _best(
    packed: Draws, picks: Floats, need: int, last: int, bust: float, room: Floats, out: Floats
) -> float:
    draws, best = unpack(packed, Draws), -1.0
    for option in range(draws.options):
        k, chances = draws.lowest[option], tail(draws.chances, option * (draws.goal + 1))
        stop = min(need, draws.highest[option] + 1)
        value = scores = draws.wins[option * (draws.goal + 1) + need]
        while k < stop:
            held = last + k * draws.players
            value += chances[k] * (draws.base[held] + draws.offset[held])
            scores, k = scores + chances[k], k + 1
        value += (1 - scores) * bust
        if value > best:
            best, out[0] = value, scores
        if draws.lowest[option] >= need:  # Sure to win unless it busts: bolder is no better.
            break
    out[1] = 0.0  # Such a turn has no middle.
    return best
