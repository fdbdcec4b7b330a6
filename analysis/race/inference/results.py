"""What the inference returns. Sizes are in points, and positive where cautious."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import nan
from typing import Final, Literal

import pandas as pd

from analysis.statistics.estimate import Estimate

Alone = Literal["threshold", "logit"]
"""The two variants of the equilibrium that are also fitted alone."""
Basis = Literal["threshold", "logit", "redrawn", "mixture", "lapses"]

_UNKNOWN: Final = Estimate()


@dataclass(frozen=True)
class ModelFit:
    """One variant of the equilibrium, fitted to all of a treatment's subjects."""

    model: Alone
    bias: Estimate
    bias_spread: float
    """The standard deviation between subjects."""
    noise: float
    """The median subject's: the threshold's standard deviation in points, or the precision."""
    noise_spread: float
    """The standard deviation of its logarithm between subjects."""
    log_likelihood: float
    """Both variants have four parameters and explain the same choices."""
    converged: bool


@dataclass(frozen=True)
class Comparison:
    """Which kind of noise the subjects have."""

    better: Alone
    """Of the two variants fitted alone."""
    log_likelihood_ratio: float
    """Of the better over the other."""
    p_value: float
    """Vuong's test of equal fit, clustered by matching group."""
    logit_share: float
    """The logit's share of subjects in the mixture."""
    basis: Basis
    """The noise behind `bias`: "lapses" if over 1% of choices are, or else the kind that over 80%
    of the subjects with an aim have, or else "mixture"."""


@dataclass(frozen=True)
class FixedAim:
    """The fixed aim, and two motives that would each produce it. One treatment cannot tell which.

    The p-values are against the neutral aim.
    """

    aim: Estimate
    """The mean, in points, of the subjects who have one."""
    loss_aversion: Estimate
    """The weight on losing the turn total, for someone who counts expected points."""
    believed_bust_chance: Estimate
    """Of one die, for someone without loss aversion."""
    bust_chance: float
    neutral_aim: float
    """The aim that gives the most points on average."""


@dataclass(frozen=True)
class StatedPlans:
    """The bias in two parts, where subjects state a plan and then roll freely."""

    plan_shortfall: Estimate
    """The benchmark minus the plan."""
    stop_shortfall: Estimate
    """The plan minus the aim when rolling."""


@dataclass(frozen=True)
class TreatmentInference:
    """One treatment's estimates. Where they are NaN, a note says why."""

    treatment: str
    subjects: int
    groups: int
    shortfall: Estimate
    """As `bias`, but with everyone read as stopping at one aim a turn. Noise can move it."""
    bias: Estimate
    """The benchmark minus the aim without noise, over the turns of subjects who have an aim."""
    fits: Mapping[Alone, ModelFit] = field(default_factory=dict)
    comparison: Comparison | None = None
    interior_shortfall: Estimate = _UNKNOWN
    interior_bias: Estimate = _UNKNOWN
    """From the turns in which one can err in both directions."""
    interior_share: float = nan
    """The share of turns that are interior."""
    set_aside: tuple[str, ...] = ()
    """Subjects whose likeliest rule is random choice. `bias` leaves them out."""
    notes: tuple[str, ...] = ()
    tracking: Estimate = _UNKNOWN
    """Points of aim for each point of benchmark."""
    rules: Mapping[str, Estimate] = field(default_factory=dict)
    """Each rule's share of the subjects."""
    effects: Mapping[str, Estimate] = field(default_factory=dict)
    """What moves a person's aim, by the keys of `EFFECTS`."""
    lapse_rate: float = nan
    log_likelihood: float = nan
    """The mixture's, by which a fit with a researcher's own rules compares with one without."""
    fixed_aim: FixedAim | None = None
    stated_plans: StatedPlans | None = None

    @property
    def verdict(self) -> Literal["cautious", "bold", "none"]:
        return "cautious" if self.bias.sign > 0 else "bold" if self.bias.sign < 0 else "none"


Leader = Literal["first", "second", "none"]


@dataclass(frozen=True)
class Contrast:
    """The first treatment minus the second, their labels being in sorted order."""

    treatments: tuple[str, str]
    shortfall: Estimate
    bias: Estimate
    tracking: Estimate
    interior_shortfall: Estimate
    interior_bias: Estimate
    paired: bool
    """Whether some matching groups met both treatments."""
    notes: tuple[str, ...]

    @property
    def verdict(self) -> Leader:
        return _more_cautious(self.bias)

    @property
    def interior_verdict(self) -> Leader:
        return _more_cautious(self.interior_bias)


@dataclass(frozen=True, eq=False)
class Inference:
    treatments: tuple[TreatmentInference, ...]
    """In the order of their labels."""
    contrasts: tuple[Contrast, ...]
    subjects: pd.DataFrame
    """A row for each subject and treatment, shrunk toward their rule's mean: treatment,
    participant, cluster, bias, rule, rule_probability, tracking, aim and shortfall. From the two
    variants fitted alone: threshold_noise, logit_bias, logit_precision, better_model."""
    fit_check: pd.DataFrame
    """Observed against fitted play: treatment, method, distance, choices, observed, fitted. In free
    roll, `distance` is the turn total minus the least at which holding is best (else minus the
    points needed), and the last two are hold rates. By a lottery, it is the option minus the best
    one, and they are shares of all choices."""
    variants: pd.DataFrame
    """The model in full: treatment, rule, variant, share, bias, aim, spread (the standard deviation
    of level between subjects), noise_sd, precision."""
    predicted: pd.DataFrame
    """For each fitted choice, by the log's index: the chances of `hold`, `too_cautious` and
    `too_bold`, and a lottery's expected `distance`. The built-in rules have no memory."""

    def treatment(self, label: str) -> TreatmentInference:
        return {result.treatment: result for result in self.treatments}[label]


def _more_cautious(difference: Estimate) -> Leader:
    return "first" if difference.sign > 0 else "second" if difference.sign < 0 else "none"
