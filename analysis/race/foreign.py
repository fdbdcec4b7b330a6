"""Brings other labs' free-roll logs into our form: a row for each roll and each hold.

They may leave out a turn's opening roll, which is no choice, or end with a hold at the goal, which
our rules make unnecessary, or have one row for a whole turn. A row that is added here says so in
the column `restored`. The audit then checks the result like any other log.

A turn that is given as one row is its last move. With `faces`, the rolls before it follow. Without
them, the totals on the way are drawn at random among those that fit, each as likely as the die
makes it. The last die before a hold is weighted by its score, since a larger one is likelier to
have crossed the player's aim. An unweighted draw would put aims a quarter of a point too high.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.logs.moves import codes
from analysis.logs.rows import FILE, count, refuse
from analysis.race.codebook import (
    BUST,
    DEDUCED,
    DICE_UNKNOWN,
    DRAWN,
    FREE_ROLL,
    MOST_DICE,
    MOST_GOAL,
    RESTORED,
    STAKES_UNKNOWN,
)
from analysis.race.log import is_assigned_turn
from solver.race.die import Die, as_die
from solver.race.rules import HOLD, ROLL

_MOST_BUSTS_IN_A_ROW: Final = 60
_NOT_KNOWN: Final = {"dice": pd.NA, "faces": "", "time": "", "seconds": np.nan, "advice": ""}


def in_our_form(log: pd.DataFrame) -> pd.DataFrame:
    """`log` is in order of play, with `method`, `die`, `players` and `seat`."""
    log = log.assign(action=log["action"].replace(BUST, ROLL))
    return _without_winning_holds(_with_opening_rolls(_with_turns_spelled_out(log)))


def restoration_warnings(log: pd.DataFrame) -> Iterator[str]:
    """What a reader of the results must know about the rows that were added."""
    if RESTORED not in log:
        return
    if deduced := int((log[RESTORED] == DEDUCED).sum()):
        yield (
            f"The log has no row for {count(deduced, 'roll')}. They follow from its other rows, "
            f"and were added. The column {RESTORED} marks them."
        )
    if passes := int(((log["action"] == HOLD) & (log["turn_total"] == 0)).sum()):
        yield (
            f"The log has {count(passes, 'hold')} at a turn total of 0, read as passing without a "
            "roll. If those turns bust, their action must be bust."
        )
    if drawn := int((log[RESTORED] == DRAWN).sum()):
        yield (
            f"The log gives turns' ends without their dice, so {count(drawn, 'roll')} on the way "
            "were drawn at random among those that fit. Where subjects stopped is as logged, but "
            "counts of choices and of errors are approximate."
        )
    if STAKES_UNKNOWN in log:
        yield (
            "No bust in the log says how many points were at stake, so it cannot give the dice a "
            "turn. The bias allows for long turns having bust more often."
        )


def _with_turns_spelled_out(log: pd.DataFrame) -> pd.DataFrame:
    """A file has a row for each turn if none of its free-roll turns has two."""
    free = log["method"] == FREE_ROLL
    second_row = pd.Series(codes(log["game"], log["turn"])).duplicated()
    by_turn = free & ~log[FILE].isin(log.loc[free & second_row, FILE].unique())
    by_turn &= ~is_assigned_turn(log)
    if not by_turn.any():
        return log
    uncounted = (
        by_turn
        & log["dice"].isna()
        & (log["faces"].str.split().str.len() <= (log["action"] == ROLL))
    )
    if uncounted[log["turn_total"] > 0].any():
        log = log.assign(**{DICE_UNKNOWN: uncounted.astype(int)})
        # A game's last roll may have won.
        busts = by_turn & (log["action"] == ROLL) & log["game"].duplicated(keep="last")
        telling = busts & ((log["turn_total"] > 0) | log["dice"].notna())
        silent = set(log.loc[busts, FILE]) - set(log.loc[telling, FILE])
        if (unknown := uncounted & log[FILE].isin(silent)).any():
            log = log.assign(**{STAKES_UNKNOWN: unknown.astype(int)})
    moves = pd.DataFrame(turn_moves(log[by_turn])).set_index("row")
    rows = _marked(log).loc[moves.index].reset_index(drop=True)
    added = (moves[RESTORED] != "").to_numpy()
    rows.loc[added, [*_NOT_KNOWN, "next_face"]] = [*_NOT_KNOWN.values(), pd.NA]
    rows = rows.assign(**moves.reset_index(drop=True), dice=pd.NA).astype(log.dtypes)
    return _merged(log[~by_turn], rows.set_axis(moves.index))


def _with_opening_rolls(log: pd.DataFrame) -> pd.DataFrame:
    """A game lacks them if it has choices, and none of those follows a roll at 0."""
    opens = ~pd.Series(codes(log["game"], log["turn"])).duplicated()
    later = (log["method"] == FREE_ROLL) & (log["turn_total"] > 0) & ~is_assigned_turn(log)
    if not (opens & later).any():
        return log
    follows = ~opens & (log["turn_total"].shift() == 0)
    firsts = log[opens & later & ~log["game"].isin(log.loc[follows, "game"].unique())]
    faces = [_face(*pair) for pair in zip(firsts["die"], firsts["turn_total"], strict=True)]
    openings = _rolls_at_zero(firsts).assign(faces=faces).query("faces != ''")
    busts = _first_roll_busts(log[log["game"].isin(openings["game"].unique())])
    return _merged(log, openings, busts)


def _first_roll_busts(log: pd.DataFrame) -> pd.DataFrame:
    """In a log of choices alone, a turn with no row and no points can only have bust at once.

    That holds only in games where every seat's moves are logged.
    """
    seats = log.drop_duplicates(["game", "seat"])
    row_of = dict(zip(zip(seats["game"], seats["seat"], strict=True), seats.index, strict=True))
    log = log[log.groupby("game")["seat"].transform("nunique") == log["players"]]
    names = ["score", *(f"rival_{k}" for k in range(1, max(log["players"], default=1)))]
    ends: dict[str, tuple[int, list[int]]] = {}
    found: list[dict[str, Any]] = []
    for move in log[["game", "turn", "players", "action", "turn_total", *names]].itertuples():
        players, game, turn = move.players, move.game, move.turn
        by_seat = _rotated([getattr(move, name) for name in names[:players]], 1 - turn)
        last_turn, left = ends.get(game, (0, [0] * players))
        if by_seat == left and turn - last_turn <= _MOST_BUSTS_IN_A_ROW:
            for missing in range(last_turn + 1, turn):
                scores = dict(zip(names, _rotated(by_seat, missing - 1), strict=False))
                like = row_of[game, (missing - 1) % players + 1]
                found.append({"like": like, "before": move.Index, "turn": missing, **scores})
        by_seat[(turn - 1) % players] += move.turn_total * (move.action == HOLD)
        ends[game] = turn, by_seat
    if not found:
        return log.iloc[:0]
    busts = pd.DataFrame(found)
    rows = _rolls_at_zero(log.loc[busts.pop("like")]).reset_index(drop=True)
    rows = rows.assign(**busts.drop(columns="before"), plan=pd.NA).astype(log.dtypes)
    return rows.assign(faces=[_face(die, 0) for die in rows["die"]]).set_axis(busts["before"])


def _without_winning_holds(log: pd.DataFrame) -> pd.DataFrame:
    """The roll before such a hold has won already. Its face is filled in to show that."""
    wins = (log["action"] == HOLD) & (log["score"] + log["turn_total"] >= log["goal"])
    if not wins.any():
        return log
    log, same = log.copy(), ["game", "turn", "score", *log.filter(regex=r"^rival_\d+$")]
    cells = log[[*same, "turn_total", "action", "die", "faces"]].fillna(-1)
    holds = np.flatnonzero(wins & ~log["game"].duplicated(keep="last") & log["game"].duplicated())
    pairs = (cells.iloc[at].to_dict("records") for at in (holds - 1, holds))
    faces = {}
    for at, roll, hold in zip(holds, *pairs, strict=True):
        step = hold["turn_total"] - roll["turn_total"]
        face = _face(roll["die"], step) if step else ""
        same_turn = roll["action"] == ROLL and all(roll[name] == hold[name] for name in same)
        if face and same_turn and _scores(roll["die"], roll["faces"] or face, step):
            faces[at - 1] = roll["faces"] or face
    log.loc[list(faces), "faces"] = list(faces.values())
    return log.drop([at + 1 for at in faces]).reset_index(drop=True)


def _face(die: str, points: int) -> str:
    """The first face that scores this much, or "" if none does."""
    scores = as_die(die)
    return str(scores.index(points) + 1) if points in scores else ""


def _scores(die: str, face: str, points: int) -> bool:
    return face in [str(at) for at, score in enumerate(as_die(die), 1) if score == points]


def _rotated(scores: list[int], places: int) -> list[int]:
    places %= len(scores)
    return scores[places:] + scores[:places]


def _rolls_at_zero(like: pd.DataFrame) -> pd.DataFrame:
    cells = {**_NOT_KNOWN, "next_face": pd.NA, "turn_total": 0, "action": ROLL}
    return like.assign(**cells).astype(like.dtypes).assign(**{RESTORED: DEDUCED})


def _marked(log: pd.DataFrame) -> pd.DataFrame:
    return log if RESTORED in log else log.assign(**{RESTORED: ""})


def _merged(*parts: pd.DataFrame) -> pd.DataFrame:
    """In order of play. Each added row has the index of the row that it goes before."""
    log = pd.concat([_marked(part) for part in parts if len(part)]).rename_axis("row")
    log = log.sort_values(["row", "turn", "turn_total"], kind="stable").reset_index(drop=True)
    return log if (log[RESTORED] != "").any() else log.drop(columns=RESTORED)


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
