"""How well people place their rolls. Intervals are 95%, from the cluster jackknife."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import mean, means_by
from analysis.statistics.regression import regress

LOSSES: Final = ("cents_lost", "win_probability_lost")


def treatments(choices: pd.DataFrame) -> list[dict[str, Any]]:
    return [{"treatment": label, **_summary(rows)} for label, rows in choices.groupby("treatment")]


def breakdown(choices: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """By treatment and `by`: the share of best placements and the mean losses, with intervals."""
    keys = ["treatment", *by]
    table = choices.groupby(keys).size().rename("choices").reset_index()
    for value in ("best", *LOSSES):
        means = means_by(choices, value, keys)
        ends = [f"{value}_low", f"{value}_high"]
        means[ends] = means[ends].clip(*_possible(value))
        table = table.merge(means[[*keys, value, *ends]], "left", keys)
    errors = choices.groupby(keys)[["too_high", "too_low"]].mean().astype(float)
    return table.join(errors, keys)


def practice_unit(rows: pd.DataFrame) -> str:
    """The column that measures experience. Rows serve only where there is a single game, since
    choices grow harder toward a game's end."""
    return "game_number" if rows["game_number"].nunique() > 1 else "row"


def _summary(rows: pd.DataFrame) -> dict[str, Any]:
    sheets = rows[rows["finished"] == 1].groupby(["cluster", "participant", "game"])
    per_game = sheets[list(LOSSES)].sum(min_count=1).reset_index()
    parted = rows[rows["parted"] == 1]
    parted = parted.assign(card=parted["coin"] == parted["card_coin"])
    return {
        "pay": rows["pay"].iloc[0],
        "subjects": rows["participant"].nunique(),
        "clusters": rows["cluster"].nunique(),
        "choices": len(rows),
        "decided": int(rows["best"].isna().sum()),
        "too_high": int(rows["too_high"].sum()),
        "too_low": int(rows["too_low"].sum()),
        "best": _mean(rows, "best"),
        "best_at_random": rows["best_at_random"].mean(),
        **{name: rows[name].sum(min_count=1) for name in LOSSES},
        **{f"{name}_per_game": _mean(per_game, name) for name in LOSSES},
        "parted": len(parted),
        "parted_best": _mean(parted, "best"),
        "parted_card": _mean(parted, "card"),
        "learning": _learning(rows),
        "learning_per": practice_unit(rows).removesuffix("_number"),
    }


def _learning(rows: pd.DataFrame) -> Estimate:
    """The change in the share of best placements from one game, or row, to the next."""
    unit = practice_unit(rows)
    rows = rows.dropna(subset="best")
    if rows[unit].nunique() < 2:
        return Estimate()
    slope = regress(rows, f"best ~ {unit}").iloc[1]
    return Estimate(*slope[["estimate", "estimate_low", "estimate_high", "p_value", "std_error"]])


def _mean(rows: pd.DataFrame, value: str) -> Estimate:
    return mean(rows[value].astype(float), rows["cluster"]).estimate().clipped(*_possible(value))


def _possible(value: str) -> tuple[float, float]:
    """Cutting an interval to the range of a loss or a share leaves its coverage as it is."""
    return 0, np.inf if value in LOSSES else 1
