"""The value of rolling on inside a turn, from the start-of-turn win probabilities.

    hold(t) = the mover's chance once t more points are banked and the next player moves
    roll(t) = P(bust) * hold(0) + the sum over faces f of P(f) * max(hold(t + f), roll(t + f))

Both are 1 where the score and the turn total reach the goal.
"""

from collections.abc import Callable
from typing import Any, Final

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.lotteries import scoring_faces
from solver.race.rules import Race

TIE: Final = 1e-12
"""A chooser counts a bust as worth this share less than it is. So a tie goes to the safer move,
however it was rounded. That matters to the rivals, and keeps a sure winner from stalling."""
WORTH_COMPILING: Final = 20_000
"""Python takes fewer steps than this in less time than numba takes to load."""

_compiled: Callable[..., None] | None = None


def roll_values(race: Race, win: Floats, rows: Ints) -> Floats:
    """`[i, t]`: roll(t) in the turn whose bust leads to `win[rows[i]]`."""
    return _run(race, win, rows, np.ones((len(rows), race.goal)), 0.0)


def best_holds(race: Race, win: Floats, rows: Ints, tie: float = TIE) -> Floats:
    """`[i, t]`: 1 where hold(t) > roll(t), else 0. A negative `tie` gives ties to rolling."""
    return _run(race, win, rows, np.zeros((len(rows), race.goal)), tie)


def mixed_holds(race: Race, safe: Floats, bold: Floats, caution: float) -> Floats:
    """`[t]`: the chances of holding that equal playing `safe` with chance `caution`, else `bold`.

    Where the two differ at several totals, having rolled on at one is evidence of playing `bold`.
    """
    faces, holds = scoring_faces(race), np.array([safe, bold])
    arrives = np.zeros((2, 2 * race.goal))
    arrives[:, 0] = caution, 1 - caution
    mixed = caution * safe + (1 - caution) * bold
    differ = np.flatnonzero(safe != bold)
    for total in range(differ.max(initial=0)):
        rolls = arrives[:, total] * (1 - holds[:, total])
        arrives[:, total + faces.points] += rolls[:, None] * faces.chances
    for total in differ[arrives[:, differ].any(axis=0)]:
        mixed[total] = np.average(holds[:, total], weights=arrives[:, total])
    return np.where(safe == bold, safe, mixed)


def _run(race: Race, win: Floats, rows: Ints, out: Floats, tie: float) -> Floats:
    global _compiled
    faces, best, flat = scoring_faces(race), np.ones(2 * race.goal), win.ravel().view()
    if not _compiled and out.size * len(faces.points) > WORTH_COMPILING:
        from solver.race.compiling import kernel

        _compiled = kernel(_work_back)
    flat.flags.writeable = False  # Writable and read-only arrays would be compiled for apart.
    arrays: Any = flat, rows, *faces, best, out
    if _compiled:
        _compiled(race.players, race.bust_chance, tie, *arrays)
    else:  # Python reads a memoryview faster than an array.
        views: Any = map(memoryview, arrays)
        _work_back(race.players, race.bust_chance, tie, *views)
    return out


def _work_back(
    players: int,
    bust_chance: float,
    tie: float,
    win: Floats,
    rows: Ints,
    points: Ints,
    chances: Floats,
    best: Floats,
    out: Floats,
) -> None:
    """Fills `out` with the choices if there is a `tie` to settle them, and else with roll(t).

    `best[x]` is the value of reaching x points, counting the score and the turn total.
    """
    goal = out.shape[1]
    for turn in range(len(rows)):
        score, last = rows[turn] % goal, (rows[turn] + 1) * players - 1
        busting = bust_chance * win[last] * (1 - tie)
        for total in range(goal - 1 - score, -1, -1):
            held, rolled, face = win[last + total * players], busting, 0
            while face < len(points):
                # An unsigned index spares numba its check for a negative one.
                rolled += chances[face] * best[np.uintp(score + total + points[face])]
                face += 1
            best[score + total] = held if held > rolled else rolled
            out[turn, total] = (total > 0 and held > rolled) if tie else rolled
