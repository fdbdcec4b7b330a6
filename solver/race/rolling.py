"""The value of rolling on inside a turn, from the start-of-turn win probabilities.

    hold(t) = the mover's chance once t more points are banked and the next player moves
    roll(t) = P(bust) * hold(0) + the sum over faces f of P(f) * max(hold(t + f), roll(t + f))

Both are 1 where the score and the turn total reach the goal.
"""

from collections.abc import Callable
from typing import Final

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.lotteries import scoring_faces
from solver.race.rules import Race

TIE: Final = 1e-11
"""A chooser counts a bust as worth this much more, in log-odds. So an exact tie goes to the bolder
move, however it was rounded. That matters to the rivals, if not to the chooser."""
WORTH_COMPILING: Final = 20_000
"""Python takes fewer steps than this in less time than numba takes to load."""

_compiled: Callable[..., None] | None = None


def roll_values(race: Race, win: Floats, rows: Ints) -> Floats:
    """`[i, t]`: roll(t) in the turn whose bust leads to `win[rows[i]]`."""
    return _run(race, win, rows, np.ones((len(rows), race.goal)), False)


def best_holds(race: Race, win: Floats, rows: Ints) -> Floats:
    """`[i, t]`: 1 where hold(t) > roll(t), else 0. A certificate asks this of every state."""
    return _run(race, win, rows, np.zeros((len(rows), race.goal)), True)


def _run(race: Race, win: Floats, rows: Ints, out: Floats, choosing: bool) -> Floats:
    global _compiled
    faces = scoring_faces(race)
    if not _compiled and out.size * len(faces.points) > WORTH_COMPILING:
        from solver.race.compiling import kernel

        _compiled = kernel(_work_back)
    win = win.view()
    win.flags.writeable = False  # Writable and read-only arrays would be compiled for apart.
    best = np.ones(2 * race.goal)
    (_compiled or _work_back)(win, rows, *faces, race.bust_chance, choosing, best, out)
    return out


def _work_back(
    win: Floats,
    rows: Ints,
    points: Ints,
    chances: Floats,
    bust_chance: float,
    choosing: bool,
    best: Floats,
    out: Floats,
) -> None:
    """`best[x]` is the value of reaching x points, counting the score and the turn total."""
    goal, last = out.shape[1], win.shape[1] - 1
    for i in range(len(rows)):
        row = rows[i]
        score, bust = row % goal, win[row, last]
        busting = bust_chance * (bust + choosing * TIE * bust * (1 - bust))
        for total in range(goal - 1 - score, -1, -1):
            held, rolled = win[row + total, last], busting
            for face in range(len(points)):
                # An unsigned index spares numba its check for a negative one.
                rolled += chances[face] * best[np.uintp(score + total + points[face])]
            best[score + total] = held if held > rolled else rolled
            out[i, total] = (total > 0 and held > rolled) if choosing else rolled
