"""The likelihood of the choices that were made, from a rule's chances."""

from typing import Final

import numpy as np

from analysis.behaviour.rules import (
    Rule,
)
from analysis.behaviour.turns import Choices, Floats, highest_aims

OPEN: Final = 1e5
"""The open end of an interval, in points."""


def chances(rule: Rule, choices: Choices, level: Floats, noise: Floats) -> Floats:
    """The chance of each choice that was made, without lapses, at its maker's level and noise."""
    if not choices.race.turns.lottery:
        hold = rule.hold_chances(choices, level, noise)
        return np.where(choices.held, hold, 1 - hold)
    at_most = np.pad(option_chances(rule, choices, level, noise).cumsum(axis=1), ((0, 0), (1, 0)))
    least, greatest = choices.same_options
    rows = np.arange(len(least))
    return np.asarray((at_most[rows, greatest] - at_most[rows, least - 1]).clip(0))


def option_chances(rule: Rule, choices: Choices, level: Floats, noise: Floats) -> Floats:
    """By a lottery, the chance of every option at each of these choices."""
    return rule.option_chances(choices.turns.where(choices.turn), level, noise)


def moves(choices: Choices) -> Floats:
    """One over the chance that a lapse makes each choice."""
    if not choices.race.turns.lottery:
        return np.full(len(choices.at), 2.0)
    least, greatest = choices.same_options
    return len(choices.race.turns.options) / (greatest - least + 1)


def bounds(rule: Rule, choices: Choices) -> tuple[Floats, Floats]:
    """The aims between which a stop at each choice lies, less the rule's aim at level 0."""
    if not choices.race.turns.lottery:
        upper = rule.excess(choices)
        return np.where(choices.first | rule.redrawn, -OPEN, np.roll(upper, 1)), upper
    edges = np.r_[-OPEN, highest_aims(choices.race)[:-1], OPEN]
    least, greatest = choices.same_options
    aims = rule.aims(choices.turns)[choices.turn]
    return edges[least - 1] - aims, edges[greatest] - aims
