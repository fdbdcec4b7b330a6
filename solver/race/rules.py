"""The rules of the race, by every method and with any die.

A player throws dice to build a turn total. A bust ends the turn with nothing; otherwise the total
is banked when the turn ends. Reaching the goal wins at once. The method, in `methods.py`, says how
the player chooses when the turn ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import Final, NamedTuple

from solver.errors import IllegalMoveError, InputError, unknown
from solver.race.die import USUAL_DIE, Die, as_die
from solver.race.methods import (
    HOLD,
    METHODS,
    ROLL,
    TURN_RULES,
    Method,
    TurnRules,
    commit,
    dice_in,
    option_in,
    plan,
)
from solver.rules import CHANCE, FORFEIT

__all__ = [
    "BUST",
    "DEFAULT_MAX_DICE",
    "HOLD",
    "METHODS",
    "ROLL",
    "USUAL_DIE",
    "Method",
    "Race",
    "RaceState",
    "commit",
    "dice_in",
    "option_in",
    "plan",
]

BUST: Final = 1
"""The face that busts on the usual die. For any die, ask `Race.points`."""
DEFAULT_MAX_DICE: Final = 26


class RaceState(NamedTuple):
    """A moment in a race."""

    scores: tuple[int, ...]
    """Banked points, by seat."""
    mover: int = 0
    """Whose turn it is, even while chance rolls for them."""
    turn_total: int = 0
    turn: int = 1
    """The turn's number in the game, counting every player's."""
    plan: int = 0
    """The total that chance is rolling toward, or 0 if no plan is under way."""

    @property
    def from_mover(self) -> tuple[int, ...]:
        """The scores with the mover's first, then the next player's, and so on."""
        return self.scores[self.mover :] + self.scores[: self.mover]


@dataclass(frozen=True)
class Race:
    """A jeopardy race game.

    Parameters
    ----------
    players
        Two or more.
    goal
        The points that win.
    method
        "free-roll": hold or roll after each die. "commit": name a number of dice. "plan": name a
        turn total, after which the seat `CHANCE` plays "roll" until the turn ends.
    max_dice
        The most dice that a player may commit to. The other methods ignore it.
    die
        What each of 2 to 20 faces scores, 0 being a bust. A *face* is a place in this list, from 1.

    Examples
    --------
    >>> race = Race(goal=50, method="plan", die=(0, 2, 3, 4))
    >>> race.bust_chance, race.points_per_die
    (0.25, 3.0)
    """

    players: int = 2
    goal: int = 100
    method: Method = "free-roll"
    max_dice: int = DEFAULT_MAX_DICE
    die: Die = USUAL_DIE

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", str(self.method), METHODS)
        for name, least in (("players", 2), ("goal", 1), ("max_dice", 1)):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
            object.__setattr__(self, name, int(value))
        object.__setattr__(self, "die", as_die(self.die))

    @property
    def turns(self) -> TurnRules:
        """The method, as an object: its moves, its options and their aims."""
        return _turn_rules(self.method, self.goal, self.max_dice, self.die)

    @property
    def bust_chance(self) -> float:
        """The chance that one die busts."""
        return self.die.count(0) / len(self.die)

    @property
    def points_per_die(self) -> float:
        """The mean of the faces that score."""
        return self.turns.points_per_die

    def points(self, faces: Sequence[int]) -> int:
        """What these faces score together: their sum, or 0 if any is a bust."""
        scores = [self.die[face - 1] for face in faces]
        return sum(scores) if all(scores) else 0

    def start(self, scores: Sequence[int] | None = None) -> RaceState:
        """The first state: at these scores, by seat, or else at 0 for all."""
        if scores is None:
            return RaceState((0,) * self.players)
        if len(scores) != self.players or not all(0 <= score < self.goal for score in scores):
            raise InputError(
                f"The start {list(scores)} cannot be played: it needs {self.players} scores, "
                f"each from 0 to {self.goal - 1}."
            )
        return RaceState(tuple(scores))

    def movers(self, state: RaceState) -> tuple[int, ...]:
        if max(state.scores) >= self.goal:
            return ()
        return (CHANCE if state.plan else state.mover,)

    def legal_moves(self, state: RaceState, seat: int) -> tuple[str, ...]:
        if seat not in self.movers(state):
            return ()
        return (ROLL,) if state.plan else self.turns.moves(state.turn_total)

    def dice_needed(self, state: RaceState, move: str) -> int:
        return dice_in(move)

    def faces(self, state: RaceState, move: str) -> range:
        return range(1, len(self.die) + 1)

    def apply(self, state: RaceState, seat: int, move: str, faces: Sequence[int] = ()) -> RaceState:
        legal = self.legal_moves(state, seat)
        if not legal or (move not in legal and move != FORFEIT):
            raise IllegalMoveError(f"Seat {seat} cannot play {move!r} in {state}.")
        if len(faces) != dice_in(move) or not all(1 <= face <= len(self.die) for face in faces):
            raise IllegalMoveError(f"{move!r} cannot roll the dice {tuple(faces)}.")
        points = self.points(faces)
        if move == FORFEIT or (len(faces) and not points):
            return self._end_turn(state, 0)
        total = state.turn_total + points
        if move == ROLL and not self._must_stop(state, total):
            return RaceState(state.scores, state.mover, total, state.turn, state.plan)
        if move.startswith("plan "):
            return state._replace(plan=option_in(move))
        return self._end_turn(state, total)

    def winners(self, state: RaceState) -> tuple[int, ...]:
        return tuple(seat for seat, score in enumerate(state.scores) if score >= self.goal)

    def seen_by(self, state: RaceState, seat: int) -> RaceState:
        """A plan is its maker's secret. To the others, every plan looks like one past the goal."""
        return state._replace(plan=self.goal + 1) if state.plan and seat != state.mover else state

    def _must_stop(self, state: RaceState, total: int) -> bool:
        return state.scores[state.mover] + total >= self.goal or 0 < state.plan <= total

    def _end_turn(self, state: RaceState, banked: int) -> RaceState:
        scores = list(state.scores)
        scores[state.mover] += banked
        return RaceState(tuple(scores), (state.mover + 1) % self.players, 0, state.turn + 1)


@lru_cache(maxsize=256)
def _turn_rules(method: Method, goal: int, max_dice: int, die: Die) -> TurnRules:
    return TURN_RULES[method](goal, max_dice, sum(die) / (len(die) - die.count(0)))
