"""A row for each turn that subjects played: what they did, and what equilibrium play would do.

The turn is the unit that all methods share.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.behaviour.turns import highest_aims
from analysis.logs.moves import codes
from analysis.race.codebook import STAKES_UNKNOWN
from analysis.race.expected import equilibrium_turns, option_dice
from analysis.race.log import by_race, points_rolled
from analysis.race.scoring import SCORED, batches, options_taken
from design import codebook as shared
from design.codebook import Codebook, Column
from solver import Race
from solver.race.rules import HOLD, ROLL

_KEPT = [
    *("treatment", "cluster", "participant", "actor", "part", "game", "game_number", "turn"),
    *(
        "method",
        "goal",
        "assigned",
        "self_chosen",
        "score",
        "lead",
        "after_bust",
        "benchmark",
        "interior",
    ),
]
_PLAY = {
    "dice": "The dice that a commitment or a plan comes to, if none busts.",
    "dice_up_to_goal": "The same, without those that fall after the goal is reached.",
    "points": "Points banked, up to the goal.",
    "bust": "1 if the turn ended in a bust.",
    "held": "1 if it banked points short of the goal.",
    "held_points": "Those points.",
    "choices": "In free roll, the choices between holding and rolling.",
}
TURNS = Codebook(
    "turns.csv",
    "Each counted turn of the race",
    (
        *(SCORED.find(name) or shared.GAME for name in _KEPT),
        Column("rival", "whole", "The best rival's score."),
        Column("start_total", "whole", "The turn total at which the turn was assigned to start."),
        Column("aim_low", "number", "The aim was above this many points. Empty if unbounded."),
        Column("aim_high", "number", "It was at most this. Empty if a bust or a win hid the end."),
        Column("loss", "number", "Win probability lost by the turn's choices."),
        Column("rolls", "number", "In free roll, the dice thrown."),
        Column("stopped", "number", "In free roll, 1 if a hold or the goal ended them."),
        *(Column(name, "number", meaning) for name, meaning in _PLAY.items()),
        *(
            Column(
                f"equilibrium_{name}",
                "number",
                f"The mean of {name} in equilibrium play from here.",
            )
            for name in _PLAY
        ),
    ),
)


def turn_table(decisions: pd.DataFrame, counted: pd.Series) -> pd.DataFrame:
    """The turns with a counted move, from every scored move. What a log does not tell is NaN."""
    moves = decisions.assign(counted=counted)[decisions["practice"] == 0]
    tables = [table for race, own in by_race(moves) for table in _turns(race, own)]
    turns = pd.concat(tables).sort_index() if tables else pd.DataFrame(columns=TURNS.names)
    return turns[list(TURNS.names)]


def finished_games(decisions: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """The winning move of each game that has a counted turn, from zero, under its labels."""
    labels = (
        turns[turns["assigned"] == 0]
        .drop_duplicates("game")
        .set_index("game")[["treatment", "cluster"]]
    )
    last = decisions[decisions["game"].isin(labels.index)].drop_duplicates("game", keep="last")
    won = [own[_banked(race, own) >= race.goal - own["score"]] for race, own in by_race(last)]
    games = pd.concat(won) if won else last
    return games.drop(columns=list(labels)).join(labels, on="game")


def _turns(race: Race, moves: pd.DataFrame) -> Iterator[pd.DataFrame]:
    turn = codes(moves["game"], moves["turn"])
    is_last = np.diff(turn, append=-1) != 0
    ends, counted = moves[is_last], moves["counted"].to_numpy()
    rolls = np.bincount(turn, counted & (moves["action"] == ROLL))
    ends = ends.assign(
        # The end of a turn that the clock or a stand-in finished is not the subject's.
        banked=_banked(race, ends).where(ends["counted"]),
        rolls=rolls,
        choices=np.bincount(turn, counted & moves["choice"]),
        loss=np.bincount(turn, counted * moves["loss"].fillna(0)),
        start_total=moves["turn_total"].to_numpy()[np.diff(turn, prepend=-1) != 0],
        rolled_at=moves["turn_total"]
        .where(counted & (moves["action"] == ROLL))
        .groupby(turn)
        .max()
        .to_numpy(),
        rival=ends["score"] - ends["lead"],
    )
    for positions, own, at in batches(race, ends[np.bincount(turn, counted) > 0]):
        chances = equilibrium_turns(positions.solution, positions.scores)
        points = chances.banked @ np.arange(race.goal)
        expected = {
            "dice": chances.dice,
            "dice_up_to_goal": chances.dice_up_to_goal,
            "points": points + chances.wins * positions.needed,
            "bust": chances.banked[:, 0],
            "held": chances.banked[:, 1:].sum(axis=1),
            "held_points": points,
            "choices": chances.choices,
        }
        beside = {f"equilibrium_{name}": values[at] for name, values in expected.items()}
        kept = own[[*_KEPT, "rival", "start_total", "loss"]]
        yield kept.assign(**_aims(race, own), **_observed(race, own), **beside)


def _aims(race: Race, ends: pd.DataFrame) -> dict[str, Any]:
    """The interval in which the aim lay. The total held overshoots it, and a bust hides it."""
    if not race.turns.lottery:
        holds = ends["counted"] & (ends["action"] == HOLD)
        return {
            "aim_low": ends["rolled_at"].replace(0, np.nan),
            "aim_high": ends["turn_total"].where(holds),
        }
    option, edges = options_taken(race, ends), np.r_[np.nan, highest_aims(race)[:-1], np.nan]
    for_the_goal = not race.turns.in_dice and option >= race.goal - ends["score"]
    return {"aim_low": edges[option - 1], "aim_high": np.where(for_the_goal, np.nan, edges[option])}


def _observed(race: Race, ends: pd.DataFrame) -> dict[str, Any]:
    needed, banked = race.goal - ends["score"], ends["banked"]
    known, holds = banked.notna(), ends["action"] == HOLD
    held = (holds | (banked.gt(0) & banked.lt(needed))).where(known).astype(float)
    seen = dict.fromkeys(["dice", "dice_up_to_goal", "rolls", "stopped", "choices"], np.nan) | {
        "points": np.minimum(banked, needed),
        "bust": (banked.eq(0) & ~holds).where(known).astype(float),
        "held": held,
        "held_points": held * banked,
    }
    if not race.turns.lottery:
        stopped = (known & (holds | banked.gt(0))).astype(float)
        rolling = ends[["rolls", "choices"]].assign(stopped=stopped)
        if STAKES_UNKNOWN in ends:
            rolling = rolling.mask(ends[STAKES_UNKNOWN].eq(1), axis=0)
        return seen | dict(rolling.items())
    at = options_taken(race, ends) - 1, needed.to_numpy(np.int64)
    dice, up_to_goal = option_dice(race)
    return seen | {"dice": dice[at], "dice_up_to_goal": up_to_goal[at]}


def _banked(race: Race, ends: pd.DataFrame) -> pd.Series:
    """The points that each turn banked, from its last move.

    The next turn's scores tell, or else the faces. Without either, a game's last throw is taken to
    have won if it could have, unless the game was assigned, and so may be a single turn.
    """
    needed, total = race.goal - ends["score"], ends["turn_total"]
    following = ends[["game", "turn", f"rival_{race.players - 1}"]].shift(-1)
    is_last = following["game"] != ends["game"]
    next_turn = ~is_last & (following["turn"] == ends["turn"] + 1)
    by_scores = (following.iloc[:, -1].astype(float) - ends["score"]).where(next_turn)

    thrown = points_rolled(ends)
    over = race.turns.lottery | (thrown == 0) | (total + thrown >= needed)
    by_faces = (total * (thrown > 0) + thrown).where(over)

    # The most that the move could score. A plan's last die starts from just short of its total.
    option = ends[race.turns.column].astype(float) if race.turns.column else total + 1.0
    most = option * max(race.die) if race.turns.in_dice else option - 1 + max(race.die)
    throws = ends["action"].isin(race.turns.actions)
    played_out = is_last & (ends["assigned"] == 0)
    by_reach = needed.where(played_out & throws & thrown.isna() & (most >= needed))

    by_hold = total.where(ends["action"] == HOLD).astype(float)
    return by_hold.fillna(by_scores).fillna(by_faces).fillna(by_reach).astype(float)
