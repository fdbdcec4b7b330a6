"""What a subject sees at the start of a turn, and the choices within it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from analysis.race.behaviour.positions import Floats, Ints, Mask, Positions, spacing
from solver import Race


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
        cls, positions: Positions, position: Ints, turn: Ints, earlier: Floats, game_number: Ints
    ) -> Self:
        """From each turn's number in its game, and the scores at the mover's last turn or NaN."""
        scores = positions.scores[position].astype(np.float64)
        opening = (turn > 1) & (turn <= positions.race.players)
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
