"""Named strategies as plans for many turns at once."""

from collections.abc import Callable
from random import Random

import numpy as np

from analysis.inference.benchmark import Floats, Ints, Positions
from solver import Race, solve
from solver.race.rules import HOLD, RaceState, dice_in
from solver.race.strategies import computer_player


def strategy(name: str, race: Race) -> Callable[[Ints], Floats]:
    player, commit = computer_player(name, race), race.method == "commit"

    def plan(scores: tuple[int, ...]) -> list[bool]:
        chance = Random(str(scores))
        if commit:
            dice = dice_in(player(RaceState(scores), 0, chance))
            return [dice == each for each in range(1, race.max_dice + 1)]
        return [player(RaceState(scores, 0, t), 0, chance) == HOLD for t in range(race.goal)]

    def plans(scores: Ints) -> Floats:
        if name != "equilibrium":
            return np.array([plan(tuple(row)) for row in scores.tolist()], np.float64)
        values = Positions(solve(race), scores).values
        return np.asarray(values == values.max(axis=1)[:, None] if commit else values > 0, float)

    return plans
