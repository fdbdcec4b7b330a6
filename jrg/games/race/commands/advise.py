"""`jrg advise`: the value of each move in one position of a race."""

import re
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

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
from solver.race.rules import DEFAULT_MAX_DICE, Race
from solver.race.size import check_limits

if TYPE_CHECKING:
    from solver import Solution


def command(
    scores: Annotated[
        list[str], Argument(help="Banked points: the mover's, then the next player's, and so on.")
    ],
    turn_total: Annotated[int, Option(help="The points at stake in this turn.")] = 0,
    goal: Goal = 100,
    method: MethodName = "free-roll",
    max_dice: MaxDice = DEFAULT_MAX_DICE,
    die: DieFaces = USUAL_FACES,
    json: JsonOption = False,
) -> None:
    """Show what each move is worth in one position, such as `41 49 --turn-total 27`."""
    position = _parse(scores)
    race = race_of(len(position), goal, method, max_dice, die)
    _check(race, position, turn_total)
    advice = _advice(solve_with_bar(race), position, turn_total)
    if json:
        print_json({**asdict(race), "scores": position, "turn_total": turn_total, **advice})
    else:
        _show(advice, race, _totals(race, position))


def _parse(scores: list[str]) -> tuple[int, ...]:
    words = " ".join(scores).replace(",", " ").split()
    if len(words) < 2 or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise InputError(
            f"Give two or more scores, as whole numbers, such as 41 49; not {' '.join(scores)!r}."
        )
    return tuple(map(int, words))


def _check(race: Race, scores: tuple[int, ...], turn_total: int) -> None:
    from solver.race.action_values import check_position
    from solver.race.lotteries import reachable_totals

    check_position(race, scores, turn_total)
    check_limits(race)
    if not reachable_totals(race)[turn_total]:
        usual = race.die == USUAL_DIE
        cause = "a 1 ends the turn" if usual else f"no faces of {die_text(race.die)} add up to it"
        raise InputError(f"The turn total cannot be {turn_total}, since {cause}.")


def _advice(solution: "Solution", scores: tuple[int, ...], turn_total: int) -> dict[str, Any]:
    flagged = bool(solution.flagged([scores])[0])
    others = solution.equilibria()[1:] if flagged else ()
    return {
        **_under(solution, scores, turn_total),
        "flagged": flagged,
        "other_equilibria": [_under(other, scores, turn_total) for other in others],
    }


def _under(solution: "Solution", scores: tuple[int, ...], turn_total: int) -> dict[str, Any]:
    from solver.race.lotteries import reachable_totals

    advice: dict[str, Any] = {
        "values": solution.action_values(scores, turn_total),
        "policy": solution.policy(scores, turn_total),
    }
    if not solution.race.turns.lottery:
        holds = solution.hold_chances([scores])[0] * reachable_totals(solution.race)[:-1]
        advice["hold_at"] = holds.nonzero()[0].tolist()
    return advice


def _totals(race: Race, scores: tuple[int, ...]) -> list[int]:
    """The turn totals that can occur short of the goal, and then the points needed."""
    from solver.race.lotteries import reachable_totals

    need = race.goal - scores[0]
    return [*reachable_totals(race)[:need].nonzero()[0][1:].tolist(), need]


def _show(advice: dict[str, Any], race: Race, totals: list[int]) -> None:
    moves = list(advice["values"])
    if race.turns.lottery and not race.turns.in_dice:
        # Every other plan is only another name for one of these.
        moves = [race.turns.move(total) for total in totals]
    best = max(advice["values"].values())
    stdout.print(f"{'Move':<11}{'Win':>10}{'Cost':>11}  Played")
    for move in moves:
        value, chance = advice["values"][move], advice["policy"].get(move)
        played = "" if not chance else "always" if chance == 1 else f"with probability {chance:.6f}"
        stdout.print(f"{move:<11}{value:>10.6f}{best - value:>11.6f}  {played}".rstrip())
    if "hold_at" in advice:
        stdout.print(f"\nAt these scores: {_holding(set(advice['hold_at']), totals)}.")
    for other in advice.get("other_equilibria", ()):
        stdout.print("\nThere is another equilibrium at these scores:\n")
        _show(other, race, totals)


def _holding(held: set[int], totals: list[int]) -> str:
    runs = [list(run) for holds, run in groupby(totals, held.__contains__) if holds]
    spans = (f"{run[0]} to {run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
    return f"hold at {', '.join(spans)}; otherwise roll" if runs else "never hold"
