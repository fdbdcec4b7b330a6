"""Checks that a log could have come from the rules. A game may stop at any move.

Whole turns may be missing, as in a log of one side only, provided that the rest adds up.
The checks run on whole columns; the tests hold them to the rules' own state machine.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs.moves import codes, first_of, refuse_repeats
from analysis.logs.order import check_constant
from analysis.logs.rows import FILE, LINE, place, refuse
from analysis.race.codebook import COMMIT
from analysis.race.log import by_race, normalise, points_rolled, rival_columns, scores_of
from solver.race.rules import BUST, HOLD, ROLL, Race
from solver.rules import SIDES

_LEAST_FACE = BUST + 1


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    """The normalised and audited log."""
    log = normalise(frame)
    audit(log)
    return log


def audit(log: pd.DataFrame) -> None:
    """Raises InputError, naming the file and line, at an impossible or repeated row."""
    _check_moves(log)
    _check_games(log)
    refuse_repeats(log, ["goal", "turn", "score", "rival_1", "turn_total", "action", "dice"])
    for race, rows in by_race(log):
        _check_sequence(race, rows.reset_index(drop=True))


def missing_turns(log: pd.DataFrame) -> int:
    """How many turns are absent before the last one logged of each game."""
    turns = log.groupby("game", sort=False)["turn"]
    return int((turns.max() - turns.nunique()).sum())


def _check_moves(log: pd.DataFrame) -> None:
    def check(bad: Any, why: str) -> None:
        refuse(log, bad, lambda row: why.format_map(row))

    commits, total, dice = log["action"] == COMMIT, log["turn_total"], log["dice"].fillna(0)
    for name in ["score", *rival_columns(log)]:
        check(log[name] >= log["goal"], f"{name} is {{{name}}}, so the game to {{goal}} was over.")
    check(
        log["score"] + total >= log["goal"],
        "score {score} plus turn_total {turn_total} reaches the goal of {goal}, which wins.",
    )
    check(total == BUST, "turn_total is 1, but a 1 ends the turn.")
    check(commits & (total > 0), "turn_total is {turn_total}, but it is 0 for a commitment.")
    check(commits & log["dice"].isna(), "dice is empty, but a commitment needs a number of dice.")
    check(
        commits & ((dice < 1) | (dice > log["max_dice"])),
        "dice is {dice}, but a commitment is to 1 to {max_dice} dice (the column max_dice).",
    )
    check(
        ~commits & (dice > (log["action"] == ROLL).astype(int)),
        "dice is {dice}, but the action is {action}, not commit.",
    )
    check(
        (log["method"] == "commit") & log["action"].isin([ROLL, HOLD]),
        "the action is {action}, but players commit to dice elsewhere in game {game!r}.",
    )


def _check_games(log: pd.DataFrame) -> None:
    move = first_of(codes(log["game"], log["turn"], log["turn_total"]))
    refuse(
        log,
        move != np.arange(len(log)),
        lambda row: (
            f"the move of game {row['game']!r} in turn {row['turn']} at turn_total "
            f"{row['turn_total']} is given twice, here and at {place(log.iloc[move[row.name]])}."
        ),
    )
    for name in ("goal", "players", "max_dice", "treatment"):
        check_constant(log, name, "game")


def _check_sequence(race: Race, rows: pd.DataFrame) -> None:
    """Compares each move with the one before it in its game."""
    before = rows[[FILE, LINE, "game", "turn", "turn_total", "action", "dice", "faces"]].shift()
    same_game = (rows["game"] == before["game"]).to_numpy()
    gap = rows["turn"].to_numpy() - np.where(same_game, before["turn"], 0).astype(int)

    def check(bad: Any, why: Callable[[pd.Series], str]) -> None:
        def explain(row: pd.Series) -> str:
            earlier = f" The move before it is at {place(rows.iloc[row.name - 1])}."
            return why(row) + earlier * bool(same_game[row.name])

        refuse(rows, bad, explain)

    total, same_turn = rows["turn_total"], gap == 0
    check(
        ~same_turn & (total > 0),
        lambda row: f"turn {row['turn']} starts at turn_total {row['turn_total']}, not at 0.",
    )
    check(
        same_turn & (before["action"] != ROLL),
        lambda row: f"turn {row['turn']} goes on after a {before['action'][row.name]}.",
    )
    step = total - before["turn_total"]
    check(
        same_turn & ~step.between(_LEAST_FACE, SIDES),
        lambda row: f"turn_total rises by {step[row.name]:.0f}, but one die adds 2 to 6.",
    )
    rolled = points_rolled(rows).shift()
    check(
        same_turn & rolled.notna() & (step != rolled),
        lambda row: f"turn_total does not follow from the face {before['faces'][row.name]}.",
    )
    wrong = _impossible_scores(race, rows, before, same_game, gap, rolled)
    names = ["score", *rival_columns(rows)]
    check(
        wrong.any(axis=1),
        lambda row: (
            f"{(name := names[wrong[row.name].argmax()])} is {row[name]}, "
            f"which the play before turn {row['turn']} cannot have left."
        ),
    )


def _impossible_scores(
    race: Race,
    rows: pd.DataFrame,
    before: pd.DataFrame,
    same_game: np.ndarray,
    gap: np.ndarray,
    rolled: pd.Series,
) -> np.ndarray:
    """Shape (rows, players), the mover first."""
    scores = scores_of(rows, race.players)
    # Where each player stood in the row before: 0 for its mover, 1 for the next, and so on.
    stood = (np.arange(race.players) + gap[:, None]) % race.players
    earlier = np.take_along_axis(np.roll(scores, 1, axis=0), stood, axis=1)
    gain = scores - earlier * same_game[:, None]
    unlogged = np.where(stood == 0, race.players, stood) < gap[:, None]
    moved = (stood == 0) & (same_game & (gap > 0))[:, None]

    commits = (before["action"] == COMMIT).to_numpy()
    held = np.where(before["action"] == HOLD, before["turn_total"], 0)
    dice, known = before["dice"].to_numpy(dtype=float, na_value=0), commits & rolled.notna()
    least = np.where(known, rolled, np.where(commits, _LEAST_FACE * dice, held))[:, None] * moved
    most = np.where(known, rolled, np.where(commits, SIDES * dice, held))[:, None] * moved
    may_bust = (commits & ~known).to_numpy()[:, None] & moved
    possible = (gain >= least) & ((gain <= most) | unlogged)
    return np.asarray(~(possible | (may_bust & ((gain == 0) | (unlogged & (gain > 0))))))
