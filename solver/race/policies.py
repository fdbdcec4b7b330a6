"""The best way to play one turn, given what a bust is worth.

A policy is a way to play one turn. It scores with chance s, which leads to higher scores that are
already solved, and otherwise busts. So, with b[p] for player p's chance after a bust, it gives

    wins[p] + (1 - s) * b[p].

The mover's best policy depends on the mover's own b alone, and is best for a whole interval of b.

    Free roll:     roll(t) = P(bust) * b + the sum over faces f of P(f) * v(t + f)
                   v(t) = max(roll(t), hold(t))
    Commit, plan:  option = the sum over k of P(it scores k) * hold(k),   hold(0) = b

A policy is stored as [LOW, HIGH, SCORES, WINS...]: the interval, s, and wins from the mover on. The
lanes hold s, the mover's wins and two rivals'; more rivals take another pass.
"""

from typing import Any, Final, NamedTuple

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.compiling import step, tail
from solver.race.lanes import (
    GROUP,
    WIDTH,
    empty_lanes,
    in_groups,
    lane,
    load,
    spread,
    store,
    weighted_sum,
    with_lane,
)
from solver.race.lotteries import lotteries, reachable_totals, rolling_reach, scoring_faces
from solver.race.rules import Race

LOW, HIGH, SCORES, WINS = range(4)
RIVALS_PER_PASS: Final = WIDTH - 2
_NO_FLOATS: Final = np.zeros(0)
_NO_INTS: Final = np.zeros(0, np.int64)


class Table(NamedTuple):
    """A race being solved, with the dice of its own kind of turn.

    A turn's `row` is that of the state that follows its bust, so that banking k points leads to
    `row + k`. Its `column` is the rivals' scores as one number, and `need` the points to the goal.
    """

    players: int
    goal: int
    lottery: bool
    win: Floats
    """`[row, p]`, with room for a load past the end."""
    useful: Ints
    """`[need]`: how many of the totals, or of the options, can matter."""
    chances: Floats
    """Free roll, `[face]`: its chance. Otherwise `[k, option]`: the chance that it scores k, and
    at k = 0 that it scores at all."""
    width: int
    """The faces, or the options, padded to whole groups."""
    reach: Floats
    """The chance of winning in this turn: `[need]` by never holding, or `[need, option]`."""

    # Free roll only.
    totals: Ints = _NO_INTS
    """The turn totals that can occur."""
    starts: Ints = _NO_INTS
    """`[face]`: how far back in the turn's lanes it leads."""
    top_face: int = 0
    per_miss: Floats = _NO_FLOATS
    """`[need - 1]`: 1 / (1 - reach), since a division is slow."""
    never_hold: Floats = _NO_FLOATS
    """`[column]`: the least b for which the mover never holds."""

    # Commit and plan only.
    lowest: Ints = _NO_INTS
    highest: Ints = _NO_INTS
    """`[option]`: the bounds of its score."""


def empty_table(race: Race) -> Table:
    win = np.zeros(race.goal**race.players * race.players + WIDTH)
    dice = _options(race) if race.turns.lottery else _faces(race)
    return Table(race.players, race.goal, race.turns.lottery, win, **dice)


def _faces(race: Race) -> dict[str, Any]:
    faces, totals = scoring_faces(race), np.flatnonzero(reachable_totals(race))
    starts, chances = in_groups(-WIDTH * faces.points, faces.chances)
    return {
        "useful": np.searchsorted(totals, np.arange(race.goal + 1)),
        "chances": chances,
        "width": len(chances),
        "reach": rolling_reach(race),
        "totals": totals,
        "starts": starts,
        "top_face": int(faces.points[0]),
        "per_miss": 1 / (1 - rolling_reach(race)[1:]),
        "never_hold": np.zeros(race.goal ** (race.players - 1)),
    }


def _options(race: Race) -> dict[str, Any]:
    options = lotteries(race)
    width = -(-len(options.distinct) // WIDTH) * WIDTH
    padded = options.distinct.take(np.arange(width), mode="clip")
    chances = options.chances[padded]
    chances[:, 0] = options.scoring[padded]
    return {
        "useful": options.useful,
        "chances": chances.T.flatten(),
        "width": width,
        "reach": options.wins[padded].T.flatten(),
        "lowest": options.lowest[padded],
        "highest": options.highest[padded],
    }


def empty_turn(table: Table) -> Floats:
    """Room for one turn's values. By free roll, `[goal + need]` holds the lanes at that need."""
    turn = empty_lanes(2 * table.goal + 1 + table.width)
    turn[:, :2] = 1
    return turn.ravel()


@step
def hold_value(win: Floats, row: int, players: int) -> Any:
    return win[(row + 1) * players - 1]


@step
def _banked(win: Floats, row: int, players: int, rival: int) -> Any:
    """The lanes of a turn that has ended in `row`."""
    lanes = load(win, row * players + rival - 2)
    return with_lane(with_lane(lanes, 0, 1.0), 1, win[(row + 1) * players - 1])


@step
def _never_held(reach: float) -> Any:
    """The lanes of a turn that goes for the goal, and reaches it with this chance."""
    return with_lane(with_lane(spread(0.0), 0, reach), 1, reach)


@step
def best_rolling(
    table: Table, column: int, score: int, bust: float, policy: Floats, turn: Floats
) -> None:
    """Fills `policy` with the best way to roll freely. A `tie` is the b at which two moves tie."""
    win, players, reach, per_miss = table.win, table.players, table.reach, table.per_miss
    row, need = column * table.goal + score, table.goal - score
    # Most turns are never held. Each lower score adds one place to hold, so that takes one test.
    low, high, last = table.never_hold[column], np.inf, 0
    if need > 1:
        tie = (hold_value(win, row + 1, players) - reach[need - 1]) * per_miss[need - 2]
        low = table.never_hold[column] = max(low, tie)
    if bust < low:
        # Near the goal the mover rolls on, which needs no lanes. Find the last total that is held.
        low, last = 0.0, table.useful[need] - 1
        while last:
            left = need - table.totals[last]
            tie = (hold_value(win, row + need - left, players) - reach[left]) * per_miss[left - 1]
            if bust < tie:
                break
            low, last = max(low, tie), last - 1
    # Passes run backwards, so that each overwrites the first two lanes of the one before.
    rival = (players - 2) // RIVALS_PER_PASS * RIVALS_PER_PASS
    while rival >= 0:
        lanes, index, left = _never_held(reach[need]), last, need - table.totals[last]
        stop = left - table.top_face
        while last and left > 0 and left >= stop:
            store(turn, (table.goal + left) * WIDTH, _never_held(reach[left]))
            left -= 1
        while last and index >= 0:
            total, index = table.totals[index], index - 1
            here, lanes, face = tail(turn, (table.goal + need - total) * WIDTH), spread(0.0), 0
            while face < table.width:
                lanes = weighted_sum(lanes, here, table.starts, table.chances, face)
                face += GROUP
            if total:
                held = hold_value(win, row + total, players)
                tie = (held - lane(lanes, 1)) / (1 - lane(lanes, 0))
                if bust < tie:
                    lanes, high = _banked(win, row + total, players, rival), min(high, tie)
                else:
                    low = max(low, tie)
                store(here, 0, lanes)
        store(policy, SCORES + rival, lanes)
        rival -= RIVALS_PER_PASS
    policy[LOW], policy[HIGH] = low, high


@step
def best_lottery(
    table: Table, column: int, score: int, bust: float, policy: Floats, wins: Floats
) -> None:
    """Fills `policy` with the best option, and `wins` with the mover's under each."""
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
            lanes, k = lanes + chance * _banked(win, row + k, players, rival), k + 1
        store(policy, SCORES + rival, lanes)
        rival -= RIVALS_PER_PASS
    policy[LOW], policy[HIGH] = min(low, bust), max(high, bust)
    policy[SCORES], policy[WINS] = scores[best], wins[best]
