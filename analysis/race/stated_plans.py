"""Whether free-roll subjects keep to the total that they named before the turn, from no model."""

import pandas as pd

from analysis.logs.moves import codes
from analysis.race.log import by_race
from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import ratio
from solver.race.rules import HOLD, ROLL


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
