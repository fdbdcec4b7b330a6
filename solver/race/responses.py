"""One player's chances against given strategies, playing a given strategy or a best response.

This shares no equations with the search for an equilibrium, so that it can check it. It follows
one player at a time. `[row, p]` is that player's chance when they sit p places after the mover:

    value[row, p] = the sum over k of P(the mover banks k) * value[next(row, k), p - 1].

Banking nothing leads round the cycle and back, which leaves one linear equation in one unknown.
A best response maximises over the player's own turns, by policy iteration on that equation.

A value is held as `base + offset`. With a claimed solution as the base, the offsets are so small
that single precision holds them well, in half the memory.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.race.dice import Floats, Ints
from solver.race.lanes import kernel, step


class Chances(NamedTuple):
    base: Floats
    offset: NDArray[Any]
    dice: Floats
    """`[d - 1, k]`: the chance that d dice score k. Empty for free roll."""
    reach: Floats
    """`[d - 1, k]`: the chance that they score k or more."""


class Scratch(NamedTuple):
    rows: Ints
    """`[seat]`: the state that follows this seat's bust."""
    banks: Floats
    """`[k]`: the chance that the turn in hand banks k points."""
    gains: Floats
    """`[seat, p]`: the part of the value that comes from turns that do not bust."""
    moves: Floats
    """`[seat, p]`: the chance of such a turn."""


def empty_scratch(players: int, goal: int) -> Scratch:
    square = (players, players)
    return Scratch(np.zeros(players, np.int64), np.zeros(goal), np.zeros(square), np.zeros(square))


@step
def _value(table: Chances, row: int, place: int) -> Any:
    return table.base[row, place] + table.offset[row, place]


@step
def _roll_out(holds: Floats, need: int, banks: Floats) -> tuple[int, float]:
    """Fills `banks` up to the total that is returned, with the chance of winning outright."""
    r1, r2, r3, r4, r5, r6 = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0  # Of rolling on, so many points back.
    for total in range(1, need):
        arrive = (r6 + r5 + r4 + r3 + r2) * (1 / 6)
        if arrive == 0 and r1 == 0:
            return total, 0.0
        banks[total] = arrive * holds[total]
        r1, r2, r3, r4, r5, r6 = arrive * (1 - holds[total]), r1, r2, r3, r4, r5
    return need, (5 * r1 + 5 * r2 + 4 * r3 + 3 * r4 + 2 * r5 + r6) / 6


@step
def _throw(table: Chances, choices: Floats, need: int, banks: Floats) -> tuple[int, float]:
    """As `_roll_out`, for a commitment."""
    end, wins = 1, 0.0
    for option in range(len(choices)):
        if choices[option]:
            while end < min(need, 6 * option + 7):
                banks[end] = 0.0
                end += 1
            for k in range(2 * option + 2, end):
                banks[k] += choices[option] * table.dice[option, k]
            wins += choices[option] * table.reach[option, need]
    return end, wins


@step
def _follow(table: Chances, play: Floats, who: Ints, need: int, seat: int, work: Scratch) -> None:
    """Fills this seat's `gains` and `moves`. `play[who[p]]` is the mover's policy for place p."""
    end, wins = 0, 0.0
    for place in range(len(who)):
        if place == 0 or who[place] != who[place - 1]:
            if len(table.dice):
                end, wins = _throw(table, play[who[place]], need, work.banks)
            else:
                end, wins = _roll_out(play[who[place]], need, work.banks)
            start = 1
            while start < end and not work.banks[start]:
                start += 1
        gain, move = 0.0 if place else wins, wins
        for k in range(start, end):
            gain += work.banks[k] * _value(table, work.rows[seat] + k, place - 1)
            move += work.banks[k]
        work.gains[seat, place], work.moves[seat, place] = gain, move


@step
def _best_rolling(
    table: Chances, row: int, need: int, bust: float, holds: Floats
) -> tuple[float, float, float]:
    """The best turn's value, its chance of not busting, and its most gain on `holds` mid-turn."""
    v1 = v2 = v3 = v4 = v5 = v6 = m1 = m2 = m3 = m4 = m5 = m6 = u1 = u2 = u3 = u4 = u5 = u6 = 1.0
    most = 0.0
    for total in range(need - 1, -1, -1):
        v0, m0 = (bust + v6 + v5 + v4 + v3 + v2) * (1 / 6), (m6 + m5 + m4 + m3 + m2) * (1 / 6)
        u0 = (table.base[row, -1] + u6 + u5 + u4 + u3 + u2) * (1 / 6)
        if total:
            if _value(table, row + total, -1) > v0:
                v0, m0 = _value(table, row + total, -1), 1.0
            u0 = holds[total] * table.base[row + total, -1] + (1 - holds[total]) * u0
            most = max(most, v0 - u0)
        v1, v2, v3, v4, v5, v6 = v0, v1, v2, v3, v4, v5
        m1, m2, m3, m4, m5, m6 = m0, m1, m2, m3, m4, m5
        u1, u2, u3, u4, u5, u6 = u0, u1, u2, u3, u4, u5
    return v1, m1, most


@step
def _best_throw(table: Chances, row: int, need: int, bust: float) -> tuple[float, float, float]:
    """As `_best_rolling`, for a commitment, which has no middle."""
    best, move = -1.0, 0.0
    for option in range(len(table.dice)):
        value = table.dice[option, 0] * bust + table.reach[option, need]
        for k in range(2 * option + 2, min(need, 6 * option + 7)):
            value += table.dice[option, k] * _value(table, row + k, -1)
        if value > best:
            best, move = value, table.reach[option, 1]
    return best, move, 0.0


@step
def _others(work: Scratch, seat: int) -> tuple[float, float]:
    """`gains` and `moves` for this seat's player, over all the rivals' turns in one lap."""
    gain = move = 0.0
    for place in range(1, len(work.rows)):
        # Negative indices wrap round, as the seats do.
        gains, moves = work.gains[seat - place, place], work.moves[seat - place, place]
        gain, move = gains + (1 - moves) * gain, moves + (1 - moves) * move
    return gain, move


@kernel
def follow_cycles(
    table: Chances, cycles: Ints, plays: Floats, who: Ints, respond: bool, work: Scratch, goal: int
) -> float:
    """Fills the offsets of these cycles, in order. `plays[cycle, seat, strategy]` is a policy.

    Returns the most that a response gains on the base in the middle of one of its own turns.
    """
    players, most = cycles.shape[1], 0.0
    for index in range(len(cycles)):
        scores = cycles[index]
        for seat in range(players):
            work.rows[seat] = 0
            for place in range(players):
                work.rows[seat] = work.rows[seat] * goal + scores[seat + place + 1 - players]
            _follow(table, plays[index, seat], who, goal - scores[seat], seat, work)
        for seat in range(players):
            gain, move = _others(work, seat)
            moves = work.moves[seat, 0]
            value = (work.gains[seat, 0] + (1 - moves) * gain) / (moves + (1 - moves) * move)
            row, need = work.rows[seat], goal - scores[seat]
            while respond:
                bust = gain + (1 - move) * value
                if len(table.dice):
                    best, moves, midway = _best_throw(table, row, need, bust)
                else:
                    best, moves, midway = _best_rolling(
                        table, row, need, bust, plays[index, seat, who[0]]
                    )
                most = max(most, midway)
                if not best > value * (1 + 4e-15):
                    value = max(value, best)
                    break
                value += (best - value) / (moves + (1 - moves) * move)
            for place in range(players):
                if place:
                    moves = work.moves[seat - place, place]
                    value = work.gains[seat - place, place] + (1 - moves) * value
                row = work.rows[(seat - place - 1) % players]
                table.offset[row, place] = value - table.base[row, place]
    return most
