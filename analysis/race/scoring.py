"""Scores each move against the solution, by its action values: the best play is no threshold."""

from collections.abc import Iterator
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.behaviour.turns import Positions
from analysis.logs.moves import REASONS, codes
from analysis.logs.rows import FILE, LINE
from analysis.race.codebook import DECISIONS
from analysis.race.log import by_race, is_choice, scores_of
from design.codebook import Codebook, Column
from solver import Race, Solution, solve
from solver.race.rules import HOLD, ROLL
from solver.rules import FORFEIT

TOLERANCE: Final = 1e-9
"""A choice that loses no more win probability than this is no error."""

_VALUES_AT_ONCE = 2_000_000

DERIVED: Final = (
    Column("counted", "flag", "1 for a choice that the estimates use."),
    Column("excluded", "choice", "Why the move is left out, if it is.", choices=tuple(REASONS)),
    Column("choice", "flag", "1 for a choice; a turn's opening roll and a forfeit are none."),
    Column("hold", "number", "1 for a hold and 0 for a roll; empty for other moves."),
    Column(
        "best",
        "whole",
        "The best number of dice, the best plan, or the least total at which to hold.",
    ),
    Column(
        "benchmark", "number", "The equilibrium's aim in points, from which shortfall is taken."
    ),
    Column("distance", "whole", "The turn total, the number of dice or the plan, minus best."),
    Column("interior", "flag", "1 where one can err toward both caution and boldness."),
    Column("best_is_hold", "number", "1 where holding is best; empty for a commitment or a plan."),
    Column("win_probability", "number", "The mover's chance to win with best play from here."),
    Column("loss", "number", "Win probability lost, under the most lenient equilibrium found."),
    Column(
        "too_cautious",
        "flag",
        "1 for a hold, too few dice or too low a plan that lost win probability.",
    ),
    Column(
        "too_bold",
        "flag",
        "1 for a roll, too many dice or too high a plan that lost win probability.",
    ),
    Column("flagged", "flag", "1 where several equilibria were found at these scores."),
    Column("lead", "whole", "The mover's score minus the best rival's."),
    Column("after_bust", "flag", "1 if the mover's last turn in this game ended in a bust."),
)

SCORED: Final = Codebook(
    "scored_decisions.csv",
    "Moves of the race, scored against the equilibrium",
    (
        *DECISIONS.columns,
        Column("players", "whole", "Players in the game."),
        Column(
            "restored",
            "choice",
            "For a roll that the log left out: whether it was deduced or drawn.",
            choices=("deduced", "drawn"),
        ),
        Column("dice_unknown", "flag", "1 where the log gave a turn's total, and not its dice."),
        Column("stakes_unknown", "flag", "1 where no bust in the log says what was at stake."),
        Column("flags", "label", "The mover's screening flags from the session."),
        Column("screened_out", "flag", "1 if the design leaves the mover out for such a flag."),
        *DERIVED,
        Column(FILE, "text", "The file that the move was read from."),
        Column(LINE, "whole", "Its line in that file."),
    ),
)


def score(log: pd.DataFrame) -> pd.DataFrame:
    """The log with each move's values. Practice is not scored, so its races are never solved."""
    playing = log[log["practice"] == 0]
    parts = [part for race, rows in by_race(playing) for part in _score_race(race, rows)]
    values = pd.concat(parts) if parts else pd.DataFrame(columns=list(_TYPES))
    values = values.reindex(log.index)
    flags = [name for name, kind in _TYPES.items() if kind == "bool"]
    values = values.assign(**{name: values[name].eq(True) for name in flags}).astype(_TYPES)
    rivals = log.filter(regex=r"^rival_\d+$").max(axis=1)
    return log.assign(
        choice=is_choice(log),
        hold=log["action"].map({HOLD: 1.0, ROLL: 0.0}),
        **values,
        lead=(log["score"] - rivals).astype("int64"),
        after_bust=_after_bust(log),
    )


def batches(race: Race, rows: pd.DataFrame) -> Iterator[tuple[Positions, pd.DataFrame, np.ndarray]]:
    """The rows' distinct positions, a batch at a time, with their rows and each one's place."""
    scores = scores_of(rows, race.players)
    position = codes(*scores.T)
    distinct = scores[np.unique(position, return_index=True)[1]]
    size = _VALUES_AT_ONCE // max(race.goal, race.max_dice)
    for batch, own in pd.Series(position).groupby(position // size):
        positions = Positions(solve(race), distinct[batch * size : (batch + 1) * size])
        yield positions, rows.iloc[own.index], own.to_numpy() % size


def options_taken(race: Race, rows: pd.DataFrame) -> np.ndarray:
    """The option that each move names, or 1 for a forfeit. A plan goes no further than the goal."""
    named = rows[race.turns.column].to_numpy(np.int64, na_value=1)
    most = race.max_dice if race.turns.in_dice else race.goal - rows["score"].to_numpy(np.int64)
    return np.asarray(named.clip(1, most))


_TYPES: Final = {
    "best": "Int64",
    "benchmark": "float64",
    "distance": "Int64",
    "interior": "bool",
    "best_is_hold": "float64",
    "win_probability": "float64",
    "loss": "float64",
    "too_cautious": "bool",
    "too_bold": "bool",
    "flagged": "bool",
}


def _score_race(race: Race, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    used = ["score", *rows.filter(regex=r"^rival_\d+$"), "turn_total", "action", "dice", "plan"]
    for positions, own, at in batches(race, rows[used]):
        yield pd.DataFrame(_score_batch(positions, own, at), index=own.index)


def _score_batch(positions: Positions, rows: pd.DataFrame, at: np.ndarray) -> dict[str, Any]:
    solution, choice = positions.solution, is_choice(rows).to_numpy()
    holds = (rows["action"] == HOLD).to_numpy()
    lottery = solution.race.turns.lottery
    taken = options_taken(solution.race, rows) if lottery else rows["turn_total"].to_numpy(np.int64)
    values = [_values(each, positions.scores, at, taken, holds) for each in solution.equilibria()]
    loss = np.min([best - chosen for best, chosen in values], axis=0)
    error = choice & (loss > TOLERANCE)
    distance = taken - positions.best[at]
    cautious = distance < 0 if lottery else holds
    return {
        "best": positions.best[at],
        "benchmark": positions.benchmark[at],
        "distance": np.where(choice, distance, np.nan),
        "interior": positions.interior[at],
        "best_is_hold": np.nan if lottery else positions.values[at, taken] > TOLERANCE,
        "win_probability": values[0][0],
        "loss": np.where(choice, loss * error, np.nan),
        "too_cautious": error & cautious,
        "too_bold": error & ~cautious,
        "flagged": solution.flagged(positions.scores)[at],
    }


def _values(
    solution: Solution, scores: np.ndarray, at: np.ndarray, taken: np.ndarray, holds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The win probability after the best move, and after the one made."""
    if solution.race.turns.lottery:
        by_option = solution.option_values(scores)
        return by_option.max(axis=1)[at], by_option[at, taken - 1]
    hold, roll = (values[at, taken] for values in solution.turn_values(scores))
    return np.maximum(hold, roll), np.where(holds, hold, roll)


def _after_bust(log: pd.DataFrame) -> pd.Series:
    """A turn that ended on a throw, and left the score as it was, ended in a bust."""
    turn = codes(log["game"], log["turn"])
    ends = log.loc[np.diff(turn, append=-1) != 0, ["game", "seat", "turn", "score", "action"]]
    last = ends.groupby(["game", "seat"], sort=False).shift()
    bust = ~last["action"].isin([HOLD, FORFEIT]) & (last["score"] == ends["score"])
    bust &= ends["turn"] - last["turn"] == log.loc[ends.index, "players"]
    return pd.Series(bust.to_numpy()[turn], index=log.index)
