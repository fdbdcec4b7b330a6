"""Differences between treatments: in the fitted bias, and in the dice thrown, from no model."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.race import play
from analysis.race.inference import Contrast, Inference
from analysis.race.play import DICE, DICE_UP_TO_GOAL, Measure
from analysis.statistics.comparisons import holm, permutation_test
from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import Jackknife, difference, jackknife

Pair = tuple[str, str]
Entry = dict[str, Any]
Measures = Mapping[str, Measure]

_FITTED = ("shortfall", "bias", "interior_shortfall", "interior_bias", "tracking")
_VERDICTS = ("verdict", "interior_verdict")
_NO_DATA = jackknife(float("nan"), [])


def contrast(fitted: Contrast, first: Measures, second: Measures) -> Entry:
    """The first treatment minus the second."""
    dice, up_to_goal = (
        [side[name].observed if name in side else _NO_DATA for side in (first, second)]
        for name in (DICE, DICE_UP_TO_GOAL)
    )
    return {
        "treatments": fitted.treatments,
        **{name: getattr(fitted, name) for name in (*_FITTED, *_VERDICTS, "notes")},
        **_tested(*dice),
        "rank_p_value": play.by_rank(*dice).p_value,
        DICE_UP_TO_GOAL: (up_to_goal[0] - up_to_goal[1]).estimate(),
        "paired": bool(dice[0].changes.index.isin(dice[1].changes.index).any()),
    }


def adjusted(contrasts: list[Entry], primary: Pair | None) -> list[Entry]:
    """With Holm's p-values. The primary contrast was named in advance, so its own stand."""
    is_primary = [set(each["treatments"]) == set(primary or ()) for each in contrasts]
    named = is_primary.index(True) if any(is_primary) else None
    dice = holm([each["p_value"] for each in contrasts], named)
    bias = holm([each["bias"].p_value for each in contrasts], named)
    return [
        each | {"primary": is_primary[at], "adjusted_p_values": {DICE: dice[at], "bias": bias[at]}}
        for at, each in enumerate(contrasts)
    ]


def first_part(pair: Pair, turns: pd.DataFrame, fitted: Inference) -> Entry:
    """The contrast between people who have met nothing else yet. `fitted` is to first parts."""
    opening = turns[turns["part"] == 1]
    dice = (play.mean_dice(opening[opening["treatment"] == label]) for label in pair)
    bias = next((each.bias for each in fitted.contrasts if each.treatments == pair), Estimate())
    return {**_tested(*dice), "bias": bias}


def order_effect(pair: Pair, turns: pd.DataFrame, subjects: pd.DataFrame) -> Entry:
    """The contrast in groups that met the first treatment earlier, minus that in the others."""
    places = turns.groupby(["cluster", "treatment"])["part"].min().unstack()
    lead = (places[pair[1]] - places[pair[0]]).dropna()
    orders = lead.index[lead > 0], lead.index[lead < 0]
    if orders[0].empty or orders[1].empty:
        return {DICE: Estimate(), "p_value": float("nan"), "bias": Estimate()}
    dice, within_groups, bias = [], [], []
    for groups in orders:
        own = turns[turns["cluster"].isin(groups)]
        first, second = (play.mean_dice(own[own["treatment"] == label]) for label in pair)
        dice.append(first - second)
        within_groups.append(play.group_means(first) - play.group_means(second))
        own = subjects[subjects["cluster"].isin(groups) & subjects["treatment"].isin(pair)]
        bias.append(difference(own["bias"], own["cluster"], own["treatment"] == pair[0]))
    gaps = pd.concat(within_groups)
    return {
        DICE: (dice[0] - dice[1]).estimate(),
        "p_value": permutation_test(gaps, gaps.index, gaps.index.isin(orders[0])).p_value,
        "bias": (bias[0] - bias[1]).estimate(),
    }


def in_play(first: Measures, second: Measures) -> Iterator[Entry]:
    """The difference in each measure that both treatments have, with both tests."""
    sides = {
        name: (first[name].observed, second[name].observed)
        for name in play.LABELS
        if name in first and name in second
    }
    if not (play.passes_goal(first) or play.passes_goal(second)):
        sides.pop(DICE_UP_TO_GOAL, None)
    if DICE in sides:
        sides["dice_minus_equilibrium"] = first[DICE].excess, second[DICE].excess
    for name, (one, other) in sides.items():
        yield {
            "measure": name,
            "difference": (one - other).estimate(),
            "permutation": play.by_permutation(one, other).p_value,
            "rank": play.by_rank(one, other).p_value,
        }


def _tested(first: Jackknife, second: Jackknife) -> Entry:
    test = play.by_permutation(first, second)
    return {DICE: (first - second).estimate(), "p_value": test.p_value}
