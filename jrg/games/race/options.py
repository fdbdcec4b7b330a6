"""The options that name a race, for the commands that solve one."""

from typing import Annotated, cast

from typer import Option

from jrg.output import progress_bar
from solver import Race, Solution, solve
from solver.race.rules import Method

Goal = Annotated[int, Option(help="The points that win.")]
MethodName = Annotated[str, Option("--method", help="free-roll or commit.")]
MaxDice = Annotated[int, Option(help="The most dice that a player may commit to.")]


def race_of(players: int, goal: int, method: str, max_dice: int) -> Race:
    name = "-".join(method.lower().replace("_", " ").split())
    return Race(players, goal, cast(Method, name), max_dice)


def solve_with_bar(race: Race, *, cache: bool = True) -> Solution:
    with progress_bar(f"Solving {race.players} players to {race.goal}") as progress:
        return solve(race, cache=cache, progress=progress)
