"""Tic-tac-toe: three in a line win, and a full board without them is a draw."""

from dataclasses import dataclass
from typing import Final

from solver.bidding.grid import Grid

LINES: Final = (
    *(slice(row, row + 3) for row in (0, 3, 6)),
    *(slice(column, 9, 3) for column in (0, 1, 2)),
    slice(0, 9, 4),
    slice(2, 7, 2),
)


@dataclass(frozen=True)
class TicTacToe(Grid):
    size = 3

    def has_won(self, position: str, mark: str) -> bool:
        return mark * 3 in map(position.__getitem__, LINES)

    def winning_cells(self, position: str, mark: str) -> set[int]:
        lines = (line for line in LINES if position[line] == mark * 3)
        return {place for line in lines for place in range(9)[line]}
