"""A fixed aim, read as loss aversion or as a belief about the odds.

A roll is expected to gain nothing at the neutral aim, 20 with the usual die. Weighting the loss of
the turn total by L moves that to 20 / L, and so does believing the odds of a bust L times as high.
"""

from collections.abc import Callable
from typing import Final

from analysis.behaviour.rules import FIXED_AIM
from analysis.behaviour.turns import neutral_aim
from analysis.race.inference.intervals import ALLOWANCE
from analysis.race.inference.model import Model
from analysis.race.inference.results import FixedAim
from analysis.statistics.estimate import Estimate

LEAST_SHARE: Final = 0.1
_LEAST_AIM: Final = 0.5


def fixed_aim(model: Model) -> FixedAim | None:
    """None if few subjects have a fixed aim, or the treatment has several dice."""
    races = {play.turns.race.die: play.turns.race for play in model.sample.plays}
    if model.share(FIXED_AIM).value < LEAST_SHARE or len(races) > 1:
        return None
    (race,) = races.values()
    neutral, odds = neutral_aim(race), race.bust_chance / (1 - race.bust_chance)
    own = model.which(lambda rule: rule.name == FIXED_AIM)
    follows = model.mixture.follows[own]
    beyond = (follows * (model.aims[own] - neutral)).sum(axis=0)
    gap = model.refits.mean(beyond, follows.sum(axis=0), allowance=ALLOWANCE).estimate()

    def weight(gap: float) -> float:
        return neutral / max(neutral + gap, _LEAST_AIM)

    return FixedAim(
        aim=_mapped(gap, lambda gap: neutral + gap),
        loss_aversion=_mapped(gap, weight),
        believed_bust_chance=_mapped(gap, lambda gap: 1 - 1 / (1 + odds * weight(gap))),
        bust_chance=race.bust_chance,
        neutral_aim=neutral,
    )


def _mapped(found: Estimate, to: Callable[[float], float]) -> Estimate:
    """Through a monotone function. The p-value stays that against the neutral aim."""
    low, high = sorted((to(found.low), to(found.high)))
    error = abs(to(found.estimate + found.std_error) - to(found.estimate - found.std_error)) / 2
    return Estimate(to(found.estimate), low, high, found.p_value, error)
