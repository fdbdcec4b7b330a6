"""What a position holds for one seat, in chances of winning with random turns, on each board.

A draw counts as half a win unless stated. By Richman's theorem, one less a chance is the share of
all chips that the seat needs. The kernels are imported on first use, so that designs load quickly.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import product
from typing import Final, NamedTuple

from solver.bidding.board import SEATS
from solver.bidding.graph import Graph, explore
from solver.bidding.hex import Hex
from solver.bidding.richman import RichmanSolution, richman_values
from solver.bidding.tic_tac_toe import TicTacToe
from solver.bidding.whole_chips import ChipSolution, chip_thresholds

_NEARLY: Final = 1e-9


class Outlook(NamedTuple):
    moves: dict[str, float]
    """The seat's chance after each of its moves. Only a certain win is 1."""
    if_rival_moves: float
    """Its chance after the rival's best move. Only a certain loss is 0."""

    @property
    def best_move(self) -> str:
        return max(self.moves, key=self.moves.__getitem__)

    @property
    def if_own_move(self) -> float:
        return self.moves[self.best_move]

    @property
    def chance(self) -> float:
        return (self.if_own_move + self.if_rival_moves) / 2

    @property
    def decisive(self) -> bool:
        """Whether either side's next move can win."""
        return self.if_own_move == 1 or self.if_rival_moves == 0

    @property
    def bid(self) -> float:
        """The Richman bid, as a share of all chips."""
        return max(0.0, self.if_own_move - self.if_rival_moves) / 2


def tic_tac_toe_outlook(position: str, seat: int, draw: float = 0.5) -> Outlook:
    """Exact. `draw` is a draw's worth to this seat."""
    solution = _tic_tac_toe_values(Fraction(1 - draw if seat else draw))
    chances = [
        {move: float(1 - value) for move, value in solution.move_values(position, mover).items()}
        for mover in SEATS
    ]
    return _for_seat(seat, chances)


def hex_outlook(board: Hex, position: str, seat: int, samples: int, seed: int = 0) -> Outlook:
    """Estimated from `samples` fillings, or exact where there are no more than that."""
    return _for_seat(seat, _hex_chances(board, position, samples, seed))


def chess_outlook(
    position: str, seat: int, widths: Sequence[int], richer: int | None = None
) -> Outlook:
    """A heuristic, which rates only the most promising moves. See `rate_moves`."""
    from solver.bidding.chess_search import rate_moves

    return _for_seat(seat, [rate_moves(position, mover, widths, richer) for mover in SEATS])


@lru_cache(maxsize=64)
def tic_tac_toe_aims(total: int, seat: int) -> tuple[ChipSolution, ChipSolution]:
    """What the seat needs to force a win, and to force at least a draw."""
    graph = _tic_tac_toe_graph()
    return chip_thresholds(graph, total, seat, False), chip_thresholds(graph, total, seat, True)


@cache
def _tic_tac_toe_graph() -> Graph:
    return explore(TicTacToe())


@cache
def _tic_tac_toe_values(draw: Fraction) -> RichmanSolution:
    return richman_values(_tic_tac_toe_graph(), draw)


@lru_cache(maxsize=64)
def _hex_chances(board: Hex, position: str, samples: int, seed: int) -> list[dict[str, float]]:
    from solver.bidding.pivotal import rate_cells

    ratings = rate_cells(board, position, samples=samples, seed=seed)
    chances: list[dict[str, float]] = [{}, {}]
    for mover, move in product(SEATS, board.moves(position, 0)):
        gain = float(ratings.pivotal.flat[board.cells[move]]) / 2
        chance = ratings.win_probability + (-gain if mover else gain)
        # A sample cannot tell a won game from a nearly won one, so the rules say which it is.
        won = 1.0 - mover
        if abs(chance - won) < 0.25 and board.winners(board.play(position, mover, move)):
            chances[mover][move] = won
        else:
            chances[mover][move] = min(max(chance, _NEARLY), 1 - _NEARLY)
    return chances


def _for_seat(seat: int, chances: Sequence[Mapping[str, float]]) -> Outlook:
    """From the first seat's chance after each move, by mover."""
    if seat == 1:
        chances = [{move: 1 - chance for move, chance in side.items()} for side in chances]
    return Outlook(dict(chances[seat]), min(chances[1 - seat].values()))
