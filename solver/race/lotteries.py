"""What the dice score: one die, and each option of a turn that is settled in advance."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.race.arrays import Floats, Ints
from solver.race.rules import Race

SAME_RISK: Final = 1e-13
"""Options whose chances of scoring differ by less than this share count as one lottery."""


class Faces(NamedTuple):
    """The different scores of one die, highest first. None counts for more than the goal."""

    points: Ints
    chances: Floats


@lru_cache(maxsize=64)
def scoring_faces(race: Race) -> Faces:
    counts = Counter(min(points, race.goal) for points in race.die if points)
    points, times = np.array(sorted(counts.items(), reverse=True), np.int64).T
    return Faces(points.copy(), times / len(race.die))


@lru_cache(maxsize=64)
def reachable_totals(race: Race) -> NDArray[np.bool_]:
    """`[k]`, for k up to the goal: whether some dice add up to exactly k."""
    reachable = [True]
    for total in range(1, race.goal + 1):
        reachable.append(any(0 < face <= total and reachable[total - face] for face in race.die))
    totals = np.array(reachable)
    totals.flags.writeable = False
    return totals


@lru_cache(maxsize=64)
def rolling_reach(race: Race) -> Floats:
    """`[k]` is the chance of rolling k points or more, one die at a time, before a bust."""
    reach = [1.0]
    for need in range(1, race.goal + 1):
        reach.append(sum(reach[max(need - face, 0)] for face in race.die if face) / len(race.die))
    return np.array(reach)


def score_chances(race: Race) -> Floats:
    """`[option - 1, k]` is the chance that the option scores k, with the whole goal still needed.

    Column 0 is a bust, and the last column is `goal` points or more.
    """
    return lotteries(race).chances


@dataclass(frozen=True, eq=False)
class Lotteries:
    """A race's options, as rows from 0. `need` is the points that the mover still needs."""

    chances: Floats
    """`[option, k]`: see `score_chances`."""
    wins: Floats
    """`[option, need]`: the chance of reaching the goal in this turn."""
    scoring: Floats
    """`[option]`: the chance of no bust, unless the goal cuts the turn short."""
    lowest: Ints
    """`[option]`: no turn that scores, scores less."""
    highest: Ints
    """`[option]`: nor more."""

    @cached_property
    def distinct(self) -> Ints:
        """The options that differ from the next one. A total that cannot occur does not."""
        differs = self.scoring[1:] < self.scoring[:-1] * (1 - SAME_RISK)
        return np.flatnonzero(np.append(differs, True))

    @cached_property
    def useful(self) -> Ints:
        """`[need]`: how many distinct options are worth a look.

        Once an option is sure to reach the goal unless it busts, a bolder one gains nothing.
        """
        needs = np.arange(self.chances.shape[1])
        sure = np.searchsorted(self.lowest[self.distinct], needs)
        return np.minimum(sure + 1, len(self.distinct))


@lru_cache(maxsize=8)
def lotteries(race: Race) -> Lotteries:
    """By commit, each number of dice. Otherwise, each total to roll until."""
    options, faces = np.array(race.turns.options), scoring_faces(race)
    chances = (_committed if race.turns.in_dice else _planned)(faces, len(options), race.goal)
    wins = chances[:, ::-1].cumsum(axis=1)[:, ::-1].copy()
    scoring = wins[:, 1].copy()
    chances[:, 0] = 1 - scoring
    chances.flags.writeable = False
    most, least = faces.points[[0, -1]]
    if race.turns.in_dice:
        return Lotteries(chances, wins, scoring, options * least, options * most)
    for need in options:  # Rolling stops at the goal, whatever the plan.
        wins[need:, need] = scoring[need - 1]
    return Lotteries(chances, wins, scoring, options, options - 1 + most)


def _committed(faces: Faces, max_dice: int, goal: int) -> Floats:
    die, totals = np.bincount(faces.points, faces.chances), np.ones(1)
    chances = np.zeros((max_dice, goal + 1))
    for row in chances:
        totals = np.convolve(totals, die)
        totals = np.append(totals[:goal], totals[goal:].sum())
        row[: len(totals)] = totals
    return chances


def _planned(faces: Faces, plans: int, goal: int) -> Floats:
    """Each plan is the one before, except that it rolls on from that one's own total."""
    chances, totals = np.zeros((plans, goal + 1)), np.zeros(goal + 1)
    totals[0] = 1
    for total, row in enumerate(chances):
        np.add.at(totals, np.minimum(total + faces.points, goal), totals[total] * faces.chances)
        totals[total] = 0
        row[:] = totals
    return chances
