"""What a player can force, and the bids that keep it: exact in tic-tac-toe, estimated in Hex."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Final, NamedTuple

from jrg.games.bidding.analysis.codebook import CLOSE, DRAWN, LOST, WON
from solver.bidding import DRAW, Bid, Bidding, Hex, TicTacToe
from solver.bidding.outlook import Outlook, hex_outlook, tic_tac_toe_aims, tic_tac_toe_outlook
from solver.bidding.rules import BiddingState

HEX_SAMPLES: Final = 2**16
_HEX_ERROR: Final = 2 * 0.5 / HEX_SAMPLES**0.5


class Judgement(NamedTuple):
    standing: str
    outlook: Outlook
    safe: tuple[Bid, Bid] | None
    """The least and the greatest bid that are sure to keep a won or drawn standing."""


@dataclass(frozen=True)
class TicTacToeJudge:
    rules: Bidding

    def judge(self, state: BiddingState, seat: int) -> Judgement:
        """Values are those of the player's aim: a win if it can be forced, and else a draw."""
        if self.rules.turns == "random":
            return Judgement("", tic_tac_toe_outlook(state.position, seat), None)
        standing = self._standing(state, seat)
        aim = tic_tac_toe_aims(sum(state.piles), seat)[standing != WON]
        outlook = tic_tac_toe_outlook(state.position, seat, draw=int(standing != WON))
        return Judgement(standing, outlook, aim.bids(state.pile(seat), state.position).span)

    def thrown_away(self, after: BiddingState, seat: int) -> bool:
        return self._standing(after, seat) != WON

    def _standing(self, state: BiddingState, seat: int) -> str:
        board, pile, mover = self.rules.board, state.pile(seat), state.mover
        if state.winners:
            return result_of(state, seat)
        positions = [state.position]
        if mover is not None:
            moves = board.moves(state.position, mover)
            positions = [board.play(state.position, mover, move) for move in moves]
        enough = any if mover == seat else all
        aims = zip((WON, DRAWN), tic_tac_toe_aims(sum(state.piles), seat), strict=True)
        forced = (name for name, aim in aims if enough(aim.can_force(pile, p) for p in positions))
        return next(forced, LOST)


@dataclass(frozen=True)
class HexJudge:
    """Treats chips as divisible, and gives the player the benefit of a margin on every threshold.

    The margin is one chip, for whole chips and the *, and two standard errors of the sample.
    """

    rules: Bidding
    board: Hex

    def judge(self, state: BiddingState, seat: int) -> Judgement:
        outlook = hex_outlook(self.board, state.position, seat, HEX_SAMPLES)
        if self.rules.turns == "random":
            return Judgement("", outlook, None)
        total, chips = sum(state.piles), state.piles[seat]
        margin = 1 + total * _HEX_ERROR
        keep, reach = total * (1 - outlook.if_own_move), total * (1 - outlook.if_rival_moves)
        needed = {None: (keep + reach) / 2, seat: keep, 1 - seat: reach}[state.mover]
        if state.mover == seat and outlook.if_own_move == 1:
            return Judgement(WON, outlook, None)
        if state.mover == 1 - seat and outlook.if_rival_moves == 0:
            return Judgement(LOST, outlook, None)
        if chips <= needed + margin:
            return Judgement(LOST if chips < needed - margin else CLOSE, outlook, None)
        least = Bid(max(0, ceil(reach - margin - chips)))
        most = Bid(min(chips, floor(chips - keep + margin)), True)
        must_win = outlook.if_rival_moves == 0
        return Judgement(WON, outlook, (state.sure_bid(seat) if must_win else least, most))

    def thrown_away(self, after: BiddingState, seat: int) -> bool:
        if after.winners:
            return seat not in after.winners
        return self.judge(after, seat).standing == LOST


def judge_for(rules: Bidding) -> TicTacToeJudge | HexJudge | None:
    """None for chess, which has no benchmark."""
    if isinstance(rules.board, Hex):
        return HexJudge(rules, rules.board)
    return TicTacToeJudge(rules) if isinstance(rules.board, TicTacToe) else None


def result_of(state: BiddingState, seat: int) -> str:
    """Empty while the game goes on."""
    results: dict[tuple[int, ...], str] = {(): "", DRAW: DRAWN, (seat,): WON}
    return results.get(state.winners, LOST)
