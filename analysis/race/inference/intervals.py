"""Intervals that hold with few matching groups.

The variance is the jackknife's, leaving out one group at a time (CR3), and the reference is
Student's t on the effective number of groups less one. An interval also allows for a systematic
error of up to half a point, in whichever direction does most harm.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite, nan, sqrt
from typing import Final

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtr

from analysis.race.inference.benchmark import Floats
from analysis.race.inference.choices import Sample
from analysis.race.inference.hierarchy import Hierarchy
from analysis.race.inference.results import Estimate

LEVEL: Final = 0.05
FEWEST_GROUPS: Final = 3
ALLOWANCE: Final = 0.5
"""In points. Aims this close to the benchmark all make the equilibrium's choices, and how a subject
rounds an aim, or the shape of their noise, moves an estimate about as far."""


@dataclass(frozen=True, eq=False)
class Mean:
    """An estimate, with what it takes to compare it with another."""

    value: float
    influence: Floats
    """Of each of the log's clusters, scaled so that the squares sum to the variance."""
    degrees_of_freedom: float
    """0 where there are too few groups."""
    least_variance: float = 0.0
    """A few groups can agree by luck, but the mean is never surer than the choices make it."""
    slack: float = 0.0
    """Replaces a smaller allowance, for play too regular to place between two options."""

    @property
    def variance(self) -> float:
        return max(float(self.influence @ self.influence), self.least_variance, 1e-18)

    @property
    def error(self) -> float:
        return sqrt(self.variance)

    def __sub__(self, other: "Mean") -> "Mean":
        freedom = min(self.degrees_of_freedom, other.degrees_of_freedom)
        if freedom and not (self.influence * other.influence).any():
            welch = sum(mean.variance**2 / mean.degrees_of_freedom for mean in (self, other))
            freedom = (self.variance + other.variance) ** 2 / welch
        return Mean(
            self.value - other.value,
            self.influence - other.influence,
            freedom,
            self.least_variance + other.least_variance,
            self.slack + other.slack,
        )

    def estimate(self) -> Estimate:
        if not self.degrees_of_freedom or not isfinite(self.slack):
            return Estimate(self.value)
        allowance = max(self.slack, ALLOWANCE)
        # With 1 degree of freedom or more, the 97.5% point of t is below 13.
        widest = allowance + 13 * self.error
        reach = brentq(lambda size: self.chance_of(size, allowance) - LEVEL, 0, widest)
        p_value = self.chance_of(self.value, allowance)
        return Estimate(self.value, self.value - reach, self.value + reach, p_value)

    def chance_of(self, size: float, truth: float = 0.0) -> float:
        """The chance of an estimate at least this far from zero, were the mean `truth`."""
        t = (np.array([truth, -truth]) - abs(size)) / self.error
        return float(stdtr(self.degrees_of_freedom or nan, t).sum())


def mean_bias(fit: Hierarchy, sample: Sample) -> Mean:
    """Leaving out a group moves the mean by one Newton step, so nothing is refitted."""
    scores, curvatures = _by_group(fit.scores, sample), _by_group(fit.curvatures, sample)
    rest = curvatures.sum(axis=0) - curvatures
    moves = (np.linalg.pinv(rest, hermitian=True) @ scores[:, :, None])[:, 0, 0]
    freedom = _freedom(curvatures[:, 0, 0], sample)
    return Mean(float(fit.mean[0]), _scaled(moves, sample), freedom, fit.least_variance)


def mean_over_subjects(values: Floats, sample: Sample) -> Mean:
    playing = (sample.turns > 0).astype(np.float64)
    mean = float(np.average(values, weights=playing))
    sizes = _by_group(playing, sample)
    moves = _by_group(playing * (values - mean), sample) / (sizes.sum() - sizes).clip(1)
    return Mean(mean, _scaled(moves, sample), _freedom(sizes, sample))


def spanning(means: Sequence[Mean]) -> Estimate:
    """The first one's estimate, in an interval that holds whichever of them is right."""
    each = [mean.estimate() for mean in means]
    if not each:
        return Estimate()
    agree = len({one.estimate > 0 for one in each}) == 1
    lows, highs, p_values = np.array([(one.low, one.high, one.p_value) for one in each]).T
    p_value = p_values.max() if agree else np.maximum(p_values.max(), 1)
    return Estimate(each[0].estimate, float(lows.min()), float(highs.max()), float(p_value))


def _by_group(values: Floats, sample: Sample) -> Floats:
    sums = np.zeros((len(sample.clusters), *values.shape[1:]))
    np.add.at(sums, sample.group, values)
    return sums


def _scaled(moves: Floats, sample: Sample) -> Floats:
    return moves * sqrt((sample.groups - 1) / sample.groups)


def _freedom(weights: Floats, sample: Sample) -> float:
    """Groups of uneven weight count as fewer."""
    if sample.groups < FEWEST_GROUPS:
        return 0.0
    return max(float(weights.sum() ** 2 / (weights @ weights)) - 1, 1.0)
