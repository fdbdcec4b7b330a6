"""The model's means, with intervals from the jackknife over matching groups."""

from dataclasses import dataclass
from math import hypot, isfinite, nan
from typing import Final

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import stdtr

from analysis.behaviour.turns import Floats, Ints
from analysis.race.inference.sample import TreatmentPlay
from analysis.statistics.estimate import LEVEL, Estimate
from analysis.statistics.jackknife import Jackknife, jackknife

FEWEST_GROUPS: Final = 3
CALIBRATED_GROUPS: Final = 6
ALLOWANCE: Final = 0.5
"""In points. Aims this close to the benchmark all make the equilibrium's choices, and how a subject
rounds an aim, or the shape of their noise, moves an estimate about as far."""
MOST_REFITS: Final = 64
"""With more matching groups than this, they are left out in this many bundles."""


@dataclass(frozen=True, eq=False)
class Mean:
    """An estimate, with what it takes to compare it with another."""

    value: float = nan
    jackknife: Jackknife | None = None
    """None where there are too few groups."""
    least_error: float = 0.0
    """A few groups can agree by luck, but a mean is never surer than the choices make it."""
    allowance: float = 0.0
    """The systematic error that the interval allows for, in whichever direction does most harm."""

    def __sub__(self, other: "Mean") -> "Mean":
        both = self.jackknife and other.jackknife and self.jackknife - other.jackknife
        least = hypot(self.least_error, other.least_error)
        return Mean(self.value - other.value, both, least, max(self.allowance, other.allowance))

    def estimate(self) -> Estimate:
        error, freedom = self.jackknife.error() if self.jackknife else (nan, nan)
        if not isfinite(self.value + error + self.allowance):
            return Estimate(self.value)
        error = max(error, self.least_error, 1e-9)

        def chance_of(size: float) -> float:
            """Of an estimate at least this far from zero, were the truth at the allowance."""
            t = (np.array([self.allowance, -self.allowance]) - abs(size)) / error
            return float(stdtr(freedom, t).sum())

        widest = 2 * (self.allowance + Estimate.from_error(0, error, freedom).high)
        reach = brentq(lambda size: chance_of(size) - LEVEL, 0, widest)
        low, high = self.value - reach, self.value + reach
        return Estimate(self.value, low, high, chance_of(self.value), error)


@dataclass(frozen=True, eq=False)
class Refits:
    """The weights on a sample's subjects: all of them, and then without each group in turn."""

    group: Ints
    """Each subject's place in `names`, or -1 if they made no choice."""
    names: Ints
    """The groups' numbers in the whole log, by which contrasts pair them."""

    @classmethod
    def of(cls, sample: TreatmentPlay, bundles: Ints) -> "Refits":
        """`bundles` says, for each of the log's clusters, with which others it is left out."""
        group = np.full(len(sample.group), -1)
        group[sample.chose], names = pd.factorize(bundles[sample.group[sample.chose]], sort=True)
        return cls(group, names)

    @property
    def weights(self) -> Floats:
        """`(fits, subjects)`."""
        left_out = np.arange(-1, len(self.names) if len(self.names) >= FEWEST_GROUPS else 0)
        return np.asarray(
            ((self.group >= 0) & (self.group != left_out[:, None])).astype(np.float64)
        )

    def mean(
        self, totals: Floats, counts: Floats, least_error: float = 0.0, allowance: float = 0.0
    ) -> Mean:
        """The subjects' totals over their counts. Both may differ by fit: `(fits, subjects)`."""
        weights = self.weights
        counts = weights * counts
        with np.errstate(divide="ignore", invalid="ignore"):
            values = (weights * totals).sum(axis=1) / counts.sum(axis=1)
        sizes = np.bincount(self.group + 1, counts[0], len(self.names) + 1)[1:]
        if (sizes > 0.01 * sizes.max()).sum() < FEWEST_GROUPS:
            return Mean(float(values[0]))
        refitted = jackknife(values[0], values[1:], sizes, self.names)
        return Mean(float(values[0]), refitted, least_error, allowance)


def bundle(samples: list[TreatmentPlay]) -> Ints:
    """For each cluster, a number that it shares with those that are left out together with it.

    Only clusters that met the same treatments share one, so that contrasts still pair them.
    """
    met = np.zeros(len(samples[0].clusters) if samples else 0, np.int64)
    for sample in samples:
        met = pd.factorize(2 * met + np.isin(np.arange(len(met)), sample.group))[0]
    place = pd.Series(met).groupby(met).cumcount().to_numpy()
    return np.asarray(met * MOST_REFITS + place % MOST_REFITS)
