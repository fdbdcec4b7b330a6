"""Checks that a log could have come from the rules. A game may stop at any move.

Whole turns may be missing, as in a log of one side only, provided that the rest adds up.
For speed, the checks run on whole columns, and only a plan's dice are played through the rules.
Property tests hold the rest to the rules' own state machine, by every method and with random dice.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs.moves import codes, first_of, refuse_repeats
from analysis.logs.order import check_constant
from analysis.logs.rows import FILE, LINE, place, refuse
from analysis.race.codebook import COMMIT, PLAN
from analysis.race.foreign import in_our_form
from analysis.race.log import (
    by_race,
    faces_in,
    is_assigned_turn,
    normalise,
    points_rolled,
    rival_columns,
    scores_of,
)
from solver.race.rules import HOLD, ROLL, Race, RaceState
from solver.rules import CHANCE, FORFEIT


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    """The normalised and audited log."""
    log = in_our_form(normalise(frame))
    audit(log)
    return log


def audit(log: pd.DataFrame) -> None:
    """Raises InputError, naming the file and line, at an impossible or repeated row."""
    for name in ("method", "die"):
        check_constant(log, name, "game")
    races = [(race, rows.reset_index(drop=True)) for race, rows in by_race(log)]
    for race, rows in races:
        _check_moves(race, rows)
        _check_plans(race, rows)
    _check_games(log)
    refuse_repeats(log, ["goal", "turn", "score", "rival_1", "turn_total", "action", "dice"])
    for race, rows in races:
        _check_sequence(race, rows)


def missing_turns(log: pd.DataFrame) -> int:
    """How many turns are absent before the last one logged of each game."""
    turns = log.groupby("game", sort=False)["turn"]
    return int((turns.max() - turns.nunique()).sum())


def _check_moves(race: Race, log: pd.DataFrame) -> None:
    def check(bad: Any, why: str) -> None:
        refuse(log, bad, lambda row: why.format_map(row))

    commits, total, dice = log["action"] == COMMIT, log["turn_total"], log["dice"].fillna(0)
    for name in ["score", *rival_columns(log)]:
        check(log[name] >= log["goal"], f"{name} is {{{name}}}, so the game to {{goal}} was over.")
    check(
        log["score"] + total >= log["goal"],
        "score {score} plus turn_total {turn_total} reaches the goal of {goal}, which wins.",
    )
    check(
        ~log["action"].isin([*race.turns.actions, FORFEIT]),
        "the action is {action}, but the method of game {game!r} is {method}.",
    )
    least = min(_scoring(race))
    check(
        total.between(1, least - 1),
        f"turn_total is {{turn_total}}, but a die that is no bust scores {least} or more.",
    )
    check(
        race.turns.lottery & (total > 0),
        "turn_total is {turn_total}, but it is 0 for a commitment or a plan.",
    )
    check(
        log["next_face"].notna() & ~log["next_face"].between(1, len(race.die)),
        f"next_face is {{next_face}}, but the faces run from 1 to {len(race.die)}.",
    )
    check(commits & log["dice"].isna(), "dice is empty, but a commitment needs a number of dice.")
    check(
        commits & ((dice < 1) | (dice > log["max_dice"])),
        "dice is {dice}, but a commitment is to 1 to {max_dice} dice (the column max_dice).",
    )
    check(
        ~commits & (dice > (log["action"] == ROLL).astype(int)),
        "dice is {dice}, but the action is {action}, not commit.",
    )


def _check_plans(race: Race, log: pd.DataFrame) -> None:
    plans = log[log["action"] == PLAN]
    refuse(
        plans,
        ~plans["plan"].fillna(0).between(1, race.goal),
        lambda _: f"a turn by plan needs a plan from 1 to the goal of {race.goal}.",
    )
    # An export can catch a game's last turn while its dice are still rolling.
    last = ~log["game"].duplicated(keep="last")[plans.index]
    turns = list(zip(plans["score"], plans["plan"], plans["faces"], last, strict=True))
    follows = {turn: _follows_plan(race, *turn) for turn in set(turns)}
    refuse(
        plans,
        [not follows[turn] for turn in turns],
        lambda row: (
            f"the faces {row['faces'][:60]} do not stop at the plan of {row['plan']}, "
            "a bust or the goal."
        ),
    )


def _follows_plan(race: Race, score: int, plan: int, cell: str, may_be_unfinished: bool) -> bool:
    faces = faces_in(cell, race)
    state = RaceState((score, *[0] * (race.players - 1)), plan=plan)
    for face in faces:
        if not state.plan:
            return False
        state = race.apply(state, CHANCE, ROLL, [face])
    return not (faces and state.plan) or may_be_unfinished


def _scoring(race: Race) -> list[int]:
    return sorted(set(race.die) - {0})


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
    for name in ("goal", "players", "max_dice", "treatment", "assigned"):
        check_constant(log, name, "game")


def _check_sequence(race: Race, rows: pd.DataFrame) -> None:
    """Compares each move with the one before it in its game."""
    before = rows[
        [FILE, LINE, "game", "turn", "turn_total", "action", "dice", "plan", "faces"]
    ].shift()
    same_game = (rows["game"] == before["game"]).to_numpy()
    gap = rows["turn"].to_numpy() - np.where(same_game, before["turn"], 0).astype(int)

    def check(bad: Any, why: Callable[[pd.Series], str]) -> None:
        def explain(row: pd.Series) -> str:
            earlier = f" The move before it is at {place(rows.iloc[row.name - 1])}."
            return why(row) + earlier * bool(same_game[row.name])

        refuse(rows, bad, explain)

    total, same_turn = rows["turn_total"], gap == 0
    check(
        ~same_turn & (total > 0) & ~is_assigned_turn(rows),
        lambda row: f"turn {row['turn']} starts at turn_total {row['turn_total']}, not at 0.",
    )
    check(
        same_turn & (before["action"] != ROLL),
        lambda row: f"turn {row['turn']} goes on after a {before['action'][row.name]}.",
    )
    step = total - before["turn_total"]
    check(
        same_turn & ~step.isin(_scoring(race)),
        lambda row: f"turn_total rises by {step[row.name]:.0f}, but the die is {row['die']}.",
    )
    check(
        same_turn & (rows["plan"] != before["plan"]).fillna(False),
        lambda row: f"plan is {row['plan']}, but this turn began with {before['plan'][row.name]}.",
    )
    rolled = points_rolled(rows).shift()
    check(
        same_turn & rolled.notna() & (step != rolled),
        lambda row: f"turn_total does not follow from the face {before['faces'][row.name]}.",
    )
    wrong = _impossible_scores(race, rows, before, same_game, gap, rolled)
    wrong[~same_game & (rows["assigned"] == 1)] = False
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

    least, most, may_bust = (side[:, None] * moved for side in _banked(race, before, rolled))
    possible = (gain >= least) & ((gain <= most) | unlogged)
    return np.asarray(~(possible | (may_bust & ((gain == 0) | (unlogged & (gain > 0))))))


def _banked(
    race: Race, moves: pd.DataFrame, rolled: pd.Series
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The least and the most that a turn ending in each move banked, and whether 0 could be too."""
    if race.turns.column is None:
        held = np.where(moves["action"] == HOLD, moves["turn_total"], 0)
        return held, held, np.zeros(len(moves), bool)
    chosen = moves["action"].isin(race.turns.actions).to_numpy()
    option = moves[race.turns.column].to_numpy(dtype=float, na_value=0)
    low, high = min(_scoring(race)), max(race.die)
    least, most = (
        (low * option, high * option) if race.turns.in_dice else (option, option - 1 + high)
    )
    known = rolled.notna().to_numpy()
    least, most = (np.where(known, rolled, end) * chosen for end in (least, most))
    return least, most, chosen & ~known
