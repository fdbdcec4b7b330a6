"""The cluster jackknife, from which every interval comes.

A statistic is recomputed without each cluster in turn, and the squared changes are added up. With
few or uneven clusters that sum is both too large and very uncertain. So we work out its mean and
variance for this very design, had the errors been independent and normal. The mean says how much to
scale it down, and the variance gives the degrees of freedom of Student's t. With equal clusters
this is exactly the t-test on their means, paired or not.

Hansen (2025), "Standard errors for difference-in-difference regression", Journal of Applied
Econometrics 40(3).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, isfinite
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import stdtr

from analysis.statistics.estimate import LEVEL, Estimate

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Jackknife:
    """A statistic, and how it changes without each cluster. Subtract two for their difference.

    Make one with `jackknife`, `mean` or `ratio`. `estimate()` gives the interval.
    """

    value: float
    changes: pd.Series
    """By cluster: the statistic without that cluster, minus `value`."""
    weights: pd.DataFrame
    """By cluster: its weight in each of the statistics of which this is the difference."""
    least_error: float = 0.0
    """A few clusters can agree by luck, but a mean is never surer than its data make it."""
    allowance: float = 0.0
    """The systematic error that the interval allows for, in whichever direction does most harm."""

    def __sub__(self, other: "Jackknife") -> "Jackknife":
        weights = pd.concat([self.weights, other.weights], axis=1, ignore_index=True).fillna(0.0)
        first, second = (one.changes.reindex(weights.index, fill_value=0) for one in (self, other))
        least, allowance = (
            hypot(self.least_error, other.least_error),
            max(self.allowance, other.allowance),
        )
        return Jackknife(self.value - other.value, first - second, weights, least, allowance)

    def by_cluster(self) -> pd.Series:
        """Each cluster's own value, worked back from the statistic without that cluster.

        For a mean, this is the cluster's mean. For Kaplan and Meier's estimate it is the
        pseudo-value, which unlike an estimate from the cluster alone does not lose long turns.
        """
        weights = self.weights.iloc[:, 0]
        own = self.value - self.changes * (weights.sum() - weights) / weights
        return own[weights > 0]

    def error(self) -> tuple[float, float]:
        """The standard error and its degrees of freedom. NaN unless each side has two clusters."""
        weights = self.weights.to_numpy(dtype=float)
        if (weights > 0).sum(axis=0).min() < 2:
            return np.nan, np.nan
        # A weighted mean is a regression on a constant, and a difference one on two dummies.
        total = weights.sum(axis=0)
        without = 1 / (total - weights)
        changes = self.changes.to_numpy(dtype=float)
        return adjusted_error(changes, np.diag(total), 1 / total, without, weights * without)

    def estimate(self) -> Estimate:
        """The value with its interval, standard error and p-value."""
        error, freedom = self.error()
        if not isfinite(self.value + error + self.allowance):
            return Estimate(self.value)
        error = max(error, self.least_error)
        if not self.allowance:
            return Estimate.from_error(self.value, error, freedom)
        error = max(error, 1e-9)

        def chance_of(size: float) -> float:
            """Of an estimate at least this far from zero, were the truth at the allowance."""
            t = (np.array([self.allowance, -self.allowance]) - abs(size)) / error
            return float(stdtr(freedom, t).sum())

        widest = 2 * (self.allowance + Estimate.from_error(0, error, freedom).high)
        reach = brentq(lambda size: chance_of(size) - LEVEL, 0, widest)
        low, high = self.value - reach, self.value + reach
        return Estimate(self.value, low, high, chance_of(self.value), error)


def jackknife(value: float, without: Any, weights: Any = None, clusters: Any = None) -> Jackknife:
    """Any statistic, given its values without each cluster.

    Parameters
    ----------
    value : float
        The statistic on all the data.
    without : array
        The statistic without each cluster in turn.
    weights : array, optional
        How much of the data each cluster holds, such as its subjects. Equal unless given.
    clusters : array, optional
        The clusters' names, by which a difference pairs them. By default, the index of `without`.
    """
    changes = pd.Series(without, dtype=float) - value
    if clusters is not None:
        changes = changes.set_axis(pd.Index(clusters))
    sizes = np.ones(len(changes)) if weights is None else np.asarray(weights, dtype=float)
    return Jackknife(float(value), changes, pd.DataFrame(sizes, changes.index))


def without_interval(value: float = np.nan) -> Jackknife:
    """A statistic from too few clusters, or by default from no data."""
    return jackknife(value, [])


def ratio(numerators: Any, denominators: Any, clusters: Any) -> Jackknife:
    """The sum of the numerators over that of the denominators, leaving out rows with a NaN."""
    top, bottom = (np.asarray(side, dtype=float) for side in (numerators, denominators))
    known = ~(np.isnan(top) | np.isnan(bottom))
    codes, names = pd.factorize(np.asarray(clusters)[known], use_na_sentinel=False)
    tops, bottoms = np.bincount(codes, top[known]), np.bincount(codes, bottom[known])
    with np.errstate(divide="ignore", invalid="ignore"):
        value = tops.sum() / bottoms.sum()
        without = (tops.sum() - tops) / (bottoms.sum() - bottoms)
        return jackknife(value, without, bottoms, names)


def mean(values: Any, clusters: Any) -> Jackknife:
    """The mean of the values that are not NaN."""
    return ratio(values, np.ones(len(values)), clusters)


def difference(values: Any, clusters: Any, is_first: Any) -> Jackknife:
    """The mean where `is_first` holds, minus that of the rest, paired within clusters."""
    values, clusters = np.asarray(values, dtype=float), np.asarray(clusters)
    first = np.asarray(is_first, dtype=bool)
    return mean(values[first], clusters[first]) - mean(values[~first], clusters[~first])


def means_by(frame: pd.DataFrame, value: str, by: Sequence[str]) -> pd.DataFrame:
    """A row for each group of `frame`, which needs a `cluster` column.

    The columns are `by`, those of `Estimate.columns(value)`, and n.
    """
    keys = list(by)
    known = frame[[*keys, "cluster"]].assign(_value=frame[value].astype(float)).dropna()
    rows = [
        (*key, *mean(own["_value"], own["cluster"]).estimate().columns(value).values(), len(own))
        for key, own in known.groupby(keys, observed=True)
    ]
    types = {**known.dtypes[keys], **dict.fromkeys(Estimate().columns(value), float), "n": int}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def adjusted_error(
    changes: Floats, moments: Floats, whole: Floats, without: Floats, own: Floats
) -> tuple[float, float]:
    """The standard error of a least-squares coefficient r'b, and its degrees of freedom.

    Parameters
    ----------
    changes : (clusters,)
        The coefficient without each cluster, minus that from all.
    moments : (terms, terms)
        X'X, the sum of the clusters' own moments M[g].
    whole : (terms,)
        The inverse of X'X, times r.
    without : (clusters, terms)
        The inverse of X'X - M[g], times r.
    own : (clusters, terms)
        M[g] times `without[g]`.
    """
    # Under independent errors of variance 1, the changes have the covariance matrix
    # diag(diagonal) + left @ right.T. Its traces need no matrix of clusters by clusters.
    moved = without - whole
    diagonal = (without * own).sum(axis=1)
    left, right = np.hstack([moved @ moments - own, -moved]), np.hstack([moved, own])
    rest, small = (left * right).sum(axis=1), right.T @ left
    trace = (diagonal + rest).sum()
    trace_of_square = diagonal @ (diagonal + 2 * rest) + (small * small.T).sum()
    inflation = trace / (whole @ moments @ whole)
    return float(np.sqrt(changes @ changes / inflation)), float(trace**2 / trace_of_square)
