"""Brings other labs' free-roll logs into our form: a row for each roll and each hold.

They may leave out a turn's opening roll, which is no choice, or end with a hold at the goal, which
our rules make unnecessary, or have one row for a whole turn. A row that is added here says so in
the column `restored`. The audit then checks the result like any other log.
"""

from collections.abc import Iterator
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.logs.moves import codes
from analysis.logs.rows import FILE, count
from analysis.race.codebook import BUST, DEDUCED, DRAWN, FREE_ROLL, RESTORED
from analysis.race.foreign_turns import turn_moves
from solver.race.die import as_die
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
            "counts of choices and of errors are approximate. Unless the column dice counts each "
            "turn's dice, subjects who throw a fixed number seem to have an aim, and too low a one."
        )
        if not ((log["action"] == ROLL) & (log["turn_total"] > 0) & (log[RESTORED] == "")).any():
            yield (
                "No bust in the log says how many points were at stake. Long turns bust more "
                "often, so without that, subjects whose aims vary seem more cautious than they are."
            )


def _with_turns_spelled_out(log: pd.DataFrame) -> pd.DataFrame:
    """A file has a row for each turn if none of its free-roll turns has two."""
    free = log["method"] == FREE_ROLL
    second_row = pd.Series(codes(log["game"], log["turn"])).duplicated()
    by_turn = free & ~log[FILE].isin(log.loc[free & second_row, FILE].unique())
    if not by_turn.any():
        return log
    moves = pd.DataFrame(turn_moves(log[by_turn])).set_index("row")
    rows = _marked(log).loc[moves.index].reset_index(drop=True)
    added = (moves[RESTORED] != "").to_numpy()
    rows.loc[added, [*_NOT_KNOWN, "next_face"]] = [*_NOT_KNOWN.values(), pd.NA]
    rows = rows.assign(**moves.reset_index(drop=True), dice=pd.NA).astype(log.dtypes)
    return _merged(log[~by_turn], rows.set_axis(moves.index))


def _with_opening_rolls(log: pd.DataFrame) -> pd.DataFrame:
    """A game lacks them if it has choices, and none of those follows a roll at 0."""
    opens = ~pd.Series(codes(log["game"], log["turn"])).duplicated()
    later = (log["method"] == FREE_ROLL) & (log["turn_total"] > 0)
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
