"""The best option for one turn by commit or plan. The equations are in `policies.py`."""

from typing import NamedTuple

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.compiling import Routine, unpack
from solver.race.lanes import WIDTH, load, spread, store
from solver.race.lotteries import lotteries
from solver.race.policies import HIGH, LOW, RIVALS_PER_PASS, SCORES, WINS, banked, hold_value
from solver.race.rules import Race


class LaneOptions(NamedTuple):
    """The distinct options of `Lotteries`, padded to whole lanes."""

    players: int
    goal: int
    win: Floats
    width: int
    useful: Ints
    chances: Floats
    """`[k, option]`: the chance that it scores k, and at k = 0 that it scores at all."""
    reach: Floats
    """`[need, option]`: the chance that it reaches the goal."""
    lowest: Ints
    highest: Ints


def routine(race: Race, win: Floats) -> Routine:
    each = lotteries(race)
    width = -(-len(each.distinct) // WIDTH) * WIDTH
    padded = each.distinct.take(np.arange(width), mode="clip")
    chances = each.chances[padded]
    chances[:, 0] = each.scoring[padded]
    tables = chances.T.copy(), each.wins[padded].T.copy(), each.lowest[padded], each.highest[padded]
    return Routine(_best, LaneOptions(race.players, race.goal, win, width, each.useful, *tables))


def _best(
    packed: LaneOptions, column: int, score: int, bust: float, policy: Floats, wins: Floats
) -> float:
    """`wins` takes the mover's wins under each option."""
    table = unpack(packed, LaneOptions)
    win, players, scores = table.win, table.players, table.chances
    row, need = column * table.goal + score, table.goal - score
    options, first = table.useful[need], 0
    while first < options:
        lanes, k = load(table.reach, need * table.width + first), table.lowest[first]
        end = min(need, table.highest[first + WIDTH - 1] + 1)
        while k < end:
            chances = load(table.chances, k * table.width + first)
            lanes, k = lanes + chances * spread(hold_value(win, row + k, players)), k + 1
        store(wins, first, lanes)
        first += WIDTH
    best, most = 0, -np.inf
    for option in range(options):
        gain = wins[option] - scores[option] * bust
        if gain > most:
            best, most = option, gain
    low, high = 0.0, np.inf
    for option in range(options):
        tie = (wins[option] - wins[best]) / (scores[option] - scores[best])
        if option < best:
            low = max(low, tie)
        elif option > best:
            high = min(high, tie)
    rival = (players - 2) // RIVALS_PER_PASS * RIVALS_PER_PASS
    while rival >= 0:
        lanes, k, end = spread(0.0), table.lowest[best], min(need, table.highest[best] + 1)
        while k < end:
            chance = spread(table.chances[k * table.width + best])
            lanes, k = lanes + chance * banked(win, row + k, players, rival), k + 1
        store(policy, SCORES + rival, lanes)
        rival -= RIVALS_PER_PASS
    policy[LOW], policy[HIGH] = min(low, bust), max(high, bust)
    policy[SCORES], policy[WINS] = scores[best], wins[best]
    return 0.0
