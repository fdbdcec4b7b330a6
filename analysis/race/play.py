"""What subjects did, from no model of choice, beside equilibrium play from the same positions."""

from collections.abc import Iterator, Mapping
from typing import Any, Final, NamedTuple

import numpy as np
import pandas as pd

from analysis.race.expected import turns_per_game
from analysis.race.log import by_race
from analysis.statistics.comparisons import GroupTest, permutation_test, rank_test
from analysis.statistics.jackknife import Jackknife, jackknife, mean, ratio
from solver import solve
from solver.race.arrays import Floats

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
    found = {
        name: Measure(
            mean_dice(turns, column), mean(turns[f"equilibrium_{column}"], turns["cluster"])
        )
        for name, column in ((DICE, "dice"), (DICE_UP_TO_GOAL, "dice_up_to_goal"))
    }
    for name, (top, bottom) in _RATIOS.items():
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


def by_permutation(first: Jackknife, second: Jackknife) -> GroupTest:
    return permutation_test(*_by_group(first, second))


def by_rank(first: Jackknife, second: Jackknife) -> GroupTest:
    return rank_test(*_by_group(first, second))


def group_means(statistic: Jackknife) -> pd.Series:
    """Each matching group's own value, worked back from the statistic without that group.

    For a mean, this is the group's mean. For Kaplan and Meier's estimate it is the jackknife's
    pseudo-value, which unlike an estimate from the group alone does not lose the long turns.
    """
    weights = statistic.weights.iloc[:, 0]
    own = statistic.value - statistic.changes * (weights.sum() - weights) / weights
    return own[weights > 0]


def _by_group(first: Jackknife, second: Jackknife) -> tuple[Any, ...]:
    """The arguments of a test on matching groups."""
    means = [group_means(side) for side in (first, second)]
    sizes = pd.concat(
        side.weights.iloc[:, 0][own.index] for side, own in zip((first, second), means, strict=True)
    ).to_numpy()
    both = pd.concat(means)
    return both.to_numpy() * sizes, both.index, np.arange(len(both)) < len(means[0]), sizes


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
