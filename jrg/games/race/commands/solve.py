"""`jrg solve`: find and certify the equilibrium of a race."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from jrg.games.race.options import (
    USUAL_FACES,
    DieFaces,
    Goal,
    MaxDice,
    MethodName,
    race_of,
    solve_with_bar,
)
from jrg.output import JsonOption, print_json, stdout
from solver.errors import InputError
from solver.race.die import USUAL_DIE, die_text
from solver.race.rules import DEFAULT_MAX_DICE, option_in

if TYPE_CHECKING:
    from solver import Solution


def command(
    goal: Goal = 100,
    players: Annotated[int, Option(help="Two or more.")] = 2,
    method: MethodName = "free-roll",
    max_dice: MaxDice = DEFAULT_MAX_DICE,
    die: DieFaces = USUAL_FACES,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor write the cache of solutions.")
    ] = False,
    save: Annotated[
        Path | None, Option(dir_okay=False, help="Write the solution to this .npz file.")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Solve a race: its equilibrium, with a certificate."""
    race = race_of(players, goal, method, max_dice, die)
    if save and not save.parent.is_dir():
        raise InputError(f"Cannot save to {save}: there is no folder {save.parent}.")
    solution = solve_with_bar(race, cache=not no_cache)
    if save:
        solution.save(save)
    if json:
        print_json(
            {
                **asdict(race),
                "win": solution.start,
                "seconds": solution.seconds,
                "exploitability": solution.exploitability,
                "mixed": len(solution.mixes),
                "flagged": len(solution.counts),
            }
        )
        return
    _describe(solution)
    if save:
        stdout.print(f"Saved to {save}.")


def _describe(solution: "Solution") -> None:
    race = solution.race
    limit = f" (at most {race.max_dice} dice)" if race.turns.in_dice else ""
    die = "" if race.die == USUAL_DIE else f", with the die {die_text(race.die)}"
    stdout.print(f"{race.turns.title}{limit}, {race.players} players to {race.goal}{die}.\n")
    for seat, chance in enumerate(solution.start, 1):
        stdout.print(f"  Player {seat} wins with probability {chance:.10f}")
    stdout.print(f"\nOpening move: {_opening(solution)}.")
    if solution.mixes:
        stdout.print(f"The mover mixes at {len(solution.mixes):,} sets of scores.")
    if solution.counts:
        stdout.print(
            f"Several equilibria were found at {len(solution.counts):,} sets of scores. "
            "This one has the least risk of busts."
        )
    stdout.print(
        f"Exploitability: {solution.exploitability:.1e}, the most that any player could gain."
    )
    stdout.print(f"The search took {solution.seconds:.3f} s.")


def _opening(solution: "Solution") -> str:
    race = solution.race
    start = (0,) * race.players
    if not race.turns.lottery:
        total = solution.best_options([start])[0]
        return f"hold from {total}" if total < race.goal else "never hold"
    options = [option_in(move) for move in solution.policy(start)]
    named = " or ".join(map(str, options))
    if race.turns.in_dice:
        return f"{named} {'die' if options == [1] else 'dice'}"
    return f"plan {named}"
