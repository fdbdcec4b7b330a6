"""A free-roll turn, as the certificate follows it. `responses.py` says what each routine does."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.race.arrays import Floats, Ints
from solver.race.compiling import Routine, tail, unpack
from solver.race.lanes import GROUP, WIDTH, in_groups, lane, spread, store, weighted_sum, with_lane
from solver.race.lotteries import rolling_reach, scoring_faces
from solver.race.rules import Race


class Rolls(NamedTuple):
    players: int
    goal: int
    base: Floats
    offset: NDArray[np.float32]
    faces: int
    points: Ints
    chances: Floats
    """`[face]`: its score, highest first, and its chance."""
    starts: Ints
    weights: Floats
    """The faces again, as `weighted_sum` takes them."""
    reach: Floats
    """`[need]`: the chance of reaching the goal by never holding."""


def routines(race: Race, base: Floats, offset: NDArray[np.float32]) -> tuple[Routine, Routine]:
    faces = scoring_faces(race)
    dice = len(faces.points), *faces, *in_groups(WIDTH * faces.points, faces.chances)
    rolls = Rolls(race.players, race.goal, base, offset, *dice, rolling_reach(race))
    return Routine(_play, rolls), Routine(_best, rolls)


def _play(
    packed: Rolls, holds: Floats, need: int, banks: Floats, span: Ints, room: Floats
) -> float:
    die, start = unpack(packed, Rolls), 1
    while start < need and not holds[start]:
        start += 1
    span[0] = span[1] = start
    if start == need:
        return die.reach[need]  # type: ignore[no-any-return]
    rolls = tail(room, die.goal)  # `[k]`: the chance of rolling on from k points. None below 0.
    rolls[0], total, end, wins = 1.0, 1, die.points[0] + 1, 0.0
    while total < end and total < need:
        arrive = 0.0
        for face in range(die.faces):
            arrive += die.chances[face] * rolls[total - die.points[face]]
        banks[total], rolls[total] = arrive * holds[total], arrive * (1 - holds[total])
        if rolls[total]:
            end = total + die.points[0] + 1
        total += 1
    span[1] = total
    for face in range(die.faces if end > need else 0):
        before = need - die.points[face]
        while before < need:
            wins, before = wins + die.chances[face] * rolls[before], before + 1
    return wins


def _best(
    packed: Rolls, holds: Floats, need: int, last: int, bust: float, room: Floats, out: Floats
) -> float:
    """The lanes are the best value, its chance of no bust, and the value claimed for `holds`."""
    die = unpack(packed, Rolls)
    busting = with_lane(spread(0.0), 0, (1 - die.reach[1]) * bust)
    busting = with_lane(busting, 2, (1 - die.reach[1]) * die.base[last])
    most, lanes, total = 0.0, busting, need
    while total:
        total -= 1
        here, lanes, face = tail(room, (die.goal - need + total) * WIDTH), busting, 0
        while face < die.faces:
            lanes, face = weighted_sum(lanes, here, die.starts, die.weights, face), face + GROUP
        if total:
            held = last + total * die.players
            value, claimed = die.base[held] + die.offset[held], die.base[held]
            if value > lane(lanes, 0):
                lanes = with_lane(with_lane(lanes, 0, value), 1, 1.0)
            if holds[total]:
                claimed = holds[total] * claimed + (1 - holds[total]) * lane(lanes, 2)
                lanes = with_lane(lanes, 2, claimed)
            most = max(most, lane(lanes, 0) - lane(lanes, 2))
            store(here, 0, lanes)
    out[0], out[1] = lane(lanes, 1), most
    return lane(lanes, 0)  # type: ignore[no-any-return]
