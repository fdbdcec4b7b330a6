"""The figures that the race's instructions, worked examples and quiz may quote."""

from itertools import combinations_with_replacement
from typing import Any

from solver.race.rules import USUAL_DIE, Race

CROSS = "✕"
"""The bust of any die but the usual one, on which a 1 might score."""


def die_facts(race: Race) -> dict[str, Any]:
    usual = race.die == USUAL_DIE
    bust = "1" if usual else CROSS
    return {
        "usual_die": usual,
        "sides": len(race.die),
        "bust_sides": race.die.count(0),
        "bust_face": bust,
        "die_faces": ", ".join(str(points or bust) for points in race.die),
    }


def example_facts(race: Race) -> dict[str, Any]:
    """A score and two dice for the worked example, and two for the quiz."""
    start = race.goal // 5
    if race.die == USUAL_DIE:
        pairs = [(2, 5), (4, 5)]
    else:
        scoring = sorted(set(race.die) - {0})
        every = list(combinations_with_replacement(scoring, 2))
        below_goal = [pair for pair in every if start + sum(pair) < race.goal]
        pairs = [pair for pair in below_goal if pair[0] != pair[1]] or below_goal or every[:1]
    facts = {"example_start": start, "examples_fit": start + max(map(sum, pairs)) < race.goal}
    # The usual die's own example goes on to 12 points, and its quiz to 7.
    facts |= {"usual_example_fits": start + 12 < race.goal, "quiz_fits": start + 7 < race.goal}
    for name, (first, second) in (("quiz", pairs[0]), ("example", pairs[-1])):
        facts |= {
            f"{name}_first": first,
            f"{name}_second": second,
            # The second die reaches this plan, and passes it unless it scores just 1.
            f"{name}_plan": first + max(second - 1, 1),
            f"{name}_total": first + second,
            f"{name}_banked": start + first + second,
        }
    return facts
