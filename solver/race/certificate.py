"""Runs strategies through every state of a race, and certifies an equilibrium that way."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from solver.race.arrays import Floats, Ints
from solver.race.callbacks import Progress, Strategy
from solver.race.responses import batch_of, chances_of, follow_cycles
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
    movers = [strategy] * race.players
    follow(race, movers, win, offset, respond=False, progress=part(progress, 0, 0.4))
    error = np.maximum(offset.max(), -offset.min())
    midway = follow(race, movers, win, offset, respond=True, progress=part(progress, 0.4, 1))
    return float(error) + float(np.maximum(offset.max(), midway))


def follow(
    race: Race,
    movers: Sequence[Strategy],
    base: Floats,
    offset: NDArray[Any],
    *,
    respond: bool,
    progress: Progress | None = None,
) -> float:
    """Fills `offset[row, p]` with one player's chances, less `base`. See `follow_cycles`.

    `movers[p]` is the mover's strategy when that player sits p places after the mover.
    """
    players, goal = race.players, race.goal
    base = np.ascontiguousarray(base, np.float64).reshape(offset.shape)
    base.flags.writeable = False  # Writable and read-only arrays would be compiled for apart.
    table = chances_of(race, base, offset)
    distinct = list({id(strategy): strategy for strategy in movers}.values())
    who = np.array([distinct.index(strategy) for strategy in movers], np.int64)
    rotations = (np.arange(players)[:, None] + np.arange(players)) % players
    gains = [0.0]

    def visit(cycles: Ints) -> None:
        for batch in np.array_split(cycles, len(cycles) * players * goal // BATCH_VALUES + 1):
            positions = batch[:, rotations].reshape(-1, players)
            chances = [strategy(positions) for strategy in distinct]
            plays = np.stack(chances, axis=1) if len(chances) > 1 else chances[0]
            plays = np.require(plays, np.float64, ("C", "W"))
            plays = plays.reshape(len(batch), players, len(distinct), table.choices)
            gains.append(follow_cycles(table, batch_of(race, batch, plays, who), respond))

    sweep(race, visit, progress)
    return max(gains)
