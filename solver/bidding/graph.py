"""Every position of a finite, loop-free game, in an order fit for backward induction."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from solver.bidding.board import DRAW, SEATS, Board
from solver.errors import InputError, TooLargeError

MOST_POSITIONS: Final = 250_000


class LoopError(InputError):
    """A game in which a position can come back."""


class Node(NamedTuple):
    winners: tuple[int, ...]
    children: tuple[list[int], ...]
    """By seat, the numbers of the positions that its moves reach."""


@dataclass(frozen=True, eq=False)
class Graph:
    board: Board[Any]
    numbers: dict[Hashable, int]
    nodes: list[Node]
    """Each comes after all that it can reach, so the root is the last."""

    def number(self, position: Hashable | None) -> int:
        """None stands for the position that the game was explored from."""
        if position is None:
            return len(self.nodes) - 1
        if position not in self.numbers:
            raise InputError(f"The solved game never reaches the position {position!r}.")
        return self.numbers[position]

    def options(self, position: Hashable | None, seat: int) -> dict[str, int]:
        """The seat's moves, each with the number of the position that it reaches."""
        children = self.nodes[self.number(position)].children[seat]
        if not children:
            return {}
        position = next(reversed(self.numbers)) if position is None else position
        return dict(zip(self.board.moves(position, seat), children, strict=True))


class _Visit(NamedTuple):
    after: tuple[list[Hashable], ...]
    unexplored: Iterator[Hashable]
    winners: tuple[int, ...]


def explore(board: Board[Any], root: Hashable | None = None, limit: int = MOST_POSITIONS) -> Graph:
    """Depth first and without recursion, since a game may be thousands of moves long."""
    numbers: dict[Hashable, int] = {}
    nodes: list[Node] = []
    root = board.start() if root is None else root
    path = {root: _visit(board, root)}
    while path:
        position, visit = next(reversed(path.items()))
        for child in visit.unexplored:
            if child in path:
                raise LoopError(
                    f"The game has a loop: a move from {position!r} leads back to {child!r}. "
                    "Only a game whose positions never repeat can be solved."
                )
            if child not in numbers:
                path[child] = _visit(board, child)
                break
        else:
            path.popitem()
            numbers[position] = len(nodes)
            children = tuple([numbers[child] for child in side] for side in visit.after)
            nodes.append(Node(visit.winners, children))
        if len(nodes) + len(path) > limit:
            raise TooLargeError(f"The game has more than the limit of {limit:,} positions.")
    return Graph(board, numbers, nodes)


def _visit(board: Board[Any], position: Hashable) -> _Visit:
    winners = board.winners(position)
    if winners not in ((), (0,), (1,), DRAW):
        raise InputError(f"winners({position!r}) must be (), (0,), (1,) or DRAW, not {winners!r}.")
    if winners:
        return _Visit(([], []), iter(()), winners)
    after = tuple(
        [board.play(position, seat, move) for move in board.moves(position, seat)] for seat in SEATS
    )
    if not all(after):
        raise InputError(
            f"Seat {after.index([])} has no move in {position!r}, yet the game goes on. "
            "Make that position an end, or give the seat a move to one."
        )
    return _Visit(after, iter(after[0] + after[1]), winners)
