"""What a board game provides, so that it can be solved and played with bids."""

from collections.abc import Hashable, Sequence
from typing import Final, Protocol, TypeVar

Position = TypeVar("Position", bound=Hashable)

SEATS: Final = (0, 1)
DRAW: Final = SEATS
QUIET_MOVES: Final = 50
"""Where moves can be undone, as in chess, so many in a row without progress draw the game."""


class Board(Protocol[Position]):
    """A game for seats 0 and 1. A position does not say whose turn it is: either may move next."""

    def start(self) -> Position: ...

    def moves(self, position: Position, seat: int) -> Sequence[str]:
        """The names of this seat's moves: at least one, until the game ends."""

    def play(self, position: Position, seat: int, move: str) -> Position:
        """The position after one of `moves`."""

    def winners(self, position: Position) -> tuple[int, ...]:
        """Nobody while the game goes on; then (0,), (1,) or DRAW."""
