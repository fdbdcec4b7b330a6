"""The bidding log in the one form that the rest of the analysis takes, checked row by row."""

from typing import Any

import pandas as pd

from analysis import logs
from analysis.bidding.codebook import BID, DECISIONS
from analysis.bidding.replay import replay, settings_of
from analysis.rows import place, refuse
from analysis.typed import typed
from solver.errors import InputError

_ORDER = ["game", "turn", "action", "seat"]


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows in order of play, or InputError naming the file and line of an impossible one."""
    if frame.empty:
        raise InputError("The log has no bids or moves.")
    log = logs.identify(typed(frame, DECISIONS))
    log = log.sort_values(_ORDER, kind="stable").reset_index(drop=True)
    _check_cells(log)
    _check_games(log)
    logs.refuse_repeats(log, ["board", "turn", "seat", "bid", "move"])
    log["treatment"] = _treatments(log)
    logs.check_treatments(log)
    for name in ("board", "turns"):
        _check_constant(log, name, "treatment")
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
    first = logs.first_of(logs.codes(*(log[name] for name in _ORDER)))
    refuse(
        log,
        first != log.index,
        lambda row: (
            f"this {row['action']} is given twice, here and at {place(log.iloc[first[row.name]])}."
        ),
    )
    for name in ("board", "size", "turns", "practice"):
        _check_constant(log, name, "game")


def _check_constant(log: pd.DataFrame, name: str, within: str) -> None:
    first, values = logs.first_of(logs.codes(log[within])), logs.codes(log[name])
    refuse(
        log,
        values != values[first],
        lambda row: (
            f"{name} is {row[name]}, but in the same {within} it is "
            f"{log[name].iloc[first[row.name]]} at {place(log.iloc[first[row.name]])}."
        ),
    )


def _treatments(log: pd.DataFrame) -> pd.Series:
    """An empty cell takes the label of its game, or else one that describes the game."""
    labels = log["treatment"].where(log["treatment"] != "")
    firsts = log.drop_duplicates("game").to_dict("records")
    described = log["game"].map({row["game"]: settings_of(row).label for row in firsts})
    return labels.fillna(labels.groupby(log["game"]).transform("first")).fillna(described)
