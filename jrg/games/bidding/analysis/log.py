"""The bidding log in the one form that the rest of the analysis takes, checked row by row."""

from typing import Any

import pandas as pd

from analysis.logs import moves as logs
from analysis.logs import order
from analysis.logs.rows import place, refuse
from analysis.logs.typed import typed
from jrg.games.bidding.analysis.codebook import BID, DECISIONS
from jrg.games.bidding.analysis.replay import replay, settings_of
from solver.errors import InputError

_IN_GAME = ["turn", "action", "seat"]


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows in order of play, or InputError naming the file and line of an impossible one."""
    if frame.empty:
        raise InputError("The log has no bids or moves.")
    log = order.in_order(logs.identify(typed(frame, DECISIONS)), _IN_GAME)
    _check_cells(log)
    _check_games(log)
    logs.refuse_repeats(log, ["board", "turn", "seat", "bid", "move"])
    log["treatment"] = order.treatments(log, lambda row: settings_of(row).label)
    logs.check_treatments(log)
    for name in ("board", "turns"):
        order.check_constant(log, name, "treatment")
    log["game_number"] = order.game_numbers(log)
    for _ in replay(log):
        pass
    return log


def exclusions(log: pd.DataFrame) -> pd.Series:
    return logs.exclusions(log, clock=log["move"].str.lower() == "forfeit")


def _check_cells(log: pd.DataFrame) -> None:
    def needs(name: str, where: Any, what: str) -> None:
        empty = log[name] == "" if name == "move" else log[name].isna()
        refuse(log, where & empty, lambda _: f"{name} is empty, but {what} needs it.")

    bids, bidding = log["action"] == BID, log["turns"] == "bidding"
    refuse(log, bids & ~bidding, lambda _: "there are no bids where turns are random.")
    needs("size", log["board"] == "hex", "Hex")
    needs("bid", bids, "a bid")
    needs("move", ~bids, "a move")
    for name in ("chips", "rival_chips", "star"):
        needs(name, bidding, "a game with bids")


def _check_games(log: pd.DataFrame) -> None:
    first = logs.first_of(logs.codes(*(log[name] for name in ("game", *_IN_GAME))))
    refuse(
        log,
        first != log.index,
        lambda row: (
            f"this {row['action']} is given twice, here and at {place(log.iloc[first[row.name]])}."
        ),
    )
    for name in ("board", "size", "turns", "practice"):
        order.check_constant(log, name, "game")
