"""Where playing to win parts from maximising the expected score.

Two players who both maximise the expected score are followed through every game that the dice can
give them. At each choice, their placement is held against the one that wins most often.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from solver.coins.expected import FACES, best_coin
from solver.coins.rules import Position
from solver.coins.stages import SheetsStage, Stages
from solver.coins.to_win import (
    TOLERANCE,
    Chances,
    WinSolution,
    best_by_roll,
    card_by_roll,
    outcomes,
)
from solver.rules import SIDES


class Parting(NamedTuple):
    row: int
    share: float
    """Of the row's choices, those where another coin wins more often."""
    lost: float
    """The win probability that a player gives up in this row, on average."""
    costliest: Position | None
    """The position where most is given up, if there is any."""


def partings(solution: WinSolution) -> list[Parting]:
    by_row = groupby(_reached(solution.stages), lambda reached: reached[0].row)
    return [_parting(solution, row, reached) for row, reached in by_row]


def _parting(
    solution: WinSolution, row: int, reached: Iterator[tuple[SheetsStage, Chances]]
) -> Parting:
    stages = solution.stages
    choices = parted = lost = 0.0
    most, costliest = TOLERANCE, None
    for stage, chances in reached:
        if len(set(stage.free)) == 1:
            continue
        leads = stages.leads(stage)
        by_coin = outcomes(stages, solution.table, stage, leads)
        loss = np.abs(best_by_roll(stage, by_coin) - card_by_roll(stage, by_coin))
        open_chances = chances[1:]
        choices += chances.sum()
        parted += ((loss > TOLERANCE).sum(axis=0) * open_chances).sum() / SIDES
        lost += (loss.sum(axis=0) * open_chances).sum() / SIDES
        loss *= open_chances > 0
        face, lead = divmod(int(loss.argmax()), len(leads))
        if loss[face, lead] > most:
            most, costliest = loss[face, lead], stages.position(stage, leads[lead], face + 1)
    return Parting(row, float(parted / choices) if choices else 0.0, float(lost / 2), costliest)


def _reached(stages: Stages) -> Iterator[tuple[SheetsStage, Chances]]:
    """Each stage met, with the chance of meeting it decided, and then at each open lead."""
    turn = {stages.start: np.array([0.0, 1.0])}
    while stages.end not in turn:
        yield from turn.items()
        before, turn = turn, {}
        for stage, chances in before.items():
            lowest = stages.leads(stage).start
            for roll in FACES:
                coin = best_coin(stage.free, roll)
                after = stages.after(stage, coin)
                leads = stages.leads(after)
                if after not in turn:
                    turn[after] = np.zeros(1 + len(leads))
                _add(turn[after], chances / SIDES, lowest + stage.sign * roll * coin - leads.start)


def _add(target: Chances, source: Chances, shift: int) -> None:
    """Adds the open leads' chances `shift` places up. Those that fall outside are decided."""
    inside = source[1:][max(-shift, 0) : max(len(target) - 1 - shift, 0)]
    target[1:][max(shift, 0) :][: len(inside)] += inside
    target[0] += source.sum() - inside.sum()
