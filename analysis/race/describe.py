"""Tables that describe play. They take scored moves, and assume no model of choice."""

from typing import Final

import numpy as np
import pandas as pd

from analysis.logs.moves import codes
from analysis.race.codebook import COMMIT
from analysis.race.log import by_race, points_rolled
from analysis.race.scoring import TOLERANCE, batches
from analysis.statistics.clustered import means_by
from solver import Race, solve
from solver.race.rules import BUST, HOLD, ROLL
from solver.rules import SIDES

FARTHEST: Final = 20
"""Distances from the threshold are shown this far."""
SITUATIONS: Final = ("behind", "level", "ahead", "after a bust", "after scoring")
LEVEL: Final = 10
"""Scores closer than this are level."""
_ERRORS = ("too_cautious", "too_bold")


def errors(choices: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The share of turns that err in each direction, and their mean loss, with intervals.

    A turn is the unit that both methods share: free roll has many easy choices in each.
    """
    own = choices.groupby(codes(choices["game"], choices["turn"]))
    turns = own[[*by, "cluster"]].first().join(own[list(_ERRORS)].any()).join(own["loss"].sum())
    means = [*(_shares(turns, error, by) for error in _ERRORS), means_by(turns, "loss", by)]
    tables = [table.set_index([*by, "n"]) for table in means]
    return pd.concat(tables, axis=1).reset_index().rename(columns={"n": "turns"})


def losses(choices: pd.DataFrame) -> pd.DataFrame:
    """The win probability that one subject gives up in one game, and to which kind of error."""
    parts = choices.assign(
        by_caution=choices["loss"] * choices["too_cautious"],
        by_boldness=choices["loss"] * choices["too_bold"],
    )
    games = parts.groupby(["treatment", "cluster", "participant", "game"])
    sums = games[["loss", "by_caution", "by_boldness"]].sum().reset_index()
    shares = sums.groupby("treatment")[["by_caution", "by_boldness"]].mean()
    return means_by(sums, "loss", ["treatment"]).drop(columns="n").join(shares, on="treatment")


def hold_rates(choices: pd.DataFrame) -> pd.DataFrame:
    """By the turn total's distance from the threshold, in turns that have one."""
    rows = choices[choices["hold"].notna() & choices["interior"]]
    rows = rows[rows["distance"].abs() <= FARTHEST].astype({"distance": "int64"})
    by = ["treatment", "distance"]
    equilibrium = rows.groupby(by)["best_is_hold"].mean().rename("equilibrium")
    return _shares(rows, "hold", by).join(equilibrium, on=by)


def dice_chosen(choices: pd.DataFrame) -> pd.DataFrame:
    """For each best number of dice, how many more were chosen."""
    rows = choices[choices["action"] == COMMIT].astype({"best": "int64"})
    return means_by(rows.assign(extra=rows["distance"]), "extra", ["treatment", "best"])


def survival(moves: pd.DataFrame) -> pd.DataFrame:
    """Kaplan and Meier's curve of the turn total, where a hold is the event, and a 1 or a win
    censors. `equilibrium` is the curve that best play would give from the same starting scores.
    """
    ends = _turn_ends(moves[moves["method"] != COMMIT])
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


def by_subject(choices: pd.DataFrame) -> pd.DataFrame:
    return (
        choices.groupby(["treatment", "participant", "cluster"])
        .agg(
            games=("game", "nunique"),
            choices=("loss", "size"),
            too_cautious=("too_cautious", "sum"),
            too_bold=("too_bold", "sum"),
            win_probability_lost=("loss", "sum"),
        )
        .reset_index()
    )


def wins_by_seat(moves: pd.DataFrame) -> pd.DataFrame:
    """Each seat's share of the finished games, and what the equilibrium predicts."""
    last = moves.drop_duplicates("game", keep="last")
    seats = []
    for race, games in by_race(last[_is_win(last)]):
        for seat, predicted in enumerate(solve(race).start, 1):
            seats.append(games.assign(won=games["seat"] == seat, seat=seat, predicted=predicted))
    if not seats:
        return pd.DataFrame()
    games, by = pd.concat(seats, ignore_index=True), ["treatment", "seat"]
    table = _shares(games, "won", by).join(games.groupby(by)["predicted"].mean(), on=by)
    table.insert(2, "games", table.pop("n"))
    return table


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
            "max_dice": race.max_dice if race.method == COMMIT else None,
            "exploitability": solve(race).exploitability,
        }
        for treatment, own in moves.drop_duplicates("game").groupby("treatment")
        for race, _ in by_race(own)
    ]
    return pd.DataFrame(rows).astype({"max_dice": "Int64"})


def _shares(rows: pd.DataFrame, value: str, by: list[str]) -> pd.DataFrame:
    table = means_by(rows, value, by)
    bounds = [f"{value}_low", f"{value}_high"]
    return table.assign(**table[bounds].clip(0, 1))


def _turn_ends(moves: pd.DataFrame) -> pd.DataFrame:
    return moves[np.diff(codes(moves["game"], moves["turn"]), append=-1) != 0]


def _product_limit(holds: np.ndarray, censored: np.ndarray) -> np.ndarray:
    """The chance of going past each total; NaN where no turn is left to tell."""
    at_risk = np.cumsum((holds + censored)[::-1])[::-1]
    curve = np.cumprod(1 - holds / np.maximum(at_risk, 1e-300))
    return np.where((at_risk > 0) | (curve < TOLERANCE), curve, np.nan)


def _equilibrium_ends(race: Race, turns: pd.DataFrame) -> np.ndarray:
    """Shape (2, goal): how many of these turns would end at each total in a hold, or in a roll."""
    ends = np.zeros((2, race.goal))
    for positions, _, at in batches(race, turns):
        reach = np.zeros((race.goal + SIDES, len(positions.scores)))
        reach[0] = np.bincount(at)
        for total in range(race.goal):
            held = reach[total] * ((positions.values[:, total] > TOLERANCE) & (total > 0))
            totals = total + np.arange(BUST + 1, SIDES + 1)
            onward = (reach[total] - held) / SIDES * (totals[:, None] < positions.needed)
            reach[totals] += onward
            ends[:, total] += held.sum(), reach[total].sum() - held.sum() - onward.sum()
    return ends.clip(0)


def _is_win(last: pd.DataFrame) -> pd.Series:
    """Without the faces, a game's last throw is taken to have won if it could have."""
    dice = last["dice"].where(last["action"] == COMMIT, (last["action"] == ROLL) * 1).astype(float)
    thrown = points_rolled(last).fillna(SIDES * dice)
    return (thrown > 0) & (last["score"] + last["turn_total"] + thrown >= last["goal"])
