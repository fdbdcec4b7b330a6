"""What a session can be expected to cost, if every place is taken and everyone finishes."""

from decimal import Decimal
from functools import lru_cache
from math import ceil
from random import Random
from statistics import mean
from typing import NamedTuple

from design import Design, Treatment, pay
from design.games import GameSettings
from solver.rules import faces_of

_TRIAL_GAMES = 40
_LONGEST_TRIAL = 2000
"""Moves, for a study's own game that random play would not end."""


class Cost(NamedTuple):
    each: Decimal
    total: Decimal
    assumptions: list[str]


def expected_cost(design: Design, places: int) -> Cost:
    """Treatments get equal numbers of matching groups, and so people by the size of those."""
    weights = [design.group_size(sequence[0]) for sequence in design.sequences]
    in_games = sum(
        weight
        * sum(pay.paid_games(design, part) * _worth(part) + _budget(part) for part in sequence)
        for weight, sequence in zip(weights, design.sequences, strict=True)
    )
    each = design.show_up_fee + Decimal(in_games) / sum(weights)
    step = design.round_to
    return Cost(ceil(each / step) * step, ceil(each * places / step) * step, _assumptions(design))


def _budget(part: Treatment) -> Decimal:
    return part.budget if part.choose_between else Decimal()


def _worth(treatment: Treatment) -> Decimal:
    """Of one game to one person."""
    if treatment.pays_by_score:
        return treatment.point_value * _usual_points(treatment.game)
    return treatment.prize / treatment.game.seats


@lru_cache(maxsize=64)
def _usual_points(game: GameSettings) -> Decimal:
    chance = Random(0)
    return mean(Decimal(_points_at_random(game, chance)) for _ in range(_TRIAL_GAMES))


def _points_at_random(game: GameSettings, chance: Random) -> int:
    rules, state = game.rules, game.rules.start()
    for _ in range(_LONGEST_TRIAL):
        if not (movers := rules.movers(state)):
            break
        move = chance.choice(rules.legal_moves(state, movers[0]))
        faces = chance.choices(faces_of(rules, state, move), k=rules.dice_needed(state, move))
        state = rules.apply(state, movers[0], move, faces)
    return game.points_paid(state, 0) or 0


def _assumptions(design: Design) -> list[str]:
    by_score = [arm for arm in design.treatments if arm.pays_by_score]
    by_luck = [a for a in design.treatments if a not in by_score and a.people_per_game == 1]
    extras = {
        "pay for waiting": design.waiting_pay,
        "rewards in the survey": any(question.reward for question in design.survey),
        "the study's own apps": design.apps.own,
        "the platform's charges": design.online,
    }
    left_out = ", ".join(name for name, applies in extras.items() if applies)
    assumptions = {
        "Every place is taken, and everyone finishes.": True,
        "People win as often as the computer.": by_luck,
        "People score as random play does. Good play earns more.": by_score,
        f"Not included: {left_out}.": left_out,
    }
    return [sentence for sentence, applies in assumptions.items() if applies]
