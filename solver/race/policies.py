"""The best way to play one turn, given what a bust is worth.

A policy is a way to play one turn. It scores with chance s, which leads to higher scores that are
already solved, and otherwise busts. So, with b[p] for player p's chance after a bust, it gives

    wins[p] + (1 - s) * b[p].

The mover's best policy depends on the mover's own b alone, and is best for a whole interval of b.

    Free roll:     roll(t) = P(bust) * b + the sum over faces f of P(f) * v(t + f)
                   v(t) = max(roll(t), hold(t))
    Commit, plan:  option = the sum over k of P(it scores k) * hold(k),   hold(0) = b

A policy is stored as [LOW, HIGH, SCORES, WINS...]: the interval, s, and wins from the mover on. The
lanes hold s, the mover's wins and six rivals'; more rivals take another pass.
"""

from typing import Any, Final, NamedTuple

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.compiling import step, tail
from solver.race.lanes import WIDTH, empty_lanes, lane, load, spread, store, with_lane
from solver.race.lotteries import lotteries, reachable_totals, rolling_reach, scoring_faces
from solver.race.rules import Race

LOW, HIGH, SCORES, WINS = range(4)
RIVALS_PER_PASS: Final = WIDTH - 2


class Table(NamedTuple):
    """A race being solved.

    A turn's `row` is that of the state that follows its bust, so that banking k points leads to
    `row + k`. Its `column` is the rivals' scores as one number, and `need` the points to the goal.
    """

    players: int
    goal: int
    lottery: bool
    win: Floats
    """`[row, p]`, with room for a load past the end."""
    reach: Floats
    """The chance of winning in this turn. Free roll, `[need]`: by never holding. Otherwise
    `[need, option]`."""
    useful: Ints
    """`[need]`: how many of the totals, or of the options, can matter."""
    lowest: Ints
    """Free roll: the totals that can occur. Otherwise, each option's least score."""
    highest: Ints
    """Each option's greatest score."""
    width: int
    """Free roll: the faces. Otherwise the options, padded to whole lanes."""
    points: Ints
    """Free roll, `[face]`: its score."""
    chances: Floats
    """Free roll, `[face]`: its chance. Otherwise `[k, option]`: the chance that it scores k, and
    at k = 0 that it scores at all."""
    never_hold: Floats
    """Free roll, `[column]`: the least b for which the mover never holds."""


def empty_table(race: Race) -> Table:
    win = np.zeros(race.goal**race.players * race.players + WIDTH)
    dice = _options(race) if race.turns.lottery else _faces(race)
    return Table(race.players, race.goal, race.turns.lottery, win, **dice)


def _faces(race: Race) -> dict[str, Any]:
    faces, totals = scoring_faces(race), np.flatnonzero(reachable_totals(race))
    return {
        "reach": rolling_reach(race),
        "useful": np.searchsorted(totals, np.arange(race.goal + 1)),
        "lowest": totals,
        "highest": totals,
        "width": len(faces.points),
        **faces._asdict(),
        "never_hold": np.zeros(race.goal ** (race.players - 1)),
    }


def _options(race: Race) -> dict[str, Any]:
    options = lotteries(race)
    width = -(-len(options.distinct) // WIDTH) * WIDTH
    padded = options.distinct.take(np.arange(width), mode="clip")
    chances = options.chances[padded]
    chances[:, 0] = options.scoring[padded]
    return {
        "reach": options.wins[padded].T.flatten(),
        "useful": options.useful,
        "lowest": options.lowest[padded],
        "highest": options.highest[padded],
        "width": width,
        "points": padded,
        "chances": chances.T.flatten(),
        "never_hold": np.zeros(1),
    }


def empty_turn(table: Table) -> Floats:
    """Room for one turn's values. By free roll, `[goal + need]` holds the lanes at that need."""
    turn = empty_lanes(2 * table.goal + 1 + table.width)
    turn[:, :2] = 1
    return turn.ravel()


@step
def hold_value(table: Table, row: int) -> Any:
    return table.win[(row + 1) * table.players - 1]


@step
def _banked(table: Table, row: int, rival: int) -> Any:
    """The lanes of a turn that has ended in `row`."""
    lanes = load(table.win, row * table.players + rival - 2)
    return with_lane(with_lane(lanes, 0, 1.0), 1, table.win[(row + 1) * table.players - 1])


@step
def best_rolling(
    table: Table, column: int, score: int, bust: float, policy: Floats, turn: Floats
) -> None:
    """Fills `policy` with the best way to roll freely."""
    row, need = column * table.goal + score, table.goal - score
    # Most turns are never held. Each lower score adds one place to hold, so that takes one test.
    if need > 1:
        tie = (hold_value(table, row + 1) - table.reach[need - 1]) / (1 - table.reach[need - 1])
        table.never_hold[column] = max(table.never_hold[column], tie)
    # Passes run backwards, so that each overwrites the first two lanes of the one before.
    rival = (table.players - 2) // RIVALS_PER_PASS * RIVALS_PER_PASS
    while rival >= 0:
        low, high = table.never_hold[column], np.inf
        lanes = with_lane(with_lane(spread(0.0), 0, table.reach[need]), 1, table.reach[need])
        if bust < low:
            low, index = 0.0, table.useful[need]
            while index:
                index -= 1
                total = table.lowest[index]
                here, lanes = tail(turn, (table.goal + need - total) * WIDTH), spread(0.0)
                for face in range(table.width):
                    after = load(here, -table.points[face] * WIDTH)
                    lanes = lanes + spread(table.chances[face]) * after
                if total:
                    tie = (hold_value(table, row + total) - lane(lanes, 1)) / (1 - lane(lanes, 0))
                    if bust < tie:
                        lanes, high = _banked(table, row + total, rival), min(high, tie)
                    else:
                        low = max(low, tie)
                    store(here, 0, lanes)
        store(policy, SCORES + rival, lanes)
        policy[LOW], policy[HIGH] = low, high
        rival -= RIVALS_PER_PASS


@step
def best_lottery(
    table: Table, column: int, score: int, bust: float, policy: Floats, wins: Floats
) -> None:
    """Fills `policy` with the best option."""
    row, need = column * table.goal + score, table.goal - score
    options, scores, first = table.useful[need], table.chances, 0
    while first < options:
        lanes = load(table.reach, need * table.width + first)
        for k in range(table.lowest[first], min(need, table.highest[first + WIDTH - 1] + 1)):
            chance = load(table.chances, k * table.width + first)
            lanes = lanes + chance * spread(hold_value(table, row + k))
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
    rival = (table.players - 2) // RIVALS_PER_PASS * RIVALS_PER_PASS
    while rival >= 0:
        lanes = spread(0.0)
        for k in range(table.lowest[best], min(need, table.highest[best] + 1)):
            chance = table.chances[k * table.width + best]
            lanes = lanes + spread(chance) * _banked(table, row + k, rival)
        store(policy, SCORES + rival, lanes)
        rival -= RIVALS_PER_PASS
    policy[LOW], policy[HIGH] = min(low, bust), max(high, bust)
    policy[SCORES], policy[WINS] = scores[best], wins[best]
