"""Runs strategies through every state of a race, and certifies an equilibrium that way."""

from collections.abc import Sequence
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from solver.race.callbacks import Progress, Strategy
from solver.race.dice import Floats, Ints, commit_reach, score_chances
from solver.race.responses import Chances, empty_scratch, follow_cycles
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
    size = (race.max_dice if race.method == "commit" else 0, goal)
    base = base.reshape(offset.shape)
    base.flags.writeable = False  # Writable and read-only arrays would be compiled for apart.
    table = Chances(base, offset, score_chances(*size), commit_reach(*size))
    distinct = list({id(strategy): strategy for strategy in movers}.values())
    who = np.array([distinct.index(strategy) for strategy in movers], np.int64)
    rotations = (np.arange(players)[:, None] + np.arange(players)) % players
    gains = [0.0]

    def visit(cycles: Ints) -> None:
        for batch in np.array_split(cycles, len(cycles) * players * goal // BATCH_VALUES + 1):
            positions = batch[:, rotations].reshape(-1, players)
            chances = [strategy(positions) for strategy in distinct]
            plays = np.stack(chances, axis=1) if len(chances) > 1 else chances[0]
            plays = plays.reshape(len(batch), players, len(distinct), -1)
            work = empty_scratch(players, goal)
            gains.append(follow_cycles(table, batch, plays, who, respond, work, goal))

    sweep(race, visit, progress)
    return max(gains)
