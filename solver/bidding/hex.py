"""Hex: X joins the top row to the bottom one, and O the left column to the right one.

Each row lies half a cell to the right of the one above, so a1 is an acute corner. A full board
always has exactly one winner.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from solver.bidding.grid import MARKS, Grid
from solver.errors import InputError

LARGEST: Final = 26
"""Columns are named by single letters."""
STEPS: Final = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


@dataclass(frozen=True)
class Hex(Grid):
    size: int = 11

    def __post_init__(self) -> None:
        if self.size not in range(1, LARGEST + 1):
            raise InputError(f"The size of a Hex board is 1 to {LARGEST}, not {self.size!r}.")

    def has_won(self, position: str, mark: str) -> bool:
        return bool(self.winning_cells(position, mark))

    def winning_cells(self, position: str, mark: str) -> set[int]:
        """A shortest chain that joins this mark's sides, if there is one."""
        axis = MARKS.index(mark)
        own = {divmod(place, self.size) for place, cell in enumerate(position) if cell == mark}
        chains = [[cell] for cell in sorted(own) if cell[axis] == 0]
        own -= {chain[0] for chain in chains}
        for chain in chains:
            if chain[-1][axis] == self.size - 1:
                return {row * self.size + column for row, column in chain}
            for cell in own.intersection(_around(*chain[-1])):
                own.remove(cell)
                chains.append([*chain, cell])
        return set()


def _around(row: int, column: int) -> Iterator[tuple[int, int]]:
    return ((row + down, column + right) for down, right in STEPS)
