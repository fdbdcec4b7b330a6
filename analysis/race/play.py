"""What subjects did, from no model of choice, beside equilibrium play from the same positions."""

from collections.abc import Iterator, Mapping
from typing import Final, NamedTuple

import numpy as np
import pandas as pd

from analysis.logs.moves import codes
from analysis.race.expected import turns_per_game
from analysis.race.log import by_race
from analysis.statistics.comparisons import permutation_test, rank_test
from analysis.statistics.contrasts import Entry, on_groups
from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import Jackknife, jackknife, mean, ratio
from solver import solve
from solver.race.arrays import Floats
from solver.race.rules import HOLD, ROLL

DICE: Final = "dice_per_turn"
DICE_UP_TO_GOAL: Final = "dice_up_to_goal"
LABELS: Final = {
    DICE: "Dice a turn",
    DICE_UP_TO_GOAL: "Dice a turn, up to the goal",
    "total_at_hold": "Total at a hold",
    "hold_rate": "Hold rate",
    "bust_rate": "Bust rate",
    "points_per_turn": "Points a turn",
    "turns_per_game": "Turns a game",
}
"""The measures. Each seat's share of the wins follows them, as wins_by_seat_1 and so on."""

_RATIOS: Final = {
    "total_at_hold": ("held_points", "held"),
    "hold_rate": ("held", "choices"),
    "bust_rate": ("bust", None),
    "points_per_turn": ("points", None),
}


class Measure(NamedTuple):
    observed: Jackknife
    equilibrium: Jackknife

    @property
    def excess(self) -> Jackknife:
        return self.observed - self.equilibrium


def label_of(measure: str) -> str:
    return LABELS.get(measure) or measure.replace("_", " ").capitalize()


def is_share(measure: str) -> bool:
    return measure.endswith("_rate") or measure.startswith("wins_")


def passes_goal(found: Mapping[str, Measure]) -> bool:
    """Whether a treatment's subjects throw dice that the goal has made needless, as in commit."""
    return DICE in found and found[DICE].observed.value > found[DICE_UP_TO_GOAL].observed.value


def measures(turns: pd.DataFrame, games: pd.DataFrame) -> dict[str, Measure]:
    """One treatment's measures, from its `turn_table` and `finished_games`, where it has data."""
    turns = turns[turns["start_total"] == 0]
    found = {
        name: Measure(
            mean_dice(turns, column), mean(turns[f"equilibrium_{column}"], turns["cluster"])
        )
        for name, column in ((DICE, "dice"), (DICE_UP_TO_GOAL, "dice_up_to_goal"))
    }
    for name, (top, bottom) in _RATIOS.items():
        # Without their faces, single turns show how they ended only if they held.
        if ((turns["assigned"] == 1) & turns["bust"].isna()).mean() > 0.2:
            break
        own = turns[turns[[top, bottom or top]].notna().all(axis=1)]
        sides = (
            ratio(own[side + top], own[side + bottom] if bottom else [1] * len(own), own["cluster"])
            for side in ("", "equilibrium_")
        )
        found[name] = Measure(*sides)
    found |= dict(_of_games(games))
    return {name: each for name, each in found.items() if np.isfinite(each.observed.value)}


def mean_dice(turns: pd.DataFrame, column: str = "dice") -> Jackknife:
    """The mean number of dice in a turn, had no bust cut it short.

    A lottery's is known from its option. In free roll a bust hides how far the turn would have
    gone, and it falls by pure chance. So Kaplan and Meier's estimate holds for any way of playing.
    """
    turns = turns[turns["rolls"].notna() | turns[column].notna()]
    cluster, names = pd.factorize(turns["cluster"])
    free = turns["rolls"].notna().to_numpy()
    rolls, stopped = turns.loc[free, ["rolls", "stopped"]].to_numpy(np.int64).T
    # [cluster, k]: the turns that stopped after k dice, and those whose next die hid the rest.
    stops, hidden = np.zeros((2, len(names), rolls.max(initial=0) + 1))
    np.add.at(stops, (cluster[free], rolls), stopped)
    np.add.at(hidden, (cluster[free], (rolls - 1).clip(0)), 1 - stopped)
    sizes = np.bincount(cluster).astype(float)
    named = np.bincount(cluster, turns[column].fillna(0))
    # The first row is for all clusters, and each later one leaves a cluster out.
    stops, hidden, named, turn_count = (
        np.concatenate([[each.sum(axis=0)], each.sum(axis=0) - each])
        for each in (stops, hidden, named, sizes)
    )
    rolled = (stops + hidden).sum(axis=1) * _restricted_mean(stops, hidden)
    with np.errstate(invalid="ignore"):
        means = (named + rolled) / turn_count
    return jackknife(means[0], means[1:], sizes, names)


def differences(first: Mapping[str, Measure], second: Mapping[str, Measure]) -> Iterator[Entry]:
    """The difference in each measure that both treatments have, with both tests."""
    sides = {
        name: (first[name].observed, second[name].observed)
        for name in LABELS
        if name in first and name in second
    }
    if not (passes_goal(first) or passes_goal(second)):
        sides.pop(DICE_UP_TO_GOAL, None)
    if DICE in sides:
        sides["dice_minus_equilibrium"] = first[DICE].excess, second[DICE].excess
    for name, (one, other) in sides.items():
        yield {
            "measure": name,
            "difference": (one - other).estimate(),
            "permutation": permutation_test(*on_groups(one, other)).p_value,
            "rank": rank_test(*on_groups(one, other)).p_value,
        }


def _restricted_mean(stops: Floats, hidden: Floats) -> Floats:
    """For each row, the sum over k of the chance of throwing more than k dice."""
    at_risk = (stops + hidden)[:, ::-1].cumsum(axis=1)[:, ::-1]
    going_on = np.cumprod(1 - stops / at_risk.clip(1), axis=1)
    return np.asarray((going_on * (at_risk > 0)).sum(axis=1))


def _of_games(games: pd.DataFrame) -> Iterator[tuple[str, Measure]]:
    if games.empty:
        return
    # Column 0 is the game's length, and the others are each seat's chance of winning it.
    expected = pd.concat(
        pd.DataFrame([[turns_per_game(race), *solve(race).start]] * len(own), own.index)
        for race, own in by_race(games)
    ).loc[games.index]
    clusters = games["cluster"]
    yield "turns_per_game", Measure(mean(games["turn"], clusters), mean(expected[0], clusters))
    for seat in range(1, games["players"].max() + 1):
        won = (games["seat"] == seat).astype(float).where(games["players"] >= seat)
        yield f"wins_by_seat_{seat}", Measure(mean(won, clusters), mean(expected[seat], clusters))


def adherence(moves: pd.DataFrame) -> dict[str, Estimate]:
    """The shares of turns that stop short of the plan, keep to it, and roll past it.

    `moves` are the counted ones, with opening rolls. The result is empty without stated plans.

    A turn tells at its first hold, or its first choice at or past the plan. A bust can come before
    that, and is likelier in a long turn. So each turn is weighted by the inverse of its chance of
    getting that far.
    """
    stated = moves[moves["plan"].notna() & moves["action"].isin([ROLL, HOLD])]
    if stated.empty:
        return {}
    turns = pd.concat(_telling_moves(rows, race.bust_chance) for race, rows in by_race(stated))
    holds, reached = turns["action"] == HOLD, turns["reached"]
    kinds = {"stopped_short": ~reached, "kept": reached & holds, "went_past": ~holds}
    return {
        name: ratio(turns["weight"] * did, turns["weight"], turns["cluster"])
        .estimate()
        .clipped(0, 1)
        for name, did in kinds.items()
    }


def _telling_moves(moves: pd.DataFrame, bust_chance: float) -> pd.DataFrame:
    dice_so_far = moves.groupby(codes(moves["game"], moves["turn"])).cumcount()
    reached = (moves["turn_total"] >= moves["plan"]).astype(bool)
    moves = moves.assign(reached=reached, weight=(1 - bust_chance) ** -dice_so_far.astype(float))
    return moves[reached | (moves["action"] == HOLD)].drop_duplicates(["game", "turn"])
