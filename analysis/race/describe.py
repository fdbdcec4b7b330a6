"""The tables behind the report's figures of single choices. They take scored moves."""

from typing import Final

import numpy as np
import pandas as pd

from analysis.logs.moves import codes
from analysis.race.expected import holds_and_rolls
from analysis.race.log import by_race
from analysis.race.scoring import TOLERANCE, batches, options_taken
from analysis.statistics.jackknife import means_by
from solver import Race, solve
from solver.race.die import die_text
from solver.race.rules import HOLD, ROLL

FARTHEST: Final = 20
"""Distances from the threshold are shown this far."""
SITUATIONS: Final = ("behind", "level", "ahead", "after a bust", "after scoring")
LEVEL: Final = 10
"""Scores closer than this are level."""
_ERRORS = ("too_cautious", "too_bold")


def with_fitted(choices: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Adds the model's chance of each error, as too_cautious_fitted and too_bold_fitted.

    A turn errs in a direction once, so the choices after its first such error add nothing. The
    few choices that the model leaves out stand for themselves.
    """
    turn = codes(choices["game"], choices["turn"])
    is_fitted = choices["treatment"].isin(choices.loc[predicted.index, "treatment"].unique())
    fitted = {}
    for error in _ERRORS:
        made = choices[error].astype(float)
        chances = predicted[error].astype(float).reindex(choices.index).fillna(made)
        is_first = made.groupby(turn).cumsum() == made
        fitted[f"{error}_fitted"] = (chances * is_first).where(is_fitted)
    return choices.assign(**fitted)


def errors(choices: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The share of turns that err in each direction, with intervals, and the fitted share.

    `choices` come from `with_fitted`. Free roll has many easy choices in each turn, so rates per
    choice would not compare across methods.
    """
    fitted = [f"{error}_fitted" for error in _ERRORS]
    own = choices.groupby(codes(choices["game"], choices["turn"]))
    turns = own[[*by, "cluster"]].first().join(own[list(_ERRORS)].any())
    turns = turns.join(own[fitted].sum(min_count=1))
    tables = [_shares(turns, error, by).set_index([*by, "n"]) for error in _ERRORS]
    table = pd.concat(tables, axis=1).reset_index().rename(columns={"n": "turns"})
    return table.join(turns.groupby(by)[fitted].mean(), on=by)


def losses(choices: pd.DataFrame) -> pd.DataFrame:
    """The win probability that one subject gives up in one game, and to which kind of error."""
    parts = choices.assign(
        by_caution=choices["loss"] * choices["too_cautious"],
        by_boldness=choices["loss"] * choices["too_bold"],
    )
    games = parts.groupby(["treatment", "cluster", "participant", "game"])
    sums = games[["loss", "by_caution", "by_boldness"]].sum().reset_index()
    shares = sums.groupby("treatment")[["by_caution", "by_boldness"]].mean()
    lost = means_by(sums, "loss", ["treatment"]).drop(columns=["n", "loss_p_value"])
    return lost.join(shares, on="treatment")


def hold_rates(choices: pd.DataFrame) -> pd.DataFrame:
    """By the turn total's distance from the threshold, in turns that have one."""
    rows = choices[choices["hold"].notna() & choices["interior"]]
    rows = rows[rows["distance"].abs() <= FARTHEST].astype({"distance": "int64"})
    by = ["treatment", "distance"]
    equilibrium = rows.groupby(by)["best_is_hold"].mean().rename("equilibrium")
    return _shares(rows, "hold", by).join(equilibrium, on=by)


def options_chosen(choices: pd.DataFrame) -> pd.DataFrame:
    """For each best number of dice, or best plan, the mean of those that subjects named."""
    tables = [
        rows[["treatment", "cluster"]].assign(
            option=race.turns.column, best=rows["best"].astype(int), named=options_taken(race, rows)
        )
        for race, rows in by_race(choices)
        if race.turns.lottery
    ]
    if not tables:
        return pd.DataFrame()
    means = means_by(pd.concat(tables), "named", ["treatment", "option", "best"])
    return means.drop(columns="named_p_value")


def survival(moves: pd.DataFrame) -> pd.DataFrame:
    """Kaplan and Meier's curve of the turn total, where a hold is the event, and a bust or a win
    censors. `equilibrium` is the curve that best play would give from the same starting scores.
    """
    moves = moves[
        moves["turn_total"].groupby(codes(moves["game"], moves["turn"])).transform("min") == 0
    ]
    ends = moves[moves["action"].isin([ROLL, HOLD])].drop_duplicates(["game", "turn"], keep="last")
    curves = []
    for treatment, turns in ends.groupby("treatment"):
        size = int(turns["goal"].max())
        held = turns["action"] == HOLD
        seen = [np.bincount(turns["turn_total"][side], minlength=size) for side in (held, ~held)]
        expected = np.zeros((2, size))
        for race, rows in by_race(turns):
            expected[:, : race.goal] += _equilibrium_ends(race, rows)
        at_risk = np.cumsum(np.sum(seen, axis=0)[::-1])[::-1]
        curve = {"observed": _product_limit(*seen), "equilibrium": _product_limit(*expected)}
        table = {"treatment": treatment, "turn_total": range(size), "at_risk": at_risk, **curve}
        curves.append(pd.DataFrame(table))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame()


def by_situation(choices: pd.DataFrame) -> pd.DataFrame:
    """Errors when behind, level and ahead, and by how the mover's last turn ended."""
    standing = (choices["lead"] > -LEVEL).astype(int) + (choices["lead"] >= LEVEL)
    later = choices[choices["turn"] > choices["players"]]
    tables = [
        errors(rows.assign(situation=situation), ["treatment", "situation"])
        for rows, situation in ((choices, standing), (later, 4 - later["after_bust"].astype(int)))
        if len(rows)
    ]
    table = pd.concat(tables).sort_values(["treatment", "situation"], ignore_index=True)
    return table.assign(situation=table["situation"].map(dict(enumerate(SITUATIONS))))


def decision_times(choices: pd.DataFrame) -> pd.DataFrame:
    """Quartiles of the seconds taken, by the kind of move and whether it was an error."""
    timed = choices[choices["seconds"].notna()]
    if timed.empty:
        return pd.DataFrame()
    groups = timed.assign(error=timed["loss"] > 0).groupby(["treatment", "action", "error"])
    quartiles = groups["seconds"].quantile([0.25, 0.5, 0.75]).unstack()
    quartiles.columns = ["lower_quartile", "median", "upper_quartile"]
    return pd.concat([groups.size().rename("choices"), quartiles], axis=1).reset_index()


def races(moves: pd.DataFrame) -> pd.DataFrame:
    """What each treatment played, and the certificate of the solution that it is scored by."""
    rows = [
        {
            "treatment": treatment,
            "method": race.method,
            "players": race.players,
            "goal": race.goal,
            "max_dice": race.max_dice if race.turns.in_dice else None,
            "die": die_text(race.die, " "),
            "exploitability": solve(race).exploitability,
        }
        for treatment, own in moves.drop_duplicates("game").groupby("treatment")
        for race, _ in by_race(own)
    ]
    return pd.DataFrame(rows).astype({"max_dice": "Int64"})


def _shares(rows: pd.DataFrame, value: str, by: list[str]) -> pd.DataFrame:
    table = means_by(rows, value, by).drop(columns=f"{value}_p_value")
    bounds = [f"{value}_low", f"{value}_high"]
    return table.assign(**table[bounds].clip(0, 1))


def _product_limit(holds: np.ndarray, censored: np.ndarray) -> np.ndarray:
    """The chance of going past each total; NaN where no turn is left to tell."""
    at_risk = np.cumsum((holds + censored)[::-1])[::-1]
    curve = np.cumprod(1 - holds / np.maximum(at_risk, 1e-300))
    return np.where((at_risk > 0) | (curve < TOLERANCE), curve, np.nan)


def _equilibrium_ends(race: Race, turns: pd.DataFrame) -> np.ndarray:
    """Shape (2, goal): how many of these turns would end at each total in a hold, or in a roll."""
    ends = np.zeros((2, race.goal))
    for positions, _, at in batches(race, turns):
        strategy = positions.solution.strategy(positions.scores)
        held, rolled = holds_and_rolls(race, strategy, positions.needed)
        left = positions.needed - np.arange(race.goal)[:, None]
        goes_on = np.searchsorted(sorted(filter(None, race.die)), left) / len(race.die)
        ends += np.array([held, rolled * (1 - goes_on)]) @ np.bincount(at)
    return ends
