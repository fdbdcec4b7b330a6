"""Logs of bidding games, played through the rules."""

from dataclasses import dataclass
from random import Random

import pandas as pd

from jrg.games.bidding.analysis.benchmark import judge_for
from jrg.games.bidding.analysis.codebook import describe
from jrg.games.bidding.settings import BiddingSettings
from solver.bidding import Bid, Bidding
from solver.bidding.players import Computer
from solver.rules import CHANCE
from tests.solver.playthrough import play


def row(settings, state, seat, move, game="g", group="a", **more):
    labels = {"participant": f"{group}{seat}", "game": game, "seat": seat + 1}
    return {**labels, **describe(settings, state, seat, move), **more}


def scripted(script, **settings):
    """One game. The script has, for each turn, both bids and the move: "3 2* b2, 0 1 a1"."""
    game = BiddingSettings(**settings)
    state, rows = game.rules.start(), []
    for turn in script.split(","):
        for place, text in enumerate(turn.split()):
            seat = place if place < 2 else state.mover
            move = f"{'bid' if place < 2 else 'move'} {text}"
            rows.append(row(game, state, seat, move))
            state = game.rules.apply(state, seat, move)
    return pd.DataFrame(rows)


def simulated(player, groups, games=1, treatment="", **settings):
    """`player` makes a player from the rules."""
    game = BiddingSettings(**settings)
    more = {"treatment": treatment, "actor": "simulated"}
    return pd.DataFrame(
        row(game, state, seat, move, f"{group}-{number}", group, **more)
        for group in (f"{treatment}{game.board}{game.turns}{n}-" for n in range(groups))
        for number in range(games)
        for state, seat, move, _ in play(game.rules, Random(f"{group}{number}"), player(game.rules))
        if seat != CHANCE
    )


@dataclass(frozen=True)
class SimulatedBidder:
    """Bids the Richman bid plus `overbid`, give or take `noise`, both as shares of all chips.

    It plays as the medium computer when it moves, when one move can win, and throughout chess.
    """

    rules: Bidding
    overbid: float = 0.0
    noise: float = 0.02

    def __call__(self, state, seat, chance):
        judge = judge_for(self.rules) if state.mover is None else None
        outlook = judge.judge(state, seat).outlook if judge else None
        if outlook is None or outlook.decisive:
            return Computer(self.rules, "medium")(state, seat, chance)
        chips = round(sum(state.piles) * chance.gauss(outlook.bid + self.overbid, self.noise))
        return min(state.pile(seat), Bid(max(0, chips))).move
