"""What assignment lets a study say: the aim at each start, and what commitment is worth."""

from contextlib import suppress
from typing import Final

import numpy as np
import pandas as pd

from analysis.race.log import is_assigned_turn
from analysis.statistics.contrasts import Entry
from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import mean
from analysis.statistics.regression import regress
from solver.errors import InputError

MOST_POSITIONS: Final = 60
"""The commonest starts of a treatment are shown."""
_FEWEST_TURNS: Final = 4
_POSITION: Final = ["score", "rival"]
_COLUMNS: Final = ["treatment", *_POSITION, "turns", "benchmark", "aim", "aim_low", "aim_high"]


def positions(turns: pd.DataFrame) -> pd.DataFrame:
    """For each treatment and start: the benchmark, and the mean aim by interval regression."""
    tables = []
    for label, own in turns[is_assigned_turn(turns)].groupby("treatment"):
        own = own.assign(start=own.groupby(_POSITION).ngroup())
        table = (
            own.groupby([*_POSITION, "start"], as_index=False)
            .agg(
                turns=("turn", "size"),
                benchmark=("benchmark", "mean"),
                above=("aim_low", "count"),
                below=("aim_high", "count"),
            )
            .nlargest(MOST_POSITIONS, "turns")
            .set_index("start")
            .sort_index()
        )
        # A mean needs someone who rolled on, and someone who stopped.
        known = table.query("turns >= @_FEWEST_TURNS and above > 0 and below > 0").index
        with suppress(InputError):
            fit = regress(own[own["start"].isin(known)], "interval: aim ~ 0 + C(start)")
            table = table.join(
                fit.set_axis(known).rename(columns=lambda name: name.replace("estimate", "aim"))
            )
        tables.append(table.assign(treatment=label).reindex(columns=_COLUMNS))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)


def effect_of_being_behind(turns: pd.DataFrame) -> Entry | None:
    """Points of aim for each 10 that the rival is further ahead, at the same score of one's own.

    The starts were assigned, so this is causal. The equilibrium's own response stands beside it.
    """
    own = turns[is_assigned_turn(turns)].assign(behind=lambda own: -own["lead"] / 10)
    if own["behind"].nunique() < 2:
        return None
    # `behind` comes last, so it is the term omitted where the starts cannot tell it from `score`.
    with suppress(InputError, KeyError):
        aim, best = (
            regress(own, f"{outcome} ~ score + behind").set_index("term").loc["behind"]
            for outcome in ("interval: aim", "benchmark")
        )
        found = Estimate(
            *aim[["estimate", "estimate_low", "estimate_high", "p_value", "std_error"]]
        )
        return {"observed": found, "equilibrium": best["estimate"]}
    return None


def willingness(price_lists: pd.DataFrame, choices: pd.DataFrame) -> pd.DataFrame:
    """For each person: what they would pay for the second part on offer, and what it is worth.

    They would pay the price at which they switch, taken midway between two rows, or else the end
    of the list. Its worth is the stakes times the chance of winning that it saves them in a game,
    going by what their own choices lost in the two parts before.
    """
    played = choices.groupby(["participant", "treatment"])
    loss = played["loss"].sum() / played["game"].nunique()
    clusters = choices.groupby("participant")["cluster"].first()
    rows = []
    for person, own in price_lists.sort_values("price").groupby("participant"):
        first, second, stakes = own[["first", "second", "stakes"]].iloc[0]
        takes, prices = (own["chosen"] == second).to_numpy(), own["price"].to_numpy()
        saved = loss.get((person, first), np.nan) - loss.get((person, second), np.nan)
        if person in clusters:
            rows.append(
                {
                    "participant": person,
                    "cluster": clusters[person],
                    "first": first,
                    "second": second,
                    "would_pay": np.r_[prices[0], prices, prices[-1]][takes.sum() :][:2].mean(),
                    "worth": stakes * saved,
                    "consistent": int(takes[: takes.sum()].all()),
                    "at_an_end": int(takes.sum() in (0, len(takes))),
                }
            )
    return pd.DataFrame(rows)


def demand(people: pd.DataFrame) -> list[Entry]:
    """For each pair on offer, the means of `willingness`, and how pay goes with worth."""
    entries = []
    for (first, second), own in people.dropna().groupby(["first", "second"]) if len(people) else ():
        own = own.assign(difference=own["would_pay"] - own["worth"])
        means = {
            n: mean(own[n], own["cluster"]).estimate() for n in ("would_pay", "worth", "difference")
        }
        fit = regress(own, "would_pay ~ worth").set_index("term").reindex(["worth"]).iloc[0]
        slope = Estimate(
            *fit[["estimate", "estimate_low", "estimate_high", "p_value", "std_error"]]
        )
        shares = own[["consistent", "at_an_end"]].mean().to_dict()
        entries.append(
            {
                "first": first,
                "second": second,
                "people": len(own),
                **means,
                "slope": slope,
                **shares,
            }
        )
    return entries
