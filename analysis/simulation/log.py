"""A simulated study's decision log."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
import pandas as pd

from analysis.race.codebook import COMMIT, PLAN
from analysis.simulation.arms import Arm, race_of
from analysis.simulation.games import COMPUTER
from solver.race.arrays import Ints
from solver.race.die import die_text
from solver.race.rules import HOLD, METHODS, ROLL

_ACTIONS: Final = [HOLD, ROLL, COMMIT, PLAN]
_EMPTY: Final = -1


def decision_log(cohorts: Sequence[Sequence[Arm]]) -> pd.DataFrame:
    """The arms of one cohort have the same people and matching groups."""
    arms = [arm for cohort in cohorts for arm in cohort]
    rivals = max(arm.tables.shape[1] for arm in arms) - 1
    pieces: list[dict[str, Any]] = []
    groups = people = games = 0
    for cohort in cohorts:
        for arm in cohort:
            pieces.append(_columns(arm, len(pieces), rivals, groups, people, games))
            games += len(arm.tables)
        groups, people = groups + int(cohort[0].group.max()) + 1, people + len(cohort[0].group)
    columns = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    dice = pd.Categorical([die_text(race_of(arm.treatment).die, " ") for arm in arms])
    columns["die"] = dice.codes[columns["treatment"]]
    labels = {
        "treatment": [arm.label for arm in arms],
        "cluster": _numbered("group-", groups),
        "participant": ["computer", *subject_labels(people)],
        "game": _numbered("game-", games),
        "action": _ACTIONS,
        "actor": ["simulated", "computer"],
        "method": METHODS,
        "die": dice.categories,
    }
    coded = {name: pd.Categorical.from_codes(columns[name], labels[name]) for name in labels}
    optional = ["dice", "plan", "next_face", *(f"rival_{k}" for k in range(2, rivals + 1))]
    gaps = {n: pd.arrays.IntegerArray(columns[n], columns[n] == _EMPTY) for n in optional}
    return pd.DataFrame(columns | coded | gaps, copy=False)


def _columns(
    arm: Arm, index: int, rivals: int, groups: int, people: int, games: int
) -> dict[str, Any]:
    """Labels as codes that follow on from the earlier arms'."""
    race, played = race_of(arm.treatment), arm.played
    seat = (played.turn - 1) % race.players
    mover, anyone = arm.tables[played.game, seat], arm.tables.max(axis=1)[played.game]
    by_person = mover != COMPUTER

    def every(value: int) -> Ints:
        return np.full(len(seat), value)

    def where_given(values: Ints) -> Ints:
        return np.where(values > 0, values, _EMPTY)

    named = {"dice": every(_EMPTY), "plan": where_given(played.plan * by_person)}
    action = np.where(played.held, _ACTIONS.index(HOLD), _ACTIONS.index(ROLL))
    if race.turns.column:
        named[race.turns.column] = played.option
        action = every(_ACTIONS.index(race.turns.actions[0]))
    return {
        "treatment": every(index),
        "cluster": groups + arm.group[anyone],
        "participant": np.where(by_person, 1 + people + mover, 0),
        "game": games + played.game,
        "goal": every(race.goal),
        "turn": played.turn,
        "score": played.scores[:, 0],
        **{
            f"rival_{k}": played.scores[:, k] if k < race.players else every(_EMPTY)
            for k in range(1, rivals + 1)
        },
        "turn_total": played.turn_total,
        "action": action,
        "dice": named["dice"],
        "actor": (~by_person).astype(np.int8),
        "max_dice": every(race.max_dice),
        "method": every(METHODS.index(race.method)),
        "players": every(race.players),
        "game_number": arm.game_number[played.game],
        "rolled": played.rolled,
        "part": arm.part[anyone],
        "plan": named["plan"],
        "next_face": where_given(arm.next_face * by_person),
        "assigned": every(int(arm.assigned)),
        "self_chosen": every(int(arm.self_chosen)),
    }


def subject_labels(people: int) -> list[str]:
    return _numbered("simulated-", people)


def _numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]
