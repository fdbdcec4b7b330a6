"""Bidding with whole chips and the * chip: the least pile that forces a win.

A chip more never hurts, so two thresholds describe a position: the chips needed without the * and
with it. Let M be the thresholds after the seat's best move, and O those after the rival's, indexed
by whether the seat then holds the *. A bid b from the pile a must leave enough if it wins, and
bring in enough if the rival's cheapest winning bid beats it:

    the rival holds the *:   a - b >= M[0]    a + b >= max(O[1], O[0] - 1)
    the * is added:          a - b >= M[0]    a + b >= O[1] - 1
    the * is kept back:      a - b >= M[1]    a + b >= O[1]

The last, with b = 0, cannot win, and so is free of its first condition. A threshold of total + 1
stands for "never", and makes the second condition say that the rival cannot afford to win. So the
work does not grow with the number of chips.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from solver.bidding.board import DRAW, SEATS, Board
from solver.bidding.graph import MOST_POSITIONS, Graph, Node, explore
from solver.bidding.rules import Bid
from solver.errors import InputError

Thresholds = tuple[int, int]


class _Condition(NamedTuple):
    keep: int
    reach: int

    @property
    def least_pile(self) -> int:
        return max(self.keep, (self.keep + self.reach + 1) // 2)

    def bids(self, pile: int) -> range:
        return range(max(0, self.reach - pile), pile - self.keep + 1)


@dataclass(frozen=True)
class WinningBids:
    """The numbers of chips to bid without the *, and with it."""

    plain: range
    starred: range

    def __contains__(self, bid: Bid) -> bool:
        return bid.chips in (self.starred if bid.star else self.plain)

    @property
    def span(self) -> tuple[Bid, Bid] | None:
        """The least and the greatest, if there are any."""
        kinds = ((self.plain, False), (self.starred, True))
        ends = [Bid(chips[end], star) for chips, star in kinds if chips for end in (0, -1)]
        return (min(ends), max(ends)) if ends else None


@dataclass(frozen=True, eq=False, repr=False)
class ChipSolution:
    """What one seat can force. A position left out is the one that the game was solved from."""

    graph: Graph
    total: int
    seat: int
    thresholds: list[Thresholds]

    def chips_needed(self, position: Hashable | None = None, *, star: bool) -> int | None:
        """The least pile that is enough, or None where even all the chips are not."""
        needed = self.thresholds[self.graph.number(position)][star]
        return needed if needed <= self.total else None

    def can_force(self, pile: Bid, position: Hashable | None = None) -> bool:
        return pile.chips >= self.thresholds[self.graph.number(position)][pile.star]

    def bids(self, pile: Bid, position: Hashable | None = None) -> WinningBids:
        """The bids that force it, whatever the rival bids."""
        node = self.graph.nodes[self.graph.number(position)]
        if node.winners:
            return WinningBids(range(0), range(0))
        without, added, kept = _conditions(node, self.seat, self.thresholds)
        if not pile.star:
            return WinningBids(without.bids(pile.chips), range(0))
        stand_aside = range(pile.chips >= kept.reach)
        return WinningBids(kept.bids(pile.chips) or stand_aside, added.bids(pile.chips))

    def moves(self, pile: Bid, position: Hashable | None = None) -> list[str]:
        """The moves that force it, with `pile` left after paying for the move."""
        options = self.graph.options(position, self.seat)
        return [move for move, n in options.items() if pile.chips >= self.thresholds[n][pile.star]]


def solve_chips(
    board: Board[Any],
    total: int,
    position: Hashable | None = None,
    *,
    seat: int = 0,
    or_draw: bool = False,
    limit: int = MOST_POSITIONS,
) -> ChipSolution:
    """What `seat` needs, of `total` chips, to force a win or, with `or_draw`, to avoid a loss.

    The game is `board`, from `position` or its start. One with over `limit` positions is refused.
    """
    return chip_thresholds(explore(board, position, limit), total, seat, or_draw)


def chip_thresholds(graph: Graph, total: int, seat: int, or_draw: bool) -> ChipSolution:
    if total < 0:
        raise InputError(f"The total of chips must be 0 or more, not {total}.")
    if seat not in SEATS:
        raise InputError(f"The seat must be 0 or 1, not {seat!r}.")
    never = total + 1
    thresholds: list[Thresholds] = []
    for node in graph.nodes:
        if node.winners:
            enough = or_draw if node.winners == DRAW else seat in node.winners
            thresholds.append((0, 0) if enough else (never, never))
        else:
            without, added, kept = _conditions(node, seat, thresholds)
            with_star = min(added.least_pile, kept.least_pile, kept.reach)
            thresholds.append((without.least_pile, with_star))
    return ChipSolution(graph, total, seat, thresholds)


def _conditions(node: Node, seat: int, thresholds: Sequence[Thresholds]) -> tuple[_Condition, ...]:
    """The three rows of the table above."""
    own = [min(side) for side in zip(*(thresholds[n] for n in node.children[seat]), strict=True)]
    rival = [
        max(side) for side in zip(*(thresholds[n] for n in node.children[1 - seat]), strict=True)
    ]
    return (
        _Condition(own[0], max(rival[1], rival[0] - 1)),
        _Condition(own[0], rival[1] - 1),
        _Condition(own[1], rival[1]),
    )
