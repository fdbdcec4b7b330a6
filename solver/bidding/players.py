"""Computer players: three levels for each board, and one that plays at random.

Every level makes a move that wins at once, and bids what it takes to make one or to stop one, if it
has the chips. Otherwise the lower levels look less far, misjudge their bids, and sometimes move at
random. Thinking is bounded by work, not by time, so the same chance gives the same move anywhere.
"""

from dataclasses import dataclass
from random import Random
from typing import Final, NamedTuple

from solver.bidding.board import SEATS
from solver.bidding.hex import Hex
from solver.bidding.outlook import (
    Outlook,
    chess_outlook,
    hex_outlook,
    tic_tac_toe_aims,
    tic_tac_toe_outlook,
)
from solver.bidding.rules import Bid, Bidding, BiddingState, board_move
from solver.bidding.tic_tac_toe import TicTacToe
from solver.bidding.whole_chips import ChipSolution
from solver.errors import unknown


class Level(NamedTuple):
    bid_error: float
    """The standard deviation of the logarithm of a bid over the one it thinks best."""
    slips: float
    """The chance of a random move, when no move wins or loses at once."""
    hex_cells: int
    """Cells filled at random: the fillings times the board's cells."""
    chess_widths: tuple[int, ...]


LEVELS: Final = {
    "easy": Level(1.1, 0.6, 10**5, ()),
    "medium": Level(0.4, 0.15, 10**6, (4,)),
    "hard": Level(0.0, 0.0, 10**8, (10, 4, 2)),
}
STRATEGIES: Final = ("random", *LEVELS)


def check_strategy(strategy: str) -> None:
    if strategy not in STRATEGIES:
        raise unknown("computer player", strategy, STRATEGIES)


@dataclass(frozen=True)
class Computer:
    """A player of tic-tac-toe, Hex or chess. "random" plays any board."""

    rules: Bidding
    strategy: str

    def __post_init__(self) -> None:
        check_strategy(self.strategy)

    def __call__(self, state: BiddingState, seat: int, chance: Random) -> str:
        if self.strategy == "random":
            return chance.choice(self.rules.legal_moves(state, seat))
        outlook, aim = self._outlook(state, seat, chance), self._aim(state, seat)
        if state.mover is not None:
            return board_move(self._move(state, seat, chance, outlook, aim))
        bid = self._bid(state, seat, chance, outlook)
        if aim and bid not in (safe := aim.bids(state.pile(seat), state.position)) and safe.span:
            least, most = safe.span
            bid = least if bid < least else most
        return bid.move

    @property
    def _level(self) -> Level:
        return LEVELS[self.strategy]

    def _outlook(self, state: BiddingState, seat: int, chance: Random) -> Outlook:
        board = self.rules.board
        if isinstance(board, TicTacToe):
            return tic_tac_toe_outlook(state.position, seat)
        if isinstance(board, Hex):
            samples = self._level.hex_cells // board.size**2
            return hex_outlook(board, state.position, seat, samples, chance.getrandbits(64))
        # Until the auction is over, nobody knows who will have more chips after the move.
        richer = None if state.mover is None else max(SEATS, key=state.pile)
        return chess_outlook(state.position, seat, self._level.chess_widths, richer)

    def _aim(self, state: BiddingState, seat: int) -> ChipSolution | None:
        """The best result that the top level can force in tic-tac-toe, with whole chips."""
        rules = self.rules
        if (self.strategy, rules.board, rules.turns) != ("hard", TicTacToe(), "bidding"):
            return None
        pile = state.pile(seat)
        for aim in tic_tac_toe_aims(sum(state.piles), seat):
            if (aim.can_force if state.mover is None else aim.moves)(pile, state.position):
                return aim
        return None

    def _bid(self, state: BiddingState, seat: int, chance: Random, outlook: Outlook) -> Bid:
        most = min(state.pile(seat), state.sure_bid(seat))
        if outlook.decisive:
            return most
        error = chance.lognormvariate(0, self._level.bid_error)
        halves = round(2 * outlook.bid * sum(state.piles) * error)
        # The * is worth about half a chip.
        return min(most, Bid(halves // 2, most.star and halves % 2 == 1))

    def _move(
        self,
        state: BiddingState,
        seat: int,
        chance: Random,
        outlook: Outlook,
        aim: ChipSolution | None,
    ) -> str:
        if not outlook.decisive and chance.random() < self._level.slips:
            return chance.choice(self.rules.board.moves(state.position, seat))
        moves = aim.moves(state.pile(seat), state.position) if aim else list(outlook.moves)
        best = max(outlook.moves[move] for move in moves)
        return chance.choice([move for move in moves if outlook.moves[move] == best])
