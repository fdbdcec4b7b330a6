"""Each bid and move of a log, against the benchmark. The codebook's SCORES are the columns."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from design.codebook import PEOPLE
from jrg.games.bidding.analysis.benchmark import Judgement, judge_for, result_of
from jrg.games.bidding.analysis.codebook import OVER, SAFE, SCORES, UNDER, WON
from jrg.games.bidding.analysis.log import exclusions
from jrg.games.bidding.analysis.replay import Decision, replay
from solver.bidding import Bid

_TYPES = {"number": "float64", "whole": "Int64", "flag": "Int64"}


def score(log: pd.DataFrame) -> pd.DataFrame:
    """A prepared log with its scores. Only people's own choices outside practice are judged."""
    judged = iter(log["actor"].isin(PEOPLE) & (log["practice"] == 0))
    rows = [row for game in replay(log) for row in _score_game(game, judged)]
    scores = pd.DataFrame(rows, index=log.index, columns=["position", *(c.name for c in SCORES)])
    for column in SCORES:
        cells, kind = scores[column.name], _TYPES.get(column.kind)
        scores[column.name] = cells.astype(kind) if kind else cells.astype("str").fillna("")
    return log.assign(**scores.assign(excluded=exclusions(log)))


def _score_game(game: list[Decision], judged: Iterator[bool]) -> Iterator[dict[str, Any]]:
    judge = judge_for(game[0].rules)
    for decision in game:
        _, seat, bid, before, after = decision
        row = {"position": before.position, "result": result_of(game[-1].after, seat)}
        row |= _describe_bid(decision, bid) if bid else {}
        if next(judged) and judge:
            judgement = judge.judge(before, seat)
            row |= _judge_bid(decision, bid, judgement) if bid else _judge_move(decision, judgement)
            row["standing"] = judgement.standing
            if judgement.standing == WON and not any(after.bids):
                row["thrown_away"] = int(judge.thrown_away(after, seat))
        yield row


def _describe_bid(decision: Decision, bid: Bid) -> dict[str, Any]:
    after, total = decision.after, sum(decision.before.piles)
    row = {"bid_share": bid.chips / total if total else None}
    if after.mover is None:
        return row
    rival_bid = after.history[-1].bids[1 - decision.seat].chips
    return row | {"won_auction": int(after.mover == decision.seat), "rival_bid": rival_bid}


def _judge_bid(decision: Decision, bid: Bid, judgement: Judgement) -> dict[str, Any]:
    piles, outlook = decision.before.piles, judgement.outlook
    row: dict[str, Any] = {"benchmark_share": outlook.bid}
    # A bid to win or save the game may rightly be far above the Richman bid, and one that a short
    # pile makes or meets far below it. Both would bias the gap.
    if not outlook.decisive and 0 < outlook.bid * sum(piles) <= min(piles):
        row["bid_gap"] = bid.chips / sum(piles) - outlook.bid
    if judgement.safe:
        least, most = judgement.safe
        row |= {"least_safe": least.chips, "most_safe": most.chips}
        row["verdict"] = OVER if bid > most else UNDER if bid < least else SAFE
    return row


def _judge_move(decision: Decision, judgement: Judgement) -> dict[str, Any]:
    outlook = judgement.outlook
    chance = outlook.moves.get(str(decision.after.history[-1].move))
    return {} if chance is None else {"move_cost": outlook.if_own_move - chance}
