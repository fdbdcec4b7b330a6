"""`jrg advise`: the value of each move in one position of a race."""

import re
from dataclasses import asdict
from itertools import groupby
from typing import Annotated, Any

from typer import Argument, Option

from jrg.games.race.options import Goal, MaxDice, MethodName, race_of, solve_with_bar
from jrg.output import JsonOption, print_json, stdout
from solver import Solution
from solver.errors import InputError
from solver.race.outlook import check_position
from solver.race.rules import BUST, DEFAULT_MAX_DICE


def command(
    scores: Annotated[
        list[str], Argument(help="Banked points: the mover's, then the next player's, and so on.")
    ],
    turn_total: Annotated[int, Option(help="The points at stake in this turn.")] = 0,
    goal: Goal = 100,
    method: MethodName = "free-roll",
    max_dice: MaxDice = DEFAULT_MAX_DICE,
    json: JsonOption = False,
) -> None:
    """Show what each move is worth in one position, such as `41 49 --turn-total 27`."""
    position = _parse(scores)
    race = race_of(len(position), goal, method, max_dice)
    check_position(race, position, turn_total)
    if turn_total == BUST:
        raise InputError("The turn total cannot be 1, since a 1 ends the turn.")
    advice = _advice(solve_with_bar(race), position, turn_total)
    if json:
        print_json({**asdict(race), "scores": position, "turn_total": turn_total, **advice})
    else:
        _show(advice)


def _parse(scores: list[str]) -> tuple[int, ...]:
    words = " ".join(scores).replace(",", " ").split()
    if len(words) < 2 or not all(re.fullmatch("[0-9]{1,9}", word) for word in words):
        raise InputError(
            f"Give two or more scores, as whole numbers, such as 41 49; not {' '.join(scores)!r}."
        )
    return tuple(map(int, words))


def _advice(solution: Solution, scores: tuple[int, ...], turn_total: int) -> dict[str, Any]:
    flagged = bool(solution.flagged([scores])[0])
    others = solution.equilibria()[1:] if flagged else ()
    return {
        **_under(solution, scores, turn_total),
        "flagged": flagged,
        "other_equilibria": [_under(other, scores, turn_total) for other in others],
    }


def _under(solution: Solution, scores: tuple[int, ...], turn_total: int) -> dict[str, Any]:
    advice: dict[str, Any] = {
        "values": solution.action_values(scores, turn_total),
        "policy": solution.policy(scores, turn_total),
    }
    if solution.race.method == "free-roll":
        holds = solution.hold_chances([scores])[0].nonzero()[0]
        advice["hold_at"] = holds[holds > 1].tolist()
    return advice


def _show(advice: dict[str, Any]) -> None:
    best = max(advice["values"].values())
    stdout.print(f"{'Move':<11}{'Win':>10}{'Cost':>11}  Played")
    for move, value in advice["values"].items():
        chance = advice["policy"].get(move)
        played = "" if not chance else "always" if chance == 1 else f"with probability {chance:.6f}"
        stdout.print(f"{move:<11}{value:>10.6f}{best - value:>11.6f}  {played}".rstrip())
    if "hold_at" in advice:
        stdout.print(f"\nAt these scores: {_holding(advice['hold_at'])}.")
    for other in advice.get("other_equilibria", ()):
        stdout.print("\nThere is another equilibrium at these scores:\n")
        _show(other)


def _holding(totals: list[int]) -> str:
    if not totals:
        return "never hold"
    runs = [[total for _, total in run] for _, run in groupby(enumerate(totals), _gap)]
    spans = (f"{run[0]} to {run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs)
    return f"hold at {', '.join(spans)}; otherwise roll"


def _gap(numbered: tuple[int, int]) -> int:
    return numbered[1] - numbered[0]
