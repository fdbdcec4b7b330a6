"""What tic-tac-toe and Hex share: a move marks an empty cell of a square array.

A position is the cells by rows, as text: "X" for seat 0, "O" for seat 1, and "." for empty. A move
names its cell by column and row, from "a1" at the top left.
"""

import re
from abc import ABC, abstractmethod
from functools import cached_property
from string import ascii_lowercase
from typing import Final

from solver.bidding.board import DRAW
from solver.errors import InputError

MARKS: Final = "XO"
EMPTY: Final = "."


class Grid(ABC):
    size: int

    @cached_property
    def cells(self) -> dict[str, int]:
        """Each cell's name, and its place in a position."""
        return {
            f"{ascii_lowercase[place % self.size]}{place // self.size + 1}": place
            for place in range(self.size**2)
        }

    def start(self) -> str:
        return EMPTY * self.size**2

    def moves(self, position: str, seat: int) -> list[str]:
        return [name for name, place in self.cells.items() if position[place] == EMPTY]

    def play(self, position: str, seat: int, move: str) -> str:
        place = self.cells[move]
        return position[:place] + MARKS[seat] + position[place + 1 :]

    def read(self, text: str) -> str:
        """A position as people type it: in either case, with its rows set apart or not."""
        position = re.sub(r"[\s/|,]", "", text).upper().replace("-", EMPTY).replace("_", EMPTY)
        if stray := re.search(r"[^XO.]", position):
            raise InputError(f"A board holds X, O and '.' for an empty cell, not {stray[0]!r}.")
        if len(position) != self.size**2:
            raise InputError(
                f"A {self.size}×{self.size} board has {self.size**2} cells, not {len(position)}."
            )
        if all(self.has_won(position, mark) for mark in MARKS):
            raise InputError("No game reaches this board: both X and O have won on it.")
        return position

    def winners(self, position: str) -> tuple[int, ...]:
        for seat, mark in enumerate(MARKS):
            if self.has_won(position, mark):
                return (seat,)
        return () if EMPTY in position else DRAW

    @abstractmethod
    def has_won(self, position: str, mark: str) -> bool: ...
