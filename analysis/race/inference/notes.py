"""What a reader should know about a fit."""

from collections.abc import Iterator, Sequence
from typing import Final

import numpy as np

from analysis.behaviour.rules import FIXED_AIM, FIXED_COUNT
from analysis.race.inference.intervals import CALIBRATED_GROUPS, FEWEST_GROUPS
from analysis.race.inference.model import MANY_LAPSES, Model, has_one_aim_a_turn

NO_CHOICES: Final = "There are no choices to measure, so nothing can be said."
NO_HOLDS: Final = "Nobody ever held, or took fewer than the most dice, so no bias can be sized."
NO_ROLLS: Final = "Nobody ever rolled on, or took more than one die, so no bias can be sized."
FAULTLESS: Final = "Every fitted choice agrees with the equilibrium, so the bias is 0."
ONE_SIDED: Final = "The choices bound the bias on one side only, so there is no interval."
ALL_RANDOM: Final = (
    "For nearly all subjects no rule explains the choices better than chance, so no bias is given."
)

_MOST_NAMED: Final = 10
_FEW_TURNS: Final = 25
_REGULAR: Final = 0.25
"""Noise below this share of a die seldom changes the number of dice."""


def on_groups(groups: int) -> Iterator[str]:
    if 0 < groups < FEWEST_GROUPS:
        yield (
            f"Too few independent groups to say anything: {groups}, where an interval and a "
            f"verdict need {FEWEST_GROUPS}."
        )
    elif 0 < groups < CALIBRATED_GROUPS:
        yield (
            f"Only {groups} independent groups: the verdict's error rates were measured with "
            f"{CALIBRATED_GROUPS} or more, and a bias is easily missed."
        )


def on_model(model: Model, guessers: Sequence[str]) -> Iterator[str]:
    if 0 < len(guessers) < model.sample.chose.sum():
        named = ", ".join(guessers[:_MOST_NAMED]) + ", …" * (len(guessers) > _MOST_NAMED)
        yield (
            f"The bias leaves out {len(guessers)} of the subjects, who choose at random and so "
            f"have no aim: {named}. The shortfall keeps them."
        )
    if (turns := np.median(model.sample.turns)) < _FEW_TURNS:
        yield (
            f"With about {turns:.0f} turns a subject, rules are hard to tell apart. Subjects count "
            "as following the equilibrium unless the data clearly say otherwise."
        )
    if model.lapses > MANY_LAPSES:
        yield f"About {model.lapses:.1%} of choices fit no rule, and count as random lapses."
    if FIXED_COUNT not in model.names and model.share(FIXED_AIM).value > 0.05:
        yield (
            "Here a fixed count of dice cannot be told from a fixed aim, so both are reported as "
            "a fixed aim."
        )
    if _too_regular(model):
        yield (
            "Play is too regular to place an aim between two numbers of dice, so each number "
            "counts as the points that it scores on average."
        )
    if not model.mixture.converged:
        yield "The fit did not settle, so the data hardly tell some of the rules apart."


def _too_regular(model: Model) -> bool:
    fitted, method = model.mixture.parameters, model.sample.plays[0].turns.race.turns
    common = int(fitted.share[:, 0].argmax())
    regular = model.noise(common, fitted.noise[common, 0]) < _REGULAR * method.step
    return bool(method.in_dice and has_one_aim_a_turn(model.rules[common]) and regular)
