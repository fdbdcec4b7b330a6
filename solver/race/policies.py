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

Each kind of turn has a routine that fills `policy` with the best one:

    routine(column, score, b, policy, room)

`column` is the rivals' scores as one number. The turn's `row` is that of the state that follows its
bust, so that banking k points leads to `row + k`, and `need` is the points to the goal.
"""

from typing import Any, Final

from solver.race.arrays import Floats
from solver.race.compiling import step
from solver.race.lanes import WIDTH, load, with_lane

LOW, HIGH, SCORES, WINS = range(4)
RIVALS_PER_PASS: Final = WIDTH - 2


@step
def hold_value(win: Floats, row: int, players: int) -> Any:
    return win[(row + 1) * players - 1]


@step
def banked(win: Floats, row: int, players: int, rival: int) -> Any:
    """The lanes of a turn that has ended in `row`."""
    lanes = load(win, row * players + rival - 2)
    return with_lane(with_lane(lanes, 0, 1.0), 1, win[(row + 1) * players - 1])
