"""Means whose 95% intervals allow for dependence within clusters, even when those are few.

The variance is the jackknife's, leaving out one cluster at a time, and the interval is Student's
with one degree of freedom fewer than there are clusters. One cluster gives no interval.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit


class Estimate(NamedTuple):
    estimate: float
    low: float
    high: float


def clustered_mean(values: Any, clusters: Any) -> Estimate:
    frame = pd.DataFrame({"value": np.asarray(values), "cluster": np.asarray(clusters), "all": 0})
    means = means_by(frame, "value", ["all"])
    if means.empty:
        return Estimate(np.nan, np.nan, np.nan)
    return Estimate(*map(float, means.loc[0, ["value", "value_low", "value_high"]]))


def clustered_difference(values: Any, clusters: Any, is_first: Any) -> Estimate:
    """The mean where `is_first` holds, minus that of the rest. A cluster may be on both sides.

    The degrees of freedom are those of the side with fewer clusters.
    """
    values, first = np.asarray(values, dtype=float), np.asarray(is_first, dtype=bool)
    if first.all() or not first.any():
        return Estimate(np.nan, np.nan, np.nan)
    cluster = pd.factorize(np.asarray(clusters))[0]
    counts = np.array([np.bincount(cluster, side) for side in (first, ~first)])
    sums = np.array([np.bincount(cluster, values * side) for side in (first, ~first)])
    difference = float(values[first].mean() - values[~first].mean())
    fewest = (counts > 0).sum(axis=1).min()
    if fewest < 2:
        return Estimate(difference, np.nan, np.nan)
    without = (sums.sum(1, keepdims=True) - sums) / (counts.sum(1, keepdims=True) - counts)
    squares = ((without[0] - without[1] - difference) ** 2).sum()
    half = float(margin(squares * (1 - 1 / counts.shape[1]), fewest))
    return Estimate(difference, difference - half, difference + half)


def means_by(frame: pd.DataFrame, value: str, by: Sequence[str]) -> pd.DataFrame:
    """A row for each group, with the columns `by`, value, value_low, value_high and n."""
    keys = list(by)
    rows = frame[[*keys, "cluster"]].assign(_value=frame[value].astype(float)).dropna()
    cells = rows.groupby([*keys, "cluster"], observed=True)["_value"].agg(["sum", "size"])
    totals = cells.groupby(keys, observed=True).transform("sum")
    mean = totals["sum"] / totals["size"]
    without = (totals["sum"] - cells["sum"]) / (totals["size"] - cells["size"])
    groups = cells.assign(mean=mean, square=(without - mean) ** 2).groupby(keys, observed=True)
    means, clusters = groups["mean"].first(), groups.size()
    half = margin(groups["square"].sum() * (1 - 1 / clusters), clusters)
    columns = {value: means, f"{value}_low": means - half, f"{value}_high": means + half}
    return pd.DataFrame({**columns, "n": groups["size"].sum()}).reset_index()


def margin(variance: Any, clusters: Any) -> Any:
    """Half the width of the interval."""
    return stdtrit(np.where(clusters > 1, clusters - 1, np.nan), 0.975) * np.sqrt(variance)
