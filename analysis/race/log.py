"""The race's log in the one form that the rest of the analysis takes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs import moves as logs
from analysis.logs import order
from analysis.logs.rows import refuse
from analysis.logs.typed import typed
from analysis.race.codebook import DECISIONS, FREE_ROLL, MOST_PLAYERS, MOST_POSITIONS, MOST_RACES
from solver.errors import InputError, TooLargeError
from solver.race.die import USUAL_DIE, as_die, die_text
from solver.race.methods import TURN_RULES
from solver.race.rules import DEFAULT_MAX_DICE, ROLL, Race
from solver.rules import FORFEIT

RACE = ["players", "goal", "method", "max_dice", "die"]


def normalise(frame: pd.DataFrame) -> pd.DataFrame:
    """The moves in order of play, with every column of the codebook, and `players`.

    Participants, games and clusters become unique over sessions and files. Other columns are kept.
    """
    if frame.empty:
        raise InputError("The log has no moves.")
    log = logs.identify(typed(frame, DECISIONS))
    log["players"] = _players(log)
    log["method"] = _methods(log)
    log["die"] = _dice(log)
    _check_limits(log)
    log = order.in_order(log, ["turn", "turn_total"])
    log["treatment"] = order.treatments(log, _label)
    log["treatment"] = _kept_apart(log)
    logs.check_treatments(log)
    log["seat"] = (log["turn"] - 1) % log["players"] + 1
    log["game_number"] = order.game_numbers(log)
    return log


def exclusions(log: pd.DataFrame) -> pd.Series:
    """Why each move is left out. A seat that changes hands has been taken by a stand-in."""
    seat = logs.codes(log["game"], log["seat"])
    mover = logs.codes(log["participant"])
    stand_in = (log["stand_in"] == 1) | (mover != mover[logs.first_of(seat)])
    return logs.exclusions(log.assign(stand_in=stand_in), clock=log["action"] == FORFEIT)


def counted(log: pd.DataFrame, keep_interrupted: bool = False) -> pd.DataFrame:
    """The moves of the turns that count, opening rolls included."""
    return log[logs.is_counted(exclusions(log), keep_interrupted)]


def is_choice(log: pd.DataFrame) -> pd.Series:
    opening_roll = (log["action"] == ROLL) & (log["turn_total"] == 0)
    return ~opening_roll & (log["action"] != FORFEIT)


def is_assigned_turn(log: pd.DataFrame) -> pd.Series:
    """The first turn of an assigned game. It may start at a turn total, which no roll led to."""
    return (log["assigned"] == 1) & (log["turn"] == 1)


def by_race(log: pd.DataFrame) -> Iterator[tuple[Race, pd.DataFrame]]:
    """Each race that the log holds, with its rows."""
    in_dice = log["method"].isin([name for name, turns in TURN_RULES.items() if turns.in_dice])
    most = log["max_dice"].where(in_dice, DEFAULT_MAX_DICE)
    keys = [log["players"], log["goal"], log["method"], most, log["die"]]
    for (players, goal, method, max_dice, die), rows in log.groupby(keys, observed=True):
        yield Race(players, goal, method, max_dice, as_die(die)), rows


def rival_columns(log: pd.DataFrame) -> list[str]:
    names = (f"rival_{number}" for number in range(1, MOST_PLAYERS))
    return [name for name in names if name in log]


def scores_of(rows: pd.DataFrame, players: int) -> np.ndarray:
    """Shape (rows, players), the mover's score first."""
    return np.asarray(rows[["score", *rival_columns(rows)[: players - 1]]].to_numpy(dtype=np.int64))


def points_rolled(rows: pd.DataFrame) -> pd.Series:
    """What each move's faces came to: 0 for a bust, and NaN where they are not given."""
    throw = logs.codes(rows["die"], rows["faces"])
    distinct = rows[["die", "faces"]].iloc[np.unique(throw, return_index=True)[1]]
    races = {die: Race(die=as_die(die)) for die in distinct["die"].unique()}
    points = [
        races[die].points(thrown) if (thrown := faces_in(faces, races[die])) else np.nan
        for die, faces in distinct.itertuples(index=False)
    ]
    return pd.Series(np.array(points, dtype=float)[throw], rows.index)


def faces_in(cell: str, race: Race) -> list[int]:
    """The faces in a cell of `faces`. It has none if it holds anything else."""
    words = cell.split()
    known = all(
        word.isdecimal() and len(word) < 3 and 0 < int(word) <= len(race.die) for word in words
    )
    return list(map(int, words)) if known else []


def _methods(log: pd.DataFrame) -> pd.Series:
    """The method that a game's rows state, or else the one that has its actions."""
    stated = log["method"].where(log["method"] != "")
    if stated.hasnans:
        named = {turns.actions[0]: name for name, turns in TURN_RULES.items() if turns.lottery}
        for told in (stated, log["action"].map(named)):
            stated = stated.fillna(told.groupby(log["game"]).transform("first"))
    return stated.fillna(FREE_ROLL).astype("str")


def _dice(log: pd.DataFrame) -> pd.Series:
    """The column `die` in one spelling."""
    spelling = {}
    for die in log["die"].unique():
        try:
            spelling[die] = die_text(as_die(die), " ")
        except InputError as error:
            refuse(log, log["die"] == die, lambda _, why=str(error): why)  # type: ignore[misc]
    return log["die"].map(spelling)


def _players(log: pd.DataFrame) -> pd.Series:
    rival = DECISIONS.find("rival_1")
    numbers = sorted(int(name[6:]) for name in log if DECISIONS.find(str(name)) is rival)
    players = pd.Series(1, index=log.index)
    for number in numbers:
        there = log[f"rival_{number}"].notna()
        refuse(
            log,
            there & (players < number),
            lambda _: "a rival's score is empty, but a later rival has one.",
        )
        players += there
    refuse(
        log,
        players > MOST_PLAYERS,
        lambda row: f"{players[row.name]} players are past the limit of {MOST_PLAYERS}.",
        TooLargeError,
    )
    return players


def _check_limits(log: pd.DataFrame) -> None:
    races = log.drop_duplicates(RACE)
    refuse(
        races,
        races["goal"].astype(float) ** races["players"] > MOST_POSITIONS,
        lambda row: (
            f"{row['players']} players to {row['goal']} are past the limit: "
            f"the goal to the power of the players may be at most {MOST_POSITIONS:,}."
        ),
        TooLargeError,
    )
    if len(races) > MOST_RACES:
        raise TooLargeError(
            f"The log has {len(races):,} combinations of method, players, goal, max_dice and die; "
            f"the limit is {MOST_RACES}."
        )


def _kept_apart(log: pd.DataFrame) -> pd.Series:
    """Where sessions played different races under one label, each race gets a label of its own."""
    keys = ["treatment", "scope"]
    played = log[["treatment", "players", "goal", "method", "die"]].assign(scope=logs.scopes(log))
    races = played[log["practice"] == 0].drop_duplicates()
    # A session that mixes races under one label does so by design.
    races = races[~races.duplicated(keys).groupby(races["treatment"]).transform("any")]
    races = races.assign(race=[_label(row) for row in races.to_dict("records")])
    races = races[races.groupby("treatment")["race"].transform("nunique") > 1]
    if races.empty:
        return log["treatment"]
    race = played[keys].merge(races[[*keys, "race"]], how="left")["race"].set_axis(log.index)
    return (log["treatment"] + " (" + race + ")").fillna(log["treatment"])


def _label(move: dict[str, Any]) -> str:
    die = as_die(move["die"])
    label = f"{move['method']}, {move['players']} players to {move['goal']}"
    return label if die == USUAL_DIE else f"{label}, die {die_text(die)}"
