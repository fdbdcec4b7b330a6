"""Runs strategies through every state of a race, and certifies an equilibrium that way."""

from collections.abc import Sequence
from typing import Final

import numpy as np

from solver.race.arrays import Floats, Ints
from solver.race.callbacks import Progress, Strategy
from solver.race.responses import Chances, batch_of, chances_of, follow_cycles
from solver.race.rules import Race
from solver.race.schedule import part, sweep

BATCH_VALUES: Final = 200_000
"""About how many probabilities a strategy is asked for at a time."""


def certify(race: Race, strategy: Strategy, win: Floats, progress: Progress | None = None) -> float:
    """The exploitability of everyone's playing `strategy`, which is claimed to give `win`.

    That is the most that a best response gains on the claim, plus the claim's largest error. So a
    wrong claim can only raise the result.
    """
    offset = np.zeros((race.goal**race.players, race.players), np.float32)
    base = np.ascontiguousarray(win, np.float64).reshape(offset.shape)
    table = chances_of(race, base, offset, claimed=True)
    movers = [strategy] * race.players
    _follow(race, movers, table, respond=False, progress=part(progress, 0, 0.4))
    error = np.maximum(offset.max(), -offset.min())
    midway = _follow(race, movers, table, respond=True, progress=part(progress, 0.4, 1))
    return float(error) + float(np.maximum(offset.max(), midway))


def evaluate(race: Race, movers: Sequence[Strategy], *, respond: bool) -> Floats:
    """`[row, p]`: one player's chance when they sit p places after the mover.

    `movers[p]` is the mover's strategy then. If they `respond`, they play their best instead.
    """
    win = np.zeros((race.goal**race.players, race.players))
    table = chances_of(race, win, np.zeros(win.size, np.float32), claimed=False)
    _follow(race, movers, table, respond=respond)
    return win


def _follow(
    race: Race,
    movers: Sequence[Strategy],
    table: Chances,
    *,
    respond: bool,
    progress: Progress | None = None,
) -> float:
    """Fills in the table's values. See `follow_cycles`."""
    players, goal = race.players, race.goal
    distinct = list({id(strategy): strategy for strategy in movers}.values())
    who = np.array([distinct.index(strategy) for strategy in movers], np.int64)
    rotations = (np.arange(players)[:, None] + np.arange(players)) % players
    gains = [0.0]

    def visit(cycles: Ints) -> None:
        for batch in np.array_split(cycles, len(cycles) * players * goal // BATCH_VALUES + 1):
            positions = batch[:, rotations].reshape(-1, players)
            chances = [strategy(positions) for strategy in distinct]
            plays = np.stack(chances, axis=1) if len(chances) > 1 else chances[0]
            plays = np.ascontiguousarray(plays, np.float64)
            plays = plays.reshape(len(batch), players, len(distinct), table.choices)
            work = batch_of(race, batch, plays, who)
            gains.append(follow_cycles(table, work, len(batch), respond))

    sweep(race, visit, progress)
    return max(gains)
