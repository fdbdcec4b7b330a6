"""Holds each placement against the benchmark that its game's pay rule sets."""

from typing import Any

import pandas as pd

from jrg.games.coins.analysis.codebook import SCORES
from jrg.games.coins.analysis.log import SETTINGS, game_of
from solver.coins.benchmark import Advice, benchmark
from solver.coins.rules import Position, parse_coins

_FLAGS = [column.name for column in SCORES if column.kind == "flag"]


def score_choices(log: pd.DataFrame, counted: pd.Series) -> pd.DataFrame:
    """The counted placements among coins of different values, with the columns of SCORES."""
    last_turn = log.groupby("game")["turn"].transform("max")
    turns = log["players"] * log["rows"] * (log["coins"].str.count(r"\+") + 1)
    log = log.assign(lead=log["score"] - log["rival_score"], finished=last_turn == turns)
    is_choice = {free: len(set(parse_coins(free))) > 1 for free in log["free"].unique()}
    choices = log[counted & log["free"].map(is_choice)]
    scores: dict[Any, dict[str, Any]] = {}
    for _, rows in choices.groupby(SETTINGS):
        scores |= _scores(rows)
    names = [column.name for column in SCORES if column.name not in ("lead", "finished")]
    scored = pd.DataFrame.from_dict(scores, orient="index", columns=names)
    whole = dict.fromkeys([*_FLAGS, "coins_free", "best_coin", "card_coin"], "Int64")
    return choices.assign(**scored.astype(float)).astype(whole).reset_index(drop=True)


def _scores(rows: pd.DataFrame) -> dict[Any, dict[str, Any]]:
    """For rows of the same settings, by their index."""
    game, pay = game_of(rows.iloc[0]), rows["pay"].iloc[0]
    by_pay, by_score = benchmark(game, pay), benchmark(game, "score")
    scores = {}
    for row in rows[["roll", "free", "rival_free", "row", "lead", "coin"]].fillna(0).itertuples():
        position = Position(
            row.roll, parse_coins(row.free), parse_coins(row.rival_free), row.row, row.lead
        )
        advice = by_pay(position)
        scores[row.Index] = _score(position, row.coin, advice, by_score(position))
        if pay == "win":
            scores[row.Index]["win_probability_lost"] = advice.loss(row.coin)
    return scores


def _score(position: Position, coin: int, advice: Advice, card: Advice) -> dict[str, Any]:
    score = {
        "coins_free": len(position.free),
        "best_coin": advice.best,
        "card_coin": card.best,
        "cents_lost": card.loss(coin),
        "parted": advice.loss(card.best) > 0,
    }
    equally_good = [not advice.loss(free) for free in position.free]
    if all(equally_good):
        # The game is decided. Counting these as right would flatter the last row.
        return score
    wrong = advice.loss(coin) > 0
    return score | {
        "best": not wrong,
        "too_high": wrong and coin > advice.best,
        "too_low": wrong and coin < advice.best,
        "best_at_random": sum(equally_good) / len(equally_good),
    }
