"""The values inside a turn, from the start-of-turn win probabilities.

    hold(t) = the mover's chance once t more points are banked and the next player moves
    roll(t) = (hold(0) + v(t + 2) + ... + v(t + 6)) / 6,   v = max(hold, roll)
    dice(d) = the sum over k of P(d dice score k) * hold(k)

All are 1 where the score and the turn total reach the goal. `win[row, -1]` is the chance of the
player who has just moved, and `rows` are the states that follow a bust.
"""

from solver.race.dice import Floats, Ints
from solver.race.lanes import kernel


@kernel
def fill_turn_values(win: Floats, rows: Ints, hold: Floats, roll: Floats) -> None:
    goal = hold.shape[1]
    for i in range(len(rows)):
        row = rows[i]
        bust = win[row, -1]
        v1 = v2 = v3 = v4 = v5 = v6 = 1.0
        for total in range(goal - 1 - row % goal, -1, -1):
            held, rolled = win[row + total, -1], (bust + v6 + v5 + v4 + v3 + v2) * (1 / 6)
            hold[i, total], roll[i, total] = held, rolled
            v1, v2, v3, v4, v5, v6 = max(held, rolled), v1, v2, v3, v4, v5


@kernel
def mark_holds(win: Floats, rows: Ints, holds: Floats) -> None:
    """Where hold(t) > roll(t). A certificate asks this of every state, so no value is stored."""
    goal = holds.shape[1]
    for i in range(len(rows)):
        bust = win[rows[i], -1]
        v1 = v2 = v3 = v4 = v5 = v6 = 1.0
        for total in range(goal - 1 - rows[i] % goal, 0, -1):
            held, v0 = win[rows[i] + total, -1], (bust + v6 + v5 + v4 + v3 + v2) * (1 / 6)
            if held > v0:
                holds[i, total], v0 = 1.0, held
            v1, v2, v3, v4, v5, v6 = v0, v1, v2, v3, v4, v5


@kernel
def fill_dice_values(win: Floats, rows: Ints, chances: Floats, reach: Floats, out: Floats) -> None:
    goal = chances.shape[1] - 1
    for i in range(len(rows)):
        row = rows[i]
        need = goal - row % goal
        for option in range(out.shape[1]):
            value = reach[option, need] + chances[option, 0] * win[row, -1]
            for k in range(2 * option + 2, min(need, 6 * option + 7)):
                value += chances[option, k] * win[row + k, -1]
            out[i, option] = value
