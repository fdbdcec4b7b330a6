"""The best way to play one turn, given what a bust is worth.

A plan is a policy for one turn. It busts with chance q, and otherwise leads to higher scores, which
are already solved. So, with b[p] for player p's chance after a bust, it gives that player

    wins[p] + q * b[p].

The mover's best plan depends on the mover's own b alone, and is best for a whole interval of b.

    Free roll:  roll(t) = (b + v(t + 2) + ... + v(t + 6)) / 6,   v(t) = max(roll(t), hold(t))
    Commit:     dice(d) = the sum over k of P(d dice score k) * hold(k),   hold(0) = b

A plan is stored as [LOW, HIGH, BUST, WINS...]: the interval, q, and wins from the mover on. The
lanes hold q, the mover's wins and six rivals'; more rivals take another pass.
"""

from typing import Any, Final, NamedTuple

import numpy as np

from solver.race.dice import Floats, commit_reach, rolling_reach, score_chances
from solver.race.lanes import WIDTH, lane, load, spread, step, store, with_lane
from solver.race.rules import Race

LOW, HIGH, BUST, WINS = range(4)
RIVALS_PER_PASS: Final = WIDTH - 2


class Table(NamedTuple):
    """A race being solved. A turn's `row` is that of the state that follows its bust, so that
    banking k points leads to `row + k`."""

    players: int
    goal: int
    max_dice: int
    """0 for free roll."""
    win: Floats
    """Flat: `[row * players + p]`, with room for a load past the end."""
    reach: Floats
    """Free roll, `[need]`: the chance of winning by never holding.
    Commit, `[need, d - 1]`: the chance that d dice win at once."""
    chances: Floats
    """Commit, `[k, d - 1]`: the chance that d dice score k."""
    daring: Floats
    """Free roll, by the rivals' scores: the least b for which the mover never holds."""


def empty_table(race: Race) -> Table:
    players, goal = race.players, race.goal
    win = np.zeros(goal**players * players + WIDTH)
    if race.method == "free-roll":
        daring = np.zeros(goal ** (players - 1))
        return Table(players, goal, 0, win, rolling_reach(goal)[:, None], np.zeros((1, 1)), daring)
    reach, chances = np.zeros((2, goal + 1, -(-race.max_dice // WIDTH) * WIDTH))
    reach[:, : race.max_dice] = commit_reach(race.max_dice, goal).T
    chances[:, : race.max_dice] = score_chances(race.max_dice, goal).T
    return Table(players, goal, race.max_dice, win, reach, chances, np.zeros(1))


@step
def hold_value(table: Table, row: int) -> Any:
    return table.win[(row + 1) * table.players - 1]


@step
def _banked(table: Table, row: int, rival: int) -> Any:
    """The lanes of a turn that has ended in `row`."""
    lanes = load(table.win, row * table.players + rival - 2)
    return with_lane(with_lane(lanes, 0, 0.0), 1, hold_value(table, row))


@step
def _roll_or_hold(table: Table, row: int, need: int, bust: float, rival: int, plan: Floats) -> None:
    busted = with_lane(spread(0.0), 0, 1.0)
    v1 = v2 = v3 = v4 = v5 = v6 = with_lane(spread(0.0), 1, 1.0)
    low, high = 0.0, np.inf
    for total in range(need - 1, 0, -1):
        v0 = (busted + v6 + v5 + v4 + v3 + v2) * spread(1 / 6)
        tie = (hold_value(table, row + total) - lane(v0, 1)) / lane(v0, 0)
        if bust < tie:
            v0, high = _banked(table, row + total, rival), min(high, tie)
        else:
            low = max(low, tie)
        v1, v2, v3, v4, v5, v6 = v0, v1, v2, v3, v4, v5
    store(plan, BUST + rival, (busted + v6 + v5 + v4 + v3 + v2) * spread(1 / 6))
    plan[LOW], plan[HIGH] = low, high


@step
def _free_roll(table: Table, column: int, row: int, need: int, bust: float, plan: Floats) -> None:
    # Most turns are never held. Each lower score adds one place to hold, so that takes one test.
    if need > 1:
        reach = table.reach[need - 1, 0]
        tie = (hold_value(table, row + 1) - reach) / (1 - reach)
        table.daring[column] = max(table.daring[column], tie)
    if bust >= table.daring[column]:
        plan[LOW], plan[HIGH] = table.daring[column], np.inf
        for rival in range(0, table.players - 1, RIVALS_PER_PASS):
            store(plan, WINS + 1 + rival, spread(0.0))
        plan[BUST], plan[WINS] = 1 - table.reach[need, 0], table.reach[need, 0]
        return
    for rival in range(_last_pass(table), -1, -RIVALS_PER_PASS):
        _roll_or_hold(table, row, need, bust, rival, plan)


@step
def _last_pass(table: Table) -> int:
    """Passes run backwards, so that each overwrites the first two lanes of the one before."""
    return (table.players - 2) // RIVALS_PER_PASS * RIVALS_PER_PASS


@step
def _commit(table: Table, row: int, need: int, bust: float, plan: Floats, wins: Floats) -> None:
    # Dice beyond those that are sure to reach the goal only add risk.
    options, stride = min(table.max_dice, (need + 1) // 2), table.chances.shape[1]
    for first in range(0, options, WIDTH):
        lanes = load(table.reach, need * stride + first)
        for k in range(2 * first + 2, min(need, 6 * (first + WIDTH) + 1)):
            chance = load(table.chances, k * stride + first)
            lanes = lanes + chance * spread(hold_value(table, row + k))
        store(wins, first, lanes)
    best, most = 0, -1.0
    for option in range(options):
        worth = wins[option] + table.chances[0, option] * bust
        if worth > most:
            best, most = option, worth
    low, high, risk = 0.0, np.inf, table.chances[0, best]
    for option in range(options):
        tie = (wins[option] - wins[best]) / (risk - table.chances[0, option])
        if option < best:
            low = max(low, tie)
        elif option > best:
            high = min(high, tie)
    for rival in range(_last_pass(table), -1, -RIVALS_PER_PASS):
        lanes = spread(0.0)
        for k in range(2 * best + 2, min(need, 6 * best + 7)):
            lanes = lanes + spread(table.chances[k, best]) * _banked(table, row + k, rival)
        store(plan, BUST + rival, lanes)
    plan[LOW], plan[HIGH], plan[BUST], plan[WINS] = (
        min(low, bust),
        max(high, bust),
        risk,
        wins[best],
    )


@step
def best_plan(
    table: Table, column: int, score: int, bust: float, plan: Floats, spare: Floats
) -> None:
    """Fills `plan`. `column` numbers the rivals' scores. Ties go to rolling, or to fewer dice."""
    row, need = column * table.goal + score, table.goal - score
    if table.max_dice:
        _commit(table, row, need, bust, plan, spare)
    else:
        _free_roll(table, column, row, need, bust, plan)
