"""The race's log in the one form that the rest of the analysis takes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs import moves as logs
from analysis.logs import order
from analysis.logs.rows import refuse
from analysis.logs.typed import typed
from analysis.race.codebook import COMMIT, DECISIONS, MOST_PLAYERS, MOST_POSITIONS, MOST_RACES
from design.games.race import RaceSettings
from solver.errors import InputError, TooLargeError
from solver.race.rules import BUST, DEFAULT_MAX_DICE, ROLL, Race
from solver.rules import FORFEIT

RACE = ["players", "goal", "method", "max_dice"]


def normalise(frame: pd.DataFrame) -> pd.DataFrame:
    """The moves in order of play, with every column of the codebook, `method` and `players`.

    Participants, games and clusters become unique over sessions and files. Other columns are kept.
    """
    if frame.empty:
        raise InputError("The log has no moves.")
    log = logs.identify(typed(frame, DECISIONS))
    log["players"] = _players(log)
    commits = log["game"].isin(log.loc[log["action"] == COMMIT, "game"].unique())
    log["method"] = pd.Series(["free-roll", "commit"], dtype="str").take(commits.astype(int)).array
    _check_limits(log)
    log = order.in_order(log, ["turn", "turn_total"])
    log["treatment"] = order.treatments(log, _label)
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


def by_race(log: pd.DataFrame) -> Iterator[tuple[Race, pd.DataFrame]]:
    dice = log["max_dice"].where(log["method"] == "commit", DEFAULT_MAX_DICE)
    for key, rows in log.groupby([log["players"], log["goal"], log["method"], dice]):
        yield Race(*key), rows


def rival_columns(log: pd.DataFrame) -> list[str]:
    names = (f"rival_{number}" for number in range(1, MOST_PLAYERS))
    return [name for name in names if name in log]


def scores_of(rows: pd.DataFrame, players: int) -> np.ndarray:
    """Shape (rows, players), the mover's score first."""
    return np.asarray(rows[["score", *rival_columns(rows)[: players - 1]]].to_numpy(dtype=np.int64))


def points_rolled(rows: pd.DataFrame) -> pd.Series:
    """What each move's faces came to: 0 for a bust, and NaN where they are not given."""
    return rows["faces"].map({faces: _points(faces) for faces in rows["faces"].unique()})


def _points(faces: str) -> float:
    if not faces or not set(faces.split()) <= set("123456"):
        return np.nan
    values = list(map(int, faces.split()))
    return 0.0 if BUST in values else float(sum(values))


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
            f"The log has {len(races):,} combinations of method, players, goal and max_dice; "
            f"the limit is {MOST_RACES}."
        )


def _label(move: dict[str, Any]) -> str:
    settings = {name: move[name] for name in ("method", "players", "goal")}
    return RaceSettings.model_construct(**settings).label
