"""Plays many games at once, a turn of each at a time.

A power calculation plays millions of turns, so the turn is compiled. The tests replay its every
move through `Race.apply`.
"""

from collections.abc import Callable
from typing import Final, NamedTuple

import numpy as np
from numba import njit
from numpy.random import Generator

from analysis.race.inference.benchmark import Floats, Ints
from solver import Race
from solver.errors import TooLargeError
from solver.race.rules import BUST
from solver.rules import SIDES

MOST_TURNS: Final = 5000

Planner = Callable[[Ints, Ints], Floats]
"""From who moves and the scores, the mover's first, to a plan for each of those turns."""


class Played(NamedTuple):
    """The moves, game after game in the order of play, and how the games ended."""

    game: Ints
    turn: Ints
    scores: Ints
    """`(moves, players)`, the mover's first."""
    turn_total: Ints
    dice: Ints
    """How many were rolled; none for a hold."""
    rolled: Ints
    """Their sum, or 0 if one of them was a 1."""
    final_scores: Ints
    """`(games, players)`, by seat."""


def play(race: Race, tables: Ints, planner: Planner, rng: Generator) -> Played:
    """`tables` is `(games, players)`: who sits in each seat."""
    scores = np.zeros_like(tables)
    live = np.arange(len(tables))
    rounds = []
    for turn in range(MOST_TURNS):
        seat = turn % race.players
        seen = scores[live[:, None], (seat + np.arange(race.players)) % race.players]
        plans = planner(tables[live, seat], seen)
        moves, banked = _turns(plans, race.goal - seen[:, 0], race.method == "commit", rng)
        mover = moves[:, 0]
        rounds.append((live[mover], np.full(len(mover), turn + 1), seen[mover], *moves.T[1:]))
        scores[live, seat] += banked
        live = live[scores[live, seat] < race.goal]
        if not len(live):
            columns = [np.concatenate(column) for column in zip(*rounds, strict=True)]
            order = np.argsort(columns[0], kind="stable")
            return Played._make([*(column[order] for column in columns), scores])
    raise TooLargeError(
        f"A game to {race.goal} was not over after {MOST_TURNS:,} turns: "
        "these subjects hardly ever score."
    )


@njit(cache=True)
def _turns(plans: Floats, needed: Ints, commit: bool, rng: Generator) -> tuple[Ints, Ints]:
    """Each move as (which turn, turn total, dice, rolled), and the points that each turn banks."""
    longest = 1 if commit else needed.max() // 2 + 2
    moves = np.empty((len(plans) * longest, 4), np.int64)
    banked = np.zeros(len(plans), np.int64)
    made = 0
    for turn, plan in enumerate(plans):
        total = 0
        while True:
            if commit:
                dice = _pick(plan, rng.random())
            else:
                dice = 0 if total and rng.random() < plan[total] else 1
            rolled = _roll(dice, rng)
            moves[made] = turn, total, dice, rolled
            made += 1
            total = 0 if dice and not rolled else total + rolled
            if commit or not rolled or total >= needed[turn]:
                break
        banked[turn] = total
    return moves[:made], banked


@njit(cache=True)
def _pick(chances: Floats, draw: float) -> int:
    for index, chance in enumerate(chances):
        draw -= chance
        if draw < 0:
            return index + 1
    return int(chances.argmax()) + 1


@njit(cache=True)
def _roll(dice: int, rng: Generator) -> int:
    total = 0
    for _ in range(dice):
        face = 1 + int(rng.random() * SIDES)
        if face == BUST:
            return 0
        total += face
    return total
