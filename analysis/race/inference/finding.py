"""The bias, the shortfall and the tracking of one sample, or the reason why there are none."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan

import numpy as np

from analysis.behaviour.rules import BUILT_IN, THRESHOLD, Rule
from analysis.behaviour.turns import Ints
from analysis.race.inference import notes
from analysis.race.inference.intervals import ALLOWANCE, Mean, Refits
from analysis.race.inference.likelihood import OPEN, bounds
from analysis.race.inference.model import Model, has_one_aim_a_turn
from analysis.race.inference.sample import TreatmentPlay

_NONE = Mean()


@dataclass(frozen=True, eq=False)
class Finding:
    bias: Mean = _NONE
    shortfall: Mean = _NONE
    tracking: Mean = _NONE
    notes: tuple[str, ...] = ()
    models: tuple[Model, Model] | None = None
    """The model, and the same with only the variants that give the shortfall."""


def find(sample: TreatmentPlay, rules: Sequence[Rule], bundles: Ints) -> Finding:
    if not sample.plays:
        return Finding(notes=(notes.NO_CHOICES,))
    refits, (passed, stopped) = Refits.of(sample, bundles), _extremes(sample)
    zero = refits.mean(np.zeros(1), np.ones(1), allowance=max(-passed, stopped, ALLOWANCE))
    faultless = passed < 0 < stopped
    if inf in (-passed, stopped):
        if faultless:
            return Finding(zero, zero, notes=(notes.FAULTLESS, notes.ONE_SIDED))
        return Finding(notes=(notes.NO_HOLDS if stopped == inf else notes.NO_ROLLS,))
    races = [play.turns.race for play in sample.plays]
    distinct = [rule for rule in rules if rule not in BUILT_IN or any(map(rule.is_distinct, races))]
    model = Model.fit(sample, distinct, refits)
    models = model, model.restricted(has_one_aim_a_turn)
    if faultless:
        return Finding(zero, zero, model.tracking(), (notes.FAULTLESS,), models)
    bias, shortfall = (each.bias() for each in models)
    if isnan(bias.value):
        return Finding(shortfall=shortfall, notes=(notes.ALL_RANDOM,), models=models)
    return Finding(bias, shortfall, model.tracking(), models=models)


def _extremes(sample: TreatmentPlay) -> list[float]:
    """Points beyond the benchmark: the most that anyone went past, and the least stopped at."""
    passed, stopped = -inf, inf
    for play in sample.plays:
        lower, upper = bounds(THRESHOLD, play.choices)
        passed = max(passed, np.where(play.stops, lower, upper).max())
        stopped = min(stopped, upper[play.stops].min(initial=inf))
    return [float(end if abs(end) < OPEN / 2 else end * inf) for end in (passed, stopped)]
