"""The rules of the race, by both methods.

Free roll: a turn opens with a roll. A 1 ends it with nothing; 2 to 6 add to the turn total, and the
player holds or rolls again. Commit: the player names a number of dice and rolls them together. Any
1 scores nothing; otherwise their sum is banked. Reaching the goal wins at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral
from typing import Final, Literal, NamedTuple

from solver.errors import IllegalMoveError, InputError, unknown
from solver.rules import FORFEIT, SIDES

Method = Literal["free-roll", "commit"]
METHODS: Final = ("free-roll", "commit")
ROLL: Final = "roll"
HOLD: Final = "hold"
BUST: Final = 1
DEFAULT_MAX_DICE: Final = 26


def commit(dice: int) -> str:
    """The move that commits to this many dice."""
    return f"commit {dice}"


def dice_in(move: str) -> int:
    """How many dice a move rolls."""
    return int(move.removeprefix("commit ")) if move.startswith("commit ") else int(move == ROLL)


@cache
def _commitments(max_dice: int) -> tuple[str, ...]:
    return tuple(commit(dice) for dice in range(1, max_dice + 1))


class RaceState(NamedTuple):
    scores: tuple[int, ...]
    """Banked points, by seat."""
    mover: int = 0
    turn_total: int = 0
    turn: int = 1
    """The turn's number in the game, counting every player's."""

    @property
    def from_mover(self) -> tuple[int, ...]:
        """The scores with the mover's first, then the next player's, and so on."""
        return self.scores[self.mover :] + self.scores[: self.mover]


@dataclass(frozen=True)
class Race:
    """A jeopardy race game. `max_dice` matters only when players commit."""

    players: int = 2
    goal: int = 100
    method: Method = "free-roll"
    max_dice: int = DEFAULT_MAX_DICE

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", str(self.method), METHODS)
        for name, least in (("players", 2), ("goal", 1), ("max_dice", 1)):
            value = getattr(self, name)
            if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
            object.__setattr__(self, name, int(value))

    def start(self) -> RaceState:
        return RaceState((0,) * self.players)

    def movers(self, state: RaceState) -> tuple[int, ...]:
        return () if max(state.scores) >= self.goal else (state.mover,)

    def legal_moves(self, state: RaceState, seat: int) -> tuple[str, ...]:
        if seat not in self.movers(state):
            return ()
        if self.method == "commit":
            return _commitments(self.max_dice)
        return (ROLL, HOLD) if state.turn_total else (ROLL,)

    def dice_needed(self, state: RaceState, move: str) -> int:
        return dice_in(move)

    def apply(self, state: RaceState, seat: int, move: str, faces: Sequence[int] = ()) -> RaceState:
        legal = self.legal_moves(state, seat)
        if not legal or (move not in legal and move != FORFEIT):
            raise IllegalMoveError(f"Seat {seat} cannot play {move!r} in {state}.")
        if len(faces) != dice_in(move) or not all(1 <= face <= SIDES for face in faces):
            raise IllegalMoveError(f"{move!r} cannot roll the dice {tuple(faces)}.")
        if move == FORFEIT or BUST in faces:
            return self._end_turn(state, 0)
        total = state.turn_total + sum(faces)
        if move == ROLL and state.scores[seat] + total < self.goal:
            return RaceState(state.scores, seat, total, state.turn)
        return self._end_turn(state, total)

    def winners(self, state: RaceState) -> tuple[int, ...]:
        return tuple(seat for seat, score in enumerate(state.scores) if score >= self.goal)

    def seen_by(self, state: RaceState, seat: int) -> RaceState:
        return state

    def _end_turn(self, state: RaceState, banked: int) -> RaceState:
        scores = list(state.scores)
        scores[state.mover] += banked
        return RaceState(tuple(scores), (state.mover + 1) % self.players, 0, state.turn + 1)
