"""The best way to roll freely in one turn. The equations are in `policies.py`."""

from typing import Any, NamedTuple

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.compiling import Routine, step, tail, unpack
from solver.race.lanes import (
    GROUP,
    WIDTH,
    in_groups,
    lane,
    spread,
    store,
    weighted_sum,
    with_lane,
)
from solver.race.lotteries import reachable_totals, rolling_reach, scoring_faces
from solver.race.policies import HIGH, LOW, RIVALS_PER_PASS, SCORES, banked, hold_value
from solver.race.rules import Race


class Rolling(NamedTuple):
    players: int
    goal: int
    win: Floats
    totals: Ints
    """The turn totals that can occur."""
    below: Ints
    """`[need]`: how many of them are short of the goal."""
    faces: int
    starts: Ints
    chances: Floats
    """`[face]`: how far back in the turn's lanes it leads, and its chance."""
    top_face: int
    reach: Floats
    """`[need]`: the chance of reaching the goal by never holding."""
    per_miss: Floats
    """`[need - 1]`: 1 / (1 - reach), since a division is slow."""
    never_hold: Floats
    """`[column]`: the least b for which the mover never holds."""


def routine(race: Race, win: Floats) -> Routine:
    faces, reach = scoring_faces(race), rolling_reach(race)
    totals = np.flatnonzero(reachable_totals(race))
    below = np.searchsorted(totals, np.arange(race.goal + 1))
    die = len(faces.points), *in_groups(-WIDTH * faces.points, faces.chances), faces.points[0]
    unheld = reach, 1 / (1 - reach[1:]), np.zeros(race.goal ** (race.players - 1))
    return Routine(_best, Rolling(race.players, race.goal, win, totals, below, *die, *unheld))


@step
def _never_held(reach: float) -> Any:
    """The lanes of a turn that goes for the goal, and reaches it with this chance."""
    return with_lane(with_lane(spread(0.0), 0, reach), 1, reach)


def _best(
    packed: Rolling, column: int, score: int, bust: float, policy: Floats, turn: Floats
) -> float:
    """A `tie` is the b at which holding and rolling tie.

    `turn[goal + left]` holds the lanes with `left` points to go, and has won where none are left.
    """
    table = unpack(packed, Rolling)
    win, players, reach, per_miss = table.win, table.players, table.reach, table.per_miss
    row, need = column * table.goal + score, table.goal - score
    # Most turns are never held. Each lower score adds one place to hold, so that takes one test.
    low, high, last = table.never_hold[column], np.inf, 0
    if need > 1:
        tie = (hold_value(win, row + 1, players) - reach[need - 1]) * per_miss[need - 2]
        low = table.never_hold[column] = max(low, tie)
    if bust < low:
        # Near the goal the mover rolls on, which needs no lanes. Find the last total that is held.
        low, last = 0.0, table.below[need] - 1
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
            while face < table.faces:
                lanes = weighted_sum(lanes, here, table.starts, table.chances, face)
                face += GROUP
            if total:
                held = hold_value(win, row + total, players)
                tie = (held - lane(lanes, 1)) / (1 - lane(lanes, 0))
                if bust < tie:
                    lanes, high = banked(win, row + total, players, rival), min(high, tie)
                else:
                    low = max(low, tie)
                store(here, 0, lanes)
        store(policy, SCORES + rival, lanes)
        rival -= RIVALS_PER_PASS
    policy[LOW], policy[HIGH] = low, high
    return 0.0
