"""Spells out a free-roll turn that a log gives as one row.

The row is the turn's last move. With `faces`, the rolls before it follow. Without them, the totals
on the way are drawn at random among those that fit, each as likely as the die makes it. The last
die before a hold is weighted by its score, since a larger one is likelier to have crossed the
player's aim. With the usual die, an unweighted draw would put aims a quarter of a point too high.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from analysis.logs.rows import refuse
from analysis.race.codebook import DEDUCED, DRAWN, MOST_DICE, MOST_GOAL, RESTORED
from solver.race.die import Die, as_die
from solver.race.rules import HOLD, ROLL


class _ImpossibleTurn(ValueError):
    pass


def turn_moves(turns: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each move's `row` in `turns`, and its turn_total, action, faces and `restored`."""
    cells = turns[["game", "goal", "score", "turn_total", "action", "faces", "die"]].assign(
        dice=turns["dice"].fillna(0),
        # From the game's own numbers, so that new labels or other games change no draw.
        seed=(turns["turn"] * (turns["score"] + turns["turn_total"]))
        .groupby(turns["game"])
        .transform("sum"),
    )
    game, chance, problems = None, Random(), {}
    for turn in cells.itertuples():
        if turn.game != game:
            game, chance = turn.game, Random(turn.seed)
        try:
            for total, action, faces, restored in _moves(turn, chance):
                move = {"turn_total": total, "action": action, "faces": faces, RESTORED: restored}
                yield {"row": turn.Index, **move}
        except _ImpossibleTurn as problem:
            problems[turn.Index] = str(problem)
    refuse(
        turns,
        turns.index.isin(problems),
        lambda row: f"{problems[row.name]} No turn has two rows, so each row is read as a turn.",
    )


def _moves(turn: Any, chance: Random) -> list[tuple[int, str, str, str]]:
    faces, total = turn.faces.split(), turn.turn_total
    if len(faces) > (turn.action == ROLL):
        return _from_faces(turn, faces)
    scoring_dice = max(turn.dice - (turn.action == ROLL), 0)
    if not total and not scoring_dice:
        return [(0, turn.action, turn.faces, "")]
    totals = _drawn_totals(turn, scoring_dice, chance)
    rolls = [(at, ROLL, "", DRAWN if at else DEDUCED) for at in totals[:-1]]
    return [*rolls, (totals[-1], turn.action, turn.faces, "" if total else DRAWN)]


def _from_faces(turn: Any, faces: list[str]) -> list[tuple[int, str, str, str]]:
    points = {str(face): score for face, score in enumerate(as_die(turn.die), 1)}
    if not set(faces) <= set(points):
        raise _ImpossibleTurn(
            f"faces is {turn.faces[:40]!r}, but they run from 1 to {len(points)}."
        )
    totals = list(accumulate((points[face] for face in faces), initial=0))
    moves = [(total, ROLL, face, DEDUCED) for total, face in zip(totals, faces, strict=False)]
    if turn.action != ROLL:
        moves.append((totals[-1], turn.action, "", ""))
    # A turn that ends in a roll may state the points at stake, or those that it scored.
    stated = {totals[-1]} if turn.action != ROLL else {0, *totals[-2:]}
    if turn.turn_total not in stated or not all(points[face] for face in faces[: len(moves) - 1]):
        raise _ImpossibleTurn(
            f"the faces {turn.faces[:40]} cannot end in a {turn.action} at {turn.turn_total}."
        )
    return [*moves[:-1], (*moves[-1][:3], "")]


def _drawn_totals(turn: Any, dice: int, chance: Random) -> list[int]:
    """The turn totals from 0 on. `dice` is how many scored, or 0 if the log does not say."""
    die, needed, total = as_die(turn.die), turn.goal - turn.score, turn.turn_total
    scores = [score for score in die if score]
    reach = _reach(die)
    if dice > MOST_DICE or not 0 < needed <= MOST_GOAL:
        raise _ImpossibleTurn(f"no turn from a score of {turn.score} has {dice or 'any'} dice.")
    if not total and turn.action == ROLL and reach[dice, :needed].any():
        total = chance.choices(range(needed), reach[dice, :needed].tolist())[0]
    totals, counted = [total], dice > 0
    aimed = turn.action == HOLD and total < needed
    while totals[-1] or dice > 0:
        dice -= 1
        row = reach[dice if counted else -1]
        earlier = [totals[-1] - score for score in scores if 0 <= totals[-1] - score < needed]
        weights = [row[at] * (total - at if aimed else 1) for at in earlier]
        if not any(weights):
            how_many = f"the {turn.dice} dice" if counted else "any dice"
            raise _ImpossibleTurn(f"turn_total is {total}, which {how_many} cannot have come to.")
        totals.append(chance.choices(earlier, weights)[0])
        aimed = False
    return totals[::-1]


@lru_cache(maxsize=8)
def _reach(die: Die) -> np.ndarray:
    """[k, t] is the chance that k dice come to t with no bust. The last row is for any k."""
    one = np.bincount(die) / len(die)
    one[0] = 0
    rows = [np.eye(1, MOST_GOAL)[0]]
    while len(rows) <= MOST_GOAL:
        rows.append(np.convolve(rows[-1], one)[:MOST_GOAL])
    return np.vstack([*rows[: MOST_DICE + 1], np.sum(rows, axis=0)])
