"""The options that name a race, for the commands that solve one."""

from typing import TYPE_CHECKING, Annotated, cast

from typer import Option

from jrg.output import progress_bar
from solver.race.die import USUAL_DIE, as_die, die_text
from solver.race.rules import Method, Race

if TYPE_CHECKING:
    from solver import Solution

USUAL_FACES = die_text(USUAL_DIE)

Goal = Annotated[int, Option(help="The points that win.")]
MethodName = Annotated[str, Option("--method", help="free-roll, commit or plan.")]
MaxDice = Annotated[int, Option(help="The most dice that a player may commit to.")]
DieFaces = Annotated[str, Option("--die", help="What each face scores, 0 being a bust.")]


def race_of(players: int, goal: int, method: str, max_dice: int, die: str = USUAL_FACES) -> Race:
    name = "-".join(method.lower().replace("_", " ").split())
    return Race(players, goal, cast(Method, name), max_dice, as_die(die))


def solve_with_bar(race: Race, *, cache: bool = True) -> "Solution":
    from solver import solve

    with progress_bar(f"Solving {race.players} players to {race.goal}") as progress:
        return solve(race, cache=cache, progress=progress)
