"""Simulated subjects for the bidding games, with a bias planted in their bids."""

from dataclasses import dataclass
from random import Random

from analysis.bidding.benchmark import judge_for
from solver.bidding import Bid, Bidding
from solver.bidding.players import Computer
from solver.bidding.rules import BiddingState


@dataclass(frozen=True)
class SimulatedBidder:
    """Bids the Richman bid plus `overbid`, give or take `noise`, both as shares of all chips.

    It plays as the medium computer when it moves, when one move can win, and throughout chess.
    """

    rules: Bidding
    overbid: float = 0.0
    noise: float = 0.02

    def __call__(self, state: BiddingState, seat: int, chance: Random) -> str:
        judge = judge_for(self.rules) if state.mover is None else None
        outlook = judge.judge(state, seat).outlook if judge else None
        if outlook is None or outlook.decisive:
            return Computer(self.rules, "medium")(state, seat, chance)
        chips = round(sum(state.piles) * chance.gauss(outlook.bid + self.overbid, self.noise))
        return min(state.pile(seat), Bid(max(0, chips))).move
