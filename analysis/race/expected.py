"""What equilibrium play would make of a turn, and of a game. Subjects' play is set beside this."""

from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np

from solver import Race, Solution, solve
from solver.race.arrays import Floats, Ints
from solver.race.lotteries import score_chances

_POSITIONS_FOLLOWED: Final = 2000
_GAMES_LEFT_OVER: Final = 1e-4


class TurnChances(NamedTuple):
    """How turns from some positions end. Each array has a row for each position."""

    banked: Floats
    """`[i, k]`: the chance of banking k points without reaching the goal. 0 is a bust."""
    dice: Floats
    """The mean number of dice, had no bust cut the turn short."""
    dice_up_to_goal: Floats
    """The same, without the dice of a commitment that fall after the goal is reached."""
    choices: Floats
    """The mean number of choices between holding and rolling. NaN for a lottery."""

    @property
    def wins(self) -> Floats:
        return np.asarray(1 - self.banked.sum(axis=1))


def equilibrium_turns(solution: Solution, scores: Ints) -> TurnChances:
    race, strategy = solution.race, solution.strategy(scores)
    needed = race.goal - scores[:, 0]
    banked = _banked(race, strategy, needed)
    if race.turns.lottery:
        dice, cut = (np.einsum("ij,ji->i", strategy, by[:, needed]) for by in option_dice(race))
        return TurnChances(banked, dice, cut, np.full(len(scores), np.nan))
    held, rolled = holds_and_rolls(race, strategy, needed)
    dice = holds_and_rolls(race, strategy, needed, busts=False)[1].sum(axis=0)
    return TurnChances(banked, dice, dice, (held + rolled)[1:].sum(axis=0))


def holds_and_rolls(
    race: Race, hold_chances: Floats, needed: Ints, *, busts: bool = True
) -> tuple[Floats, Floats]:
    """`[total, i]`: the chance that free-roll turn i sees a hold at that total, and a roll."""
    points, chances = _scoring_faces(race)
    chances = chances * (1 - race.bust_chance * busts)
    short = np.arange(race.goal)[:, None] < needed
    holds, rolls = hold_chances.T * short, (1 - hold_chances.T) * short
    reach = np.zeros((race.goal + points.max(), len(needed)))
    reach[0] = 1
    for total in range(needed.max()):
        reach[total + points] += chances[:, None] * (reach[total] * rolls[total])
    return reach[: race.goal] * holds, reach[: race.goal] * rolls


@lru_cache(maxsize=32)
def option_dice(race: Race) -> tuple[Floats, Floats]:
    """`[option - 1, needed]`: the mean dice of an option if none busts, and those up to the goal.

    They differ only where dice are thrown together, since other turns stop at the goal anyway.
    """
    points, chances = _scoring_faces(race)
    face = np.bincount(points, chances)
    options, needed = np.array(race.turns.options), np.arange(race.goal + 1)
    # below[k, t] is the chance that k scoring dice come to less than t, so that another follows.
    below, sums = np.zeros((len(options), race.goal + 1)), np.ones(1)
    for row in below:
        row[1:] = np.pad(sums, (0, race.goal - len(sums))).cumsum()
        sums = np.convolve(sums, face)[: race.goal]
    if race.turns.in_dice:
        return np.broadcast_to(options[:, None] * 1.0, below.shape), below.cumsum(axis=0)
    dice = below.sum(axis=0)[np.minimum(options[:, None], needed)]
    return dice, dice


@lru_cache(maxsize=32)
def turns_per_game(race: Race) -> float:
    """The mean length of a game in equilibrium, counting every player's turns.

    It adds up the chance that the game is still on at each turn. A large race has too many
    positions to follow, so each turn's are thinned to an even sample.
    """
    solution, scores = solve(race), np.zeros((1, race.players), np.int64)
    chance, turns = np.ones(1), 0.0
    while chance.sum() > _GAMES_LEFT_OVER:
        turns += chance.sum()
        banked = _banked(race, solution.strategy(scores), race.goal - scores[:, 0])
        onward = np.cumsum(chance[:, None] * banked)
        size = max(50, round(_POSITIONS_FOLLOWED * onward[-1]))
        # Off centre by another amount each turn, so that the errors of thinning do not add up.
        picks = onward.searchsorted((np.arange(size) + (turns * 0.618) % 1) * onward[-1] / size)
        source, points = np.divmod(picks, race.goal)
        later = np.column_stack([scores[source, 1:], scores[source, 0] + points])
        places = np.ravel_multi_index(later.T, (race.goal,) * race.players)
        _, example, counts = np.unique(places, return_index=True, return_counts=True)
        scores = later[example]
        chance = counts * onward[-1] / size
    return float(turns)


def _banked(race: Race, strategy: Floats, needed: Ints) -> Floats:
    if race.turns.lottery:
        scored = strategy @ score_chances(race)[:, : race.goal]
        return np.asarray(scored * (np.arange(race.goal) < needed[:, None]))
    held, rolled = holds_and_rolls(race, strategy, needed)
    held[0] += race.bust_chance * rolled.sum(axis=0)
    return held.T


def _scoring_faces(race: Race) -> tuple[Ints, Floats]:
    """What a die can score, and the chance of each if it does not bust."""
    points, counts = np.unique([face for face in race.die if face], return_counts=True)
    return points, counts / counts.sum()
