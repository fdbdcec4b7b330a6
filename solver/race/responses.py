"""One player's chances against given strategies, playing a given strategy or a best response.

This shares no equations with the search for an equilibrium, so that it can check it. It follows
one player at a time. `[row, p]` is that player's chance when they sit p places after the mover:

    value[row, p] = the sum over k of P(the mover banks k) * value[next(row, k), p - 1].

Banking nothing leads round the cycle and back, which leaves one linear equation in one unknown.
A best response maximises over the player's own turns, by policy iteration on that equation.

A value is held as `base + offset`. With a claimed solution as the base, the offsets are so small
that single precision holds them well, in half the memory. With no claim, the base takes the values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.race.arrays import Floats, Ints, pointers
from solver.race.compiling import kernel, step, tail
from solver.race.lanes import (
    GROUP,
    WIDTH,
    empty_lanes,
    in_groups,
    lane,
    spread,
    store,
    weighted_sum,
    with_lane,
)
from solver.race.lotteries import lotteries, rolling_reach, scoring_faces
from solver.race.rules import Race


class Chances(NamedTuple):
    """The values being found, and what the dice score."""

    players: int
    goal: int
    lottery: bool
    choices: int
    """The length of a policy: the options, or the turn totals."""
    claimed: bool
    base: Floats
    offset: NDArray[np.float32]
    faces: int
    points: Ints
    """`[face]`: its score."""
    starts: Ints
    weights: Floats
    """The faces again, as `weighted_sum` takes them."""
    chances: Floats
    """Free roll, `[face]`: its chance. Otherwise `[option, k]`: the chance that it scores k."""
    wins: Floats
    """The chance of reaching the goal in one turn. Free roll, `[need]`: by never holding.
    Otherwise `[option, need]`."""
    lowest: Ints
    highest: Ints
    """`[option]`: the bounds of its score."""


def chances_of(race: Race, base: Floats, offset: NDArray[np.float32], claimed: bool) -> Chances:
    faces, turns = scoring_faces(race), race.turns
    if turns.lottery:
        options = lotteries(race)
        dice = options.chances, options.wins, options.lowest, options.highest
    else:
        dice = faces.chances, rolling_reach(race), faces.points, faces.points
    grouped = in_groups(WIDTH * faces.points, faces.chances)
    sizes = race.players, race.goal, turns.lottery, len(turns.options)
    return Chances(*sizes, claimed, base, offset, len(faces.points), faces.points, *grouped, *dice)


class Batch(NamedTuple):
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
    rolls: Floats
    """`[goal + k]`: the chance that it rolls on from k points."""
    gains: Floats
    """`[seat, p]`: the part of the value that comes from turns that do not bust."""
    moves: Floats
    """`[seat, p]`: the chance of such a turn."""
    turn: Floats
    """`[x]`, on reaching x points: the best value, its chance of no bust, and the value claimed."""


def batch_of(race: Race, cycles: Ints, plays: Floats, who: Ints) -> Batch:
    players, goal = race.players, race.goal
    turn, rows = empty_lanes(2 * goal), np.zeros(players, np.int64)
    turn[:] = 1
    banks, rolls, gains, moves = map(np.zeros, (goal, 2 * goal, players**2, players**2))
    return Batch(cycles, plays, plays.shape[2], who, rows, banks, rolls, gains, moves, turn)


@step
def _roll_out(table: Chances, holds: Floats, need: int, work: Batch) -> tuple[int, int, float]:
    """Fills `banks` between the two totals that are returned, with the chance of winning now."""
    start = 1
    while start < need and not holds[start]:
        start += 1
    if start == need:
        return need, need, table.wins[need]
    rolls, total, end = tail(work.rolls, table.goal), 1, table.points[0] + 1
    rolls[0] = 1.0
    while total < end and total < need:
        arrive = 0.0
        for face in range(table.faces):
            arrive += table.chances[face] * rolls[total - table.points[face]]
        work.banks[total], rolls[total] = arrive * holds[total], arrive * (1 - holds[total])
        if rolls[total]:
            end = total + table.points[0] + 1
        total += 1
    wins = 0.0
    if end > need:
        for face in range(table.faces):
            for before in range(need - table.points[face], need):
                wins += table.chances[face] * rolls[before]
    return start, total, wins


@step
def _draw(table: Chances, picks: Floats, need: int, work: Batch) -> tuple[int, int, float]:
    """As `_roll_out`, for a choice among lotteries."""
    start, end, wins = need, 1, 0.0
    for option in range(table.choices):
        if picks[option]:
            if start == need:
                start = end = min(need, table.lowest[option])
            chances = tail(table.chances, option * (table.goal + 1))
            k, last = table.lowest[option], min(need - 1, table.highest[option])
            while end <= last:
                work.banks[end] = 0.0
                end += 1
            while k <= last:
                work.banks[k] += picks[option] * chances[k]
                k += 1
            wins += picks[option] * table.wins[option * (table.goal + 1) + need]
    return start, end, wins


@step
def _best_rolling(
    table: Chances, last: int, need: int, bust: float, holds: Floats, turn: Floats
) -> tuple[float, float, float]:
    """The best turn's value, its chance of not busting, and its most gain on `holds` mid-turn.

    `last` is the index of the mover's value after a bust.
    """
    scores = table.wins[1]
    busting = with_lane(spread(0.0), 0, (1 - scores) * bust)
    busting = with_lane(busting, 2, (1 - scores) * table.base[last])
    most, lanes = 0.0, busting
    for total in range(need - 1, -1, -1):
        here, lanes = tail(turn, (table.goal - need + total) * WIDTH), busting
        for first in range(0, table.faces, GROUP):
            lanes = weighted_sum(lanes, here, table.starts, table.weights, first)
        if total:
            held = last + total * table.players
            value, claimed = table.base[held] + table.offset[held], table.base[held]
            if value > lane(lanes, 0):
                lanes = with_lane(with_lane(lanes, 0, value), 1, 1.0)
            if holds[total]:
                claimed = holds[total] * claimed + (1 - holds[total]) * lane(lanes, 2)
                lanes = with_lane(lanes, 2, claimed)
            most = max(most, lane(lanes, 0) - lane(lanes, 2))
            store(here, 0, lanes)
    return lane(lanes, 0), lane(lanes, 1), most


@step
def _best_draw(table: Chances, last: int, need: int, bust: float) -> tuple[float, float, float]:
    """As `_best_rolling`, for a choice among lotteries, which has no middle."""
    best, move = -1.0, 0.0
    for option in range(table.choices):
        chances = tail(table.chances, option * (table.goal + 1))
        value = scores = table.wins[option * (table.goal + 1) + need]
        for k in range(table.lowest[option], min(need, table.highest[option] + 1)):
            held = last + k * table.players
            value += chances[k] * (table.base[held] + table.offset[held])
            scores += chances[k]
        value += (1 - scores) * bust
        if value > best:
            best, move = value, scores
        if table.lowest[option] >= need:  # Sure to win unless it busts: bolder is no better.
            break
    return best, move, 0.0


@step
def _follow(table: Chances, plays: Floats, need: int, seat: int, work: Batch) -> None:
    """Fills this seat's `gains` and `moves`. `plays[strategy]` is a policy for its turn."""
    players, start, end, wins = table.players, 0, 0, 0.0
    for place in range(players):
        if place == 0 or work.who[place] != work.who[place - 1]:
            policy = tail(plays, work.who[place] * table.choices)
            if table.lottery:
                start, end, wins = _draw(table, policy, need, work)
            else:
                start, end, wins = _roll_out(table, policy, need, work)
        gain, move = 0.0 if place else wins, wins
        for k in range(start, end):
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
    turn: Floats,
) -> tuple[float, float]:
    """Improves on `value` until no turn does better. Returns it, and the most gained mid-turn."""
    last, most = (row + 1) * table.players - 1, 0.0
    while True:
        bust = gain + (1 - move) * value
        if table.lottery:
            best, moves, midway = _best_draw(table, last, need, bust)
        else:
            best, moves, midway = _best_rolling(table, last, need, bust, policy, turn)
        most = max(most, midway)
        if not best > value * (1 + 4e-15):
            return max(value, best), most
        value += (best - value) / (moves + (1 - moves) * move)


@kernel
def follow_cycles(table_: Chances, work_: Batch, cycles: int, respond: bool) -> float:
    """Fills in the values of a batch of cycles, in order.

    Returns the most that a response gains on the base in the middle of one of its own turns.
    """
    table, work, players, most = pointers(table_), pointers(work_), table_.players, 0.0
    per_seat = work.strategies * table.choices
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
                value, midway = _respond(table, row, need, value, gain, move, policy, work.turn)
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
