"""What every game's rules provide: a pure state machine, with chance made explicit.

A move is a short text, such as "hold" or "commit 6", so that it can be sent, checked against the
legal moves and stored as it is. All chance comes from dice, which the caller throws. A die
is a list of equally likely faces: 1 to 6, unless the rules have a method `faces(state, move)` that
lists others.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from random import Random
from typing import Any, Final, Protocol, TypeVar

from solver.errors import IllegalMoveError

State = TypeVar("State")

CHANCE: Final = -1
"""The seat of a move that nobody chooses, such as the toss in a random-turn game."""

FORFEIT: Final = "forfeit"
"""The move of a player whose time ran out. Never a legal choice, but always applicable."""

SIDES: Final = 6

Player = Callable[[State, int, Random], str]
"""A computer player: from the state as its seat sees it, that seat and its own chance, a move."""


class Rules(Protocol[State]):
    """Seats count from 0, in the order of play. States are immutable."""

    @property
    def players(self) -> int: ...

    def start(self) -> State: ...

    def movers(self, state: State) -> tuple[int, ...]:
        """The seats awaited: several for sealed bids, and none once the game is over."""

    def legal_moves(self, state: State, seat: int) -> Sequence[str]:
        """Empty unless the seat is awaited. CHANCE has exactly one."""

    def dice_needed(self, state: State, move: str) -> int: ...

    def apply(self, state: State, seat: int, move: str, faces: Sequence[int] = ()) -> State:
        """The next state, or IllegalMoveError. `faces` holds `dice_needed` dice."""

    def winners(self, state: State) -> tuple[int, ...]:
        """Nobody while the game goes on; then the winner, or the seats that tie."""

    def seen_by(self, state: State, seat: int) -> State:
        """The state without what this seat may not know. Pages and computers get only this.

        It also decides how much of each move a seat is told.
        """


def faces_of(rules: Rules[Any], state: Any, move: str) -> Sequence[int]:
    """The faces of the die that this move throws."""
    own = getattr(rules, "faces", None)
    return own(state, move) if own else range(1, SIDES + 1)


def move_seen_by(
    rules: Rules[Any],
    state: Any,
    mover: int,
    move: str,
    faces: Sequence[int],
    after: Any,
    seat: int,
) -> str:
    """As much of a move as `seen_by` lets this seat know: the words that all look-alikes share."""
    seen = rules.seen_by(after, seat)
    # A sealed move is held back whole until the last is in, and is then no secret.
    if seen == after or seat == mover or len(rules.movers(state)) > 1:
        return move
    alike = [move.split()]
    for other in rules.legal_moves(state, mover):
        with suppress(IllegalMoveError):
            outcome = rules.apply(state, mover, other, faces)
            if outcome != after and rules.seen_by(outcome, seat) == seen:
                alike.append(other.split())
    places = takewhile(lambda words: len(set(words)) == 1, zip(*alike, strict=False))
    return " ".join(words[0] for words in places)


def check_move(rules: Rules[Any], state: Any, seat: int, move: str, faces: Sequence[int]) -> None:
    """Raises IllegalMoveError unless this seat may make this move, and these are its dice.

    Parameters
    ----------
    rules, state, seat, move, faces
        The rules, and the arguments of their `apply`, which can begin with this call.
    """
    legal = rules.legal_moves(state, seat)
    if not legal or (move not in legal and move != FORFEIT):
        raise IllegalMoveError(f"Seat {seat} cannot play {move!r} in {state}.")
    die = faces_of(rules, state, move)
    if len(faces) != rules.dice_needed(state, move) or any(face not in die for face in faces):
        raise IllegalMoveError(f"{move!r} cannot roll the dice {tuple(faces)}.")
