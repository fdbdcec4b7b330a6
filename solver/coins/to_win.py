"""The two-player game played to win, with both sheets in view and a tie counting half.

The game is finite and zero-sum, so backward induction solves it. With V(stage, lead) the first
player's chance before the roll,

    V(stage, lead) = mean over rolls of  max over free coins of  V(stage', lead + roll * coin)

on the first player's turn, and with min and a minus sign on the second's. All the leads of a stage
are done at once, as shifted views of the next stages' arrays.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Final

import numpy as np
from numpy.typing import NDArray

from solver.coins.expected import FACES, best_coin
from solver.coins.rules import CoinGame, Position
from solver.coins.stages import SheetsStage, Stages, check_size
from solver.rules import SIDES

Chances = NDArray[np.float64]
Table = Mapping[SheetsStage, tuple[int, Chances]]
"""For each stage, its lowest open lead, and the first player's chance at each from there up."""

TOLERANCE: Final = 1e-9
"""Placements whose win probabilities differ by no more than this are equally good."""


@dataclass(frozen=True, eq=False)
class WinSolution:
    game: CoinGame
    stages: Stages
    table: Table

    @property
    def first_player_wins(self) -> float:
        return _at(self.table, self.stages.start, 0)

    def placement_values(self, position: Position) -> dict[int, float]:
        """For each free coin, the mover's chance of winning if the roll goes on it."""
        self.game.check(position)
        stage, lead = self.stages.locate(position)
        values = {}
        for coin in stage.free:
            after = self.stages.after(stage, coin)
            first_wins = _at(self.table, after, lead + stage.sign * position.roll * coin)
            values[coin * self.stages.unit] = 1 - first_wins if stage.seat else first_wins
        return values


@lru_cache(maxsize=4)
def solve_to_win(game: CoinGame) -> WinSolution:
    check_size(game)
    stages = Stages(game)
    table = _end(stages)
    for turn in reversed(list(stages.by_turn())):
        table |= {stage: _back_up(stages, table, stage, best_by_roll) for stage in turn}
    return WinSolution(game, stages, table)


def score_maximiser_wins(game: CoinGame, seat: int) -> float:
    """The chance of one who maximises the expected score, against the best reply to that."""
    check_size(game)
    stages = Stages(game)
    table = _end(stages)
    for turn in reversed(list(stages.by_turn())):
        play = card_by_roll if turn[0].seat == seat else best_by_roll
        table = {stage: _back_up(stages, table, stage, play) for stage in turn}
    first_wins = _at(table, stages.start, 0)
    return 1 - first_wins if seat else first_wins


def outcomes(stages: Stages, table: Table, stage: SheetsStage, leads: range) -> dict[int, Chances]:
    """For each free coin, the first player's chance once it takes the roll: (rolls, leads)."""
    by_coin = {}
    for coin in set(stage.free):
        start = leads.start + (-SIDES * coin if stage.seat else coin)
        span = _span(table, stages.after(stage, coin), start, len(leads) + (SIDES - 1) * coin)
        strides = (coin * span.itemsize, span.itemsize)
        shifts: Chances = np.ndarray((SIDES, len(leads)), span.dtype, span, strides=strides)
        by_coin[coin] = shifts[:: stage.sign]
    return by_coin


def best_by_roll(stage: SheetsStage, by_coin: Mapping[int, Chances]) -> Chances:
    return reduce(np.minimum if stage.seat else np.maximum, by_coin.values())


def card_by_roll(stage: SheetsStage, by_coin: Mapping[int, Chances]) -> Chances:
    """As `best_by_roll`, for a mover who maximises the expected score."""
    return np.array([by_coin[best_coin(stage.free, roll)][roll - 1] for roll in FACES])


def _back_up(
    stages: Stages,
    table: Table,
    stage: SheetsStage,
    play: Callable[[SheetsStage, Mapping[int, Chances]], Chances],
) -> tuple[int, Chances]:
    leads = stages.leads(stage)
    return leads.start, play(stage, outcomes(stages, table, stage, leads)).sum(axis=0) / SIDES


def _end(stages: Stages) -> dict[SheetsStage, tuple[int, Chances]]:
    return {stages.end: (0, np.array([0.5]))}


def _span(table: Table, stage: SheetsStage, start: int, length: int) -> Chances:
    """The first player's chance at `length` leads from `start`, decided ones included."""
    lowest, chances = table[stage]
    skip = start - lowest
    inside = chances[max(skip, 0) : max(skip + length, 0)]
    if len(inside) == length:
        return inside
    lost = min(max(-skip, 0), length)
    return np.concatenate((np.zeros(lost), inside, np.ones(length - lost - len(inside))))


def _at(table: Table, stage: SheetsStage, lead: int) -> float:
    return float(_span(table, stage, lead, 1)[0])
