"""What a subject sees at the start of a turn, the equilibrium's aim there, and their choices."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import gcd
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from solver import Race, Solution, solve

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

TIE: Final = 1e-12
"""Actions this close in win probability are equally good."""
_MOST_TABLED: Final = 10_000
"""A race with no more positions than this has all its best options worked out at once."""


def neutral_aim(race: Race) -> float:
    """The turn total from which a roll loses as many points as it gains, on average."""
    return sum(race.die) / race.die.count(0)


def spacing(race: Race) -> int:
    """The gap between turn totals that can occur: 1, or 4 if every face scores 4."""
    return gcd(*race.die)


def highest_aims(race: Race) -> Floats:
    """For each option, the highest aim that leads to it: the nearest dice, or the next total."""
    options = np.array(race.turns.options, np.float64)
    return (options + 0.5) * race.turns.step if race.turns.in_dice else options


@dataclass(frozen=True, eq=False)
class Positions:
    """Scores at the start of some turns, the mover's first: `(turns, players)`."""

    game: Solution | Race
    """A race is solved only once something here needs its equilibrium."""
    scores: Ints

    @property
    def race(self) -> Race:
        return self.game if isinstance(self.game, Race) else self.game.race

    @cached_property
    def solution(self) -> Solution:
        return solve(self.game) if isinstance(self.game, Race) else self.game

    @property
    def lottery(self) -> bool:
        """Whether a turn is one choice, made before any die is thrown."""
        return self.race.turns.lottery

    @cached_property
    def needed(self) -> Ints:
        return self.race.goal - self.scores[:, 0]

    @cached_property
    def values(self) -> Floats:
        """By a lottery, the win probability of each option. By free roll, what holding gains over
        rolling at each turn total, totals that would reach the goal repeating the last short of it.
        """
        if self.lottery:
            return self.solution.option_values(self.scores)
        hold, roll = self.solution.turn_values(self.scores)
        gain = hold - roll
        last = gain[np.arange(len(gain)), self.needed - 1]
        np.copyto(gain, last[:, None], where=np.arange(gain.shape[1]) >= self.needed[:, None])
        return gain

    @cached_property
    def best(self) -> Ints:
        """The best number of dice, the best plan, or the turn total to hold from."""
        if isinstance(self.game, Race) and self.game.goal**self.game.players <= _MOST_TABLED:
            return np.asarray(best_everywhere(self.game)[tuple(self.scores.T)])
        return self.solution.best_options(self.scores)

    @cached_property
    def benchmark(self) -> Floats:
        """The middle of the aims that lead to the best option, in points."""
        if self.race.turns.in_dice:
            return self.best * self.race.turns.step
        gap = spacing(self.race)
        return np.asarray(np.ceil(self.best / gap) * gap - gap / 2)

    @cached_property
    def interior(self) -> Mask:
        """Where one can err toward caution and toward boldness."""
        if self.race.turns.in_dice:
            return (self.best > 1) & (self.best < self.race.max_dice)
        least_face = min(filter(None, self.race.die))
        return (self.best > least_face) & (self.best < self.needed)


@lru_cache(maxsize=8)
def best_everywhere(race: Race) -> Ints:
    """The best option at every position, indexed by the scores."""
    shape = (race.goal,) * race.players
    scores = np.indices(shape).reshape(race.players, -1).T
    parts = np.array_split(scores, len(scores) // _MOST_TABLED + 1)
    return np.concatenate([solve(race).best_options(part) for part in parts]).reshape(shape)


@dataclass(frozen=True, eq=False)
class Turns:
    """Many turns of one race. A rule's `aim` gets this, and each array has an entry for each turn.

    Attributes
    ----------
    race : Race
        The rules, with `goal`, `die`, `bust_chance` and `points_per_die`.
    score, rival, needed : array
        The mover's score, the leading rival's, and the points that the mover still needs.
    scores : array
        Every player's score, the mover's first: `(turns, players)`.
    benchmark : array
        The equilibrium's aim, in points.
    banked, rival_banked : array
        What the mover's last turn in this game scored, and the turn just before this one. A bust
        scores 0. NaN where there was no such turn.
    game_number : array
        The game's place among the subject's games, from 1.
    """

    positions: Positions
    position: Ints
    """Each turn's row in `positions`."""
    banked: Floats
    rival_banked: Floats
    game_number: Ints

    @classmethod
    def seen(
        cls,
        positions: Positions,
        position: Ints,
        turn: Ints,
        earlier: Floats,
        game_number: Ints,
        assigned: Mask | bool = False,
    ) -> Self:
        """From each turn's number in its game, and the scores at the mover's last turn or NaN."""
        scores = positions.scores[position].astype(np.float64)
        # In a game from zero, a rival's first score is what their first turn banked.
        opening = (turn > 1) & (turn <= positions.race.players) & np.logical_not(assigned)
        rival_banked = scores[:, -1] - np.where(opening, 0, earlier[:, -1])
        return cls(positions, position, scores[:, 0] - earlier[:, 0], rival_banked, game_number)

    def __len__(self) -> int:
        return len(self.position)

    @property
    def race(self) -> Race:
        return self.positions.race

    @cached_property
    def scores(self) -> Ints:
        return self.positions.scores[self.position]

    @property
    def score(self) -> Ints:
        return self.scores[:, 0]

    @property
    def rival(self) -> Ints:
        return np.asarray(self.scores[:, 1:].max(axis=1))

    @property
    def needed(self) -> Ints:
        return self.race.goal - self.score

    @property
    def benchmark(self) -> Floats:
        return self.positions.benchmark[self.position]

    def where(self, keep: Mask | Ints) -> Self:
        names = ("position", "banked", "rival_banked", "game_number")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})


@dataclass(frozen=True, eq=False)
class Choices:
    """Choices in the order of play. A turn by a lottery has one, and a free roll any number."""

    turns: Turns
    turn: Ints
    """Each choice's place in `turns`."""
    at: Ints
    """The turn total in free roll, or else the option named."""
    held: Mask

    @property
    def race(self) -> Race:
        return self.turns.race

    @cached_property
    def position(self) -> Ints:
        return self.turns.position[self.turn]

    @cached_property
    def first(self) -> Mask:
        """Whether this is its turn's first choice."""
        return np.asarray(np.diff(self.turn, prepend=-1) != 0)

    @cached_property
    def rolls(self) -> Ints:
        """In free roll, the dice thrown so far in the turn."""
        index = np.arange(len(self.turn))
        return index - np.maximum.accumulate(np.where(self.first, index, 0)) + 1

    @cached_property
    def dice(self) -> Floats:
        """As `rolls`. A turn that was assigned a total starts with that total's worth of dice."""
        opening = self.at[np.arange(len(self.at)) - self.rolls + 1]
        given = np.where(opening > max(self.race.die), opening / self.race.points_per_die - 1, 0)
        return np.asarray(self.rolls + given)

    @cached_property
    def same_options(self) -> tuple[Ints, Ints]:
        """By a lottery, the least and the greatest option that come to the same as the one named.

        Every plan from the points needed upward goes for the goal, so its number says no more.
        """
        if self.race.turns.in_dice:
            return self.at, self.at
        gap, needed = spacing(self.race), self.turns.needed[self.turn]
        reached = -(-np.minimum(self.at, needed) // gap) * gap
        return reached - gap + 1, np.where(reached >= needed, self.race.goal, reached)

    def where(self, keep: Mask | Ints) -> Self:
        """`keep` must not drop a turn's choice and keep a later one."""
        return replace(self, turn=self.turn[keep], at=self.at[keep], held=self.held[keep])
