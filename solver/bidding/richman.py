"""Richman values: bidding with chips that can be divided without end.

The first seat wins with more than the share R of all chips, and loses with less. R is 0 where it
has won and 1 where it has lost. Elsewhere, with R- the least value that it can move to, and R+ the
greatest that the second seat can move to,

    R = (R+ + R-) / 2,    and the best bid of both is |R+ - R-| / 2 of all chips.

By Richman's theorem, 1 - R is the first seat's chance of winning when a fair coin gives out each
move. Where moving hurts, R- > R+, and these hold for an auction whose winner says who must move.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from solver.bidding.board import DRAW, Board
from solver.bidding.graph import MOST_POSITIONS, Graph, explore


@dataclass(frozen=True, eq=False, repr=False)
class RichmanSolution:
    """Where a position is left out, it is the one that the game was solved from."""

    graph: Graph
    values: list[Fraction]

    def value(self, position: Hashable | None = None) -> Fraction:
        """The share of all chips above which the first seat wins."""
        return self.values[self.graph.number(position)]

    def win_probability(self, position: Hashable | None = None) -> Fraction:
        """The first seat's, with random turns."""
        return 1 - self.value(position)

    def move_values(self, position: Hashable | None = None, seat: int = 0) -> dict[str, Fraction]:
        """The value after each of this seat's moves."""
        return {move: self.values[n] for move, n in self.graph.options(position, seat).items()}

    def best_moves(self, position: Hashable | None = None, seat: int = 0) -> list[str]:
        """The same with bids as with random turns."""
        values = self.move_values(position, seat)
        best = (min, max)[seat](values.values(), default=None)
        return [move for move, value in values.items() if value == best]

    def bid(self, position: Hashable | None = None) -> Fraction:
        """The best bid of either seat, as a share of all chips."""
        value = self.value(position)
        return abs(value - min(self.move_values(position).values(), default=value))


def solve_richman(
    board: Board[Any],
    position: Hashable | None = None,
    *,
    draw: Fraction | int = 0,
    limit: int = MOST_POSITIONS,
) -> RichmanSolution:
    """Solves `board` from `position`, or its start. `draw` is a draw's worth to the first seat.

    A game with more than `limit` positions is refused.
    """
    return richman_values(explore(board, position, limit), draw)


def richman_values(graph: Graph, draw: Fraction | int) -> RichmanSolution:
    ends = {(0,): Fraction(0), (1,): Fraction(1), DRAW: 1 - Fraction(draw)}
    values: list[Fraction] = []
    for winners, (first, second) in graph.nodes:
        if winners:
            values.append(ends[winners])
        else:
            values.append((min(values[n] for n in first) + max(values[n] for n in second)) / 2)
    return RichmanSolution(graph, values)
