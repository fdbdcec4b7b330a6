"""One player's chances against given strategies, playing a given strategy or a best response.

This shares no equations with the search for an equilibrium, so that it can check it. It follows
one player at a time. `[row, p]` is that player's chance when they sit p places after the mover:

    value[row, p] = the sum over k of P(the mover banks k) * value[next(row, k), p - 1].

Banking nothing leads round the cycle and back, which leaves one linear equation in one unknown.
A best response maximises over the player's own turns, by policy iteration on that equation.

A value is held as `base + offset`. With a claimed solution as the base, the offsets are so small
that single precision holds them well, in half the memory. With no claim, the base takes the values.

Each kind of turn supplies two routines:

    play(policy, need, banks, span, rolls)
        Fills `banks` from `span[0]` up to `span[1]`. Returns the chance of reaching the goal.
    best(policy, need, last, bust, turn, out)
        Returns the best turn's value if a bust is worth `bust`, which has the flat index `last`.
        Fills `out` with its chance of no bust, and its most gain on `policy` in mid-turn.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.race import check_lottery, check_rolling
from solver.race.arrays import Floats, Ints
from solver.race.compiling import Routine, call, kernel, step, tail, unpack
from solver.race.lanes import empty_lanes
from solver.race.rules import Race


class Chances(NamedTuple):
    """The values being found."""

    players: int
    goal: int
    choices: int
    """The length of a policy: the options, or the turn totals."""
    claimed: bool
    base: Floats
    offset: NDArray[np.float32]
    play: Routine
    best: Routine


def chances_of(race: Race, base: Floats, offset: NDArray[np.float32], claimed: bool) -> Chances:
    routines = (check_lottery if race.turns.lottery else check_rolling).routines(race, base, offset)
    sizes = race.players, race.goal, len(race.turns.options)
    return Chances(*sizes, claimed, base, offset, *routines)


class CycleBatch(NamedTuple):
    """Some cycles, how they are played, and working space for the one in hand."""

    cycles: Ints
    """`[cycle, seat]`: the scores."""
    plays: Floats
    """`[cycle, seat, strategy]`: a policy."""
    strategies: int
    who: Ints
    """`[p]`: the mover's strategy when the player who is followed sits p places later."""
    rows: Ints
    """`[seat]`: the state that follows this seat's bust."""
    banks: Floats
    """`[k]`: the chance that the turn in hand banks k points."""
    span: Ints
    gains: Floats
    """`[seat, p]`: the part of the value that comes from turns that do not bust."""
    moves: Floats
    """`[seat, p]`: the chance of such a turn."""
    rolls: Floats
    turn: Floats
    out: Floats
    """Room for the routines. `rolls` starts as zeros, and `turn` as lanes that have won."""


def batch_of(race: Race, cycles: Ints, plays: Floats, who: Ints) -> CycleBatch:
    players, goal = race.players, race.goal
    rows, span, turn = np.zeros(players, np.int64), np.zeros(2, np.int64), empty_lanes(2 * goal)
    turn[:] = 1
    banks, gains, moves, rolls, out = map(np.zeros, (goal, players**2, players**2, 2 * goal, 2))
    return CycleBatch(
        cycles, plays, plays.shape[2], who, rows, banks, span, gains, moves, rolls, turn, out
    )


@step
def _follow(table: Chances, plays: Floats, need: int, seat: int, work: CycleBatch) -> None:
    """Fills this seat's `gains` and `moves`. `plays[strategy]` is a policy for its turn."""
    players, wins = table.players, 0.0
    for place in range(players):
        if place == 0 or work.who[place] != work.who[place - 1]:
            policy = tail(plays, work.who[place] * table.choices)
            wins = call(table.play, (policy, need, work.banks, work.span, work.rolls))
        gain, move = 0.0 if place else wins, wins
        for k in range(work.span[0], work.span[1]):
            after = (work.rows[seat] + k) * players + (place if place else players) - 1
            gain += work.banks[k] * (table.base[after] + table.offset[after])
            move += work.banks[k]
        work.gains[seat * players + place], work.moves[seat * players + place] = gain, move


@step
def _respond(
    table: Chances,
    row: int,
    need: int,
    value: float,
    gain: float,
    move: float,
    policy: Floats,
    work: CycleBatch,
) -> tuple[float, float]:
    """Improves on `value` until no turn does better. Returns it, and the most gained mid-turn."""
    last, most = (row + 1) * table.players - 1, 0.0
    while True:
        bust = gain + (1 - move) * value
        best = call(table.best, (policy, need, last, bust, work.turn, work.out))
        moves, most = work.out[0], max(most, work.out[1])
        if not best > value * (1 + 4e-15):
            return max(value, best), most
        value += (best - value) / (moves + (1 - moves) * move)


@kernel
def follow_cycles(table_: Chances, work_: CycleBatch, cycles: int, respond: bool) -> float:
    """Fills in the values of a batch of cycles, in order.

    Returns the most that a response gains on the base in the middle of one of its own turns.
    """
    table, work, most = unpack(table_, Chances), unpack(work_, CycleBatch), 0.0
    players, per_seat = table.players, work.strategies * table.choices
    for index in range(cycles):
        scores, plays = (
            tail(work.cycles, index * players),
            tail(work.plays, index * players * per_seat),
        )
        for seat in range(players):
            row, later = 0, seat
            for _ in range(players):
                later = later + 1 if later + 1 < players else 0
                row = row * table.goal + scores[later]
            work.rows[seat] = row
            _follow(table, tail(plays, seat * per_seat), table.goal - scores[seat], seat, work)
        for seat in range(players):
            gain, move, mover = 0.0, 0.0, seat  # Over all the rivals' turns in one lap.
            for place in range(1, players):
                mover = (mover if mover else players) - 1
                gains, moves = (
                    work.gains[mover * players + place],
                    work.moves[mover * players + place],
                )
                gain, move = gains + (1 - moves) * gain, moves + (1 - moves) * move
            gains, moves = work.gains[seat * players], work.moves[seat * players]
            value, mover = (gains + (1 - moves) * gain) / (moves + (1 - moves) * move), seat
            if respond:
                row, need = work.rows[seat], table.goal - scores[seat]
                policy = tail(plays, seat * per_seat + work.who[0] * table.choices)
                value, midway = _respond(table, row, need, value, gain, move, policy, work)
                most = max(most, midway)
            for place in range(players):
                if place:
                    moves = work.moves[mover * players + place]
                    value = work.gains[mover * players + place] + (1 - moves) * value
                mover = (mover if mover else players) - 1
                state = work.rows[mover] * players + place
                if table.claimed:
                    table.offset[state] = value - table.base[state]
                else:
                    table.base[state] = value
    return most
