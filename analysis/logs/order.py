"""Puts any game's log in order of play, and checks that the rows of a game belong together."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs.moves import codes, first_of, natural_ranks
from analysis.logs.rows import RowError, place, refuse
from solver.errors import InputError


def in_order(log: pd.DataFrame, within: Sequence[str]) -> pd.DataFrame:
    """Games go by label, with 2 before 10, so that the rows' own order never matters."""
    order = np.lexsort(
        (np.arange(len(log)), *(log[name] for name in reversed(within)), natural_ranks(log["game"]))
    )
    return log.iloc[order].reset_index(drop=True)


def game_numbers(log: pd.DataFrame) -> pd.Series:
    """Those given, or else each person's games counted in order, each part and practice apart."""
    new = ~log.duplicated(["participant", "game"])
    counted = new.groupby(codes(log["participant"], log["practice"], log["part"])).cumsum()
    return log["game_number"].fillna(counted).astype("int64")


def treatments(log: pd.DataFrame, describe: Callable[[dict[str, Any]], str]) -> pd.Series:
    """An empty cell takes the label of its game, or else what `describe` makes of its first row."""
    labels = log["treatment"].where(log["treatment"] != "")
    if not labels.hasnans:
        return labels
    labels = labels.fillna(labels.groupby(log["game"]).transform("first"))
    firsts = log[labels.isna()].drop_duplicates("game").to_dict("records")
    return labels.fillna(log["game"].map({row["game"]: describe(row) for row in firsts}))


def check_constant(log: pd.DataFrame, name: str, within: str) -> None:
    """Refuses a column that changes within a game, a treatment or the like."""
    log = log.reset_index(drop=True)
    first, values = first_of(codes(log[within])), codes(log[name])
    refuse(
        log,
        values != values[first],
        lambda row: (
            f"{name} is {row[name]}, but in the same {within} it is "
            f"{log[name].iloc[first[row.name]]} at {place(log.iloc[first[row.name]])}."
        ),
        RowError if within == "game" else InputError,
    )
