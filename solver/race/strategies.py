"""Computer players for the race, by name."""

import re
from math import floor
from random import Random
from typing import Final

from solver.errors import unknown
from solver.race.rules import HOLD, ROLL, Race, RaceState, commit
from solver.race.size import check_size
from solver.rules import Player

NAMES: Final = ("equilibrium", "hold at 20", "keep pace", "random")


def check_strategy(name: str, race: Race) -> None:
    if name == "equilibrium":
        check_size(race)
    elif name not in NAMES and not re.fullmatch(r"hold at [1-9]\d{0,5}", name):
        raise unknown("strategy", name, NAMES)


def computer_player(name: str, race: Race) -> Player[RaceState]:
    from solver import solve

    check_strategy(name, race)
    solution = solve(race) if name == "equilibrium" else None

    def move(state: RaceState, seat: int, chance: Random) -> str:
        own, *rivals = state.from_mover
        if solution:
            policy = solution.policy(state.from_mover, state.turn_total)
            return chance.choices(list(policy), list(policy.values()))[0]
        if name == "random":
            if race.method == "commit":
                return commit(chance.randint(1, min(10, race.max_dice)))
            return HOLD if state.turn_total and chance.random() < 2 / 11 else ROLL
        if name != "keep pace":
            aim = int(name.split()[-1])
        elif max(own, *rivals) >= race.goal - 29:
            aim = race.goal - own
        else:
            aim = 21 + floor((max(rivals) - own) / 8 + 0.5)
        if race.method == "commit":
            return commit(min(max(round(aim / 4), 1), race.max_dice))
        return HOLD if state.turn_total >= max(aim, 1) else ROLL

    return move
