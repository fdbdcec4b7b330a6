"""Tests of a difference between two treatments that assume no model, and Holm's adjustment.

The unit is the matching group. Groups that met both treatments are compared with themselves. Where
only some did, a test uses either those or the others, whichever can be arranged in more ways.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, nan
from typing import Any, Final

import numpy as np
import pandas as pd

RESAMPLES: Final = 19_999
"""A permutation test is exact up to this many arrangements, and draws as many beyond."""
_MOST_PERMUTED: Final = 40
"""With more groups, the normal approximation to a rank test is good even with ties."""


@dataclass(frozen=True)
class GroupTest:
    """A two-sided p-value, whether it is paired, and the number of groups on which it rests."""

    p_value: float = nan
    paired: bool = False
    groups: int = 0


def permutation_test(
    values: Any, clusters: Any, is_first: Any, denominators: Any = None
) -> GroupTest:
    """Tests the difference in means by giving the treatments to the groups in every other way.

    With `denominators`, a mean is the sum of the values over the sum of those, as in `ratio`.
    Treatments can differ in spread, so arrangements are ranked by Welch's t-test, with jackknife
    variances: Janssen (1997), Statistics & Probability Letters 36(1). Its p-value is used, and not
    its t, since a large t is common where a few groups have most of the variance.
    """
    from scipy import stats  # Slow to load.

    first, second, paired = _groups(values, clusters, is_first, denominators)
    groups = len(first) + len(second) * (not paired)
    if min(len(first), len(second)) < 2:
        return GroupTest(nan, paired, groups)
    tops, bottoms = np.vstack([first, second]).T

    def welch(one: Any, other: Any, axis: int) -> Any:
        """The logarithm of its p-value, rounded so that arrangements which tie count as ties."""
        means, shares = [], []
        for side in (one.astype(int), other.astype(int)):
            total = bottoms[side].sum(axis, keepdims=True)
            means.append(tops[side].sum(axis, keepdims=True) / total)
            shares.append((tops[side] - means[-1] * bottoms[side]) / (total - bottoms[side]))
        variances, spread = 0.0, 0.0
        for own in [shares[0] - shares[1]] if paired else shares:
            size = own.shape[axis]
            variance = ((own**2).sum(axis) * (size - 1) / size).clip(1e-20)
            variances, spread = variances + variance, spread + variance**2 / (size - 1)
        t = abs(np.round(means[0] - means[1], 10).squeeze(axis)) / np.sqrt(variances)
        return np.round(np.log(stats.t.sf(t, variances**2 / spread).clip(1e-300)), 7)

    rows, rng = np.arange(len(tops)), np.random.default_rng(0)

    def drawn(size: tuple[int, int]) -> Any:
        """Many arrangements at once, which is several times as fast as scipy's one by one."""
        tables = np.tile(rows, (size[0], 1)).reshape(size[0], 2 if paired else len(rows), -1)
        return rng.permuted(tables, axis=1).reshape(size)

    def of_arrangement(order: Any, axis: int) -> Any:
        one, other = np.split(order, [len(first)], axis)
        return welch(one, other, axis)

    options = {"alternative": "less", "vectorized": True, "n_resamples": RESAMPLES, "batch": 1000}
    if (2**groups if paired else comb(groups, len(first))) <= RESAMPLES:
        kind, sides = "samples" if paired else "independent", np.split(rows, [len(first)])
        result = stats.permutation_test(sides, welch, permutation_type=kind, **options)
    else:
        result = stats.monte_carlo_test(rows, drawn, of_arrangement, **options)
    return GroupTest(float(result.pvalue), paired, groups)


def rank_test(values: Any, clusters: Any, is_first: Any, denominators: Any = None) -> GroupTest:
    """Mann and Whitney's test on the groups' means or, if paired, Wilcoxon's signed-rank test."""
    from scipy import stats

    first, second, paired = _groups(values, clusters, is_first, denominators)
    groups = len(first) + len(second) * (not paired)
    if min(len(first), len(second)) < 2:
        return GroupTest(nan, paired, groups)
    one, other = (np.round(side[:, 0] / side[:, 1], 10) for side in (first, second))
    gaps = np.round(one - other, 10) if paired else np.r_[one, other]
    if not (gaps.any() if paired else np.ptp(gaps)):
        return GroupTest(1.0, paired, groups)
    # With ties, the usual tables of these tests are wrong, so the ranks are permuted.
    method: Any = "auto"
    if len(np.unique(abs(gaps) if paired else gaps)) < len(gaps) <= _MOST_PERMUTED:
        method = stats.PermutationMethod(RESAMPLES, rng=np.random.default_rng(0))
    if paired:
        return GroupTest(float(stats.wilcoxon(gaps, method=method).pvalue), paired, groups)
    return GroupTest(float(stats.mannwhitneyu(one, other, method=method).pvalue), paired, groups)


def holm(p_values: Sequence[float], primary: int | None = None) -> list[float]:
    """The p-values adjusted for their number by Holm's method.

    The one at the index `primary` stays as it is, and is not counted. Neither is a NaN.
    """
    adjusted = np.array(p_values, dtype=float)
    family = [i for i in np.argsort(adjusted) if i != primary and not np.isnan(adjusted[i])]
    if len(family) > 1:
        from statsmodels.stats.multitest import multipletests

        adjusted[family] = multipletests(adjusted[family], method="holm")[1]
    return [float(p_value) for p_value in adjusted]


def _groups(values: Any, clusters: Any, is_first: Any, denominators: Any) -> tuple[Any, Any, bool]:
    """For each side, a row for each group with its two sums; and whether the rows are pairs."""
    rows = pd.DataFrame(
        {
            "top": np.asarray(values, dtype=float),
            "bottom": 1.0 if denominators is None else np.asarray(denominators, dtype=float),
            "cluster": np.asarray(clusters),
            "first": np.asarray(is_first, dtype=bool),
        }
    ).dropna()
    first, second = (
        rows[side].groupby("cluster")[["top", "bottom"]].sum().loc[lambda own: own["bottom"] > 0]
        for side in (rows["first"], ~rows["first"])
    )
    both = first.index.intersection(second.index)
    only_first, only_second = first.drop(both), second.drop(both)
    if len(both) and 2 ** len(both) >= comb(len(only_first) + len(only_second), len(only_first)):
        return first.loc[both].to_numpy(), second.loc[both].to_numpy(), True
    return only_first.to_numpy(), only_second.to_numpy(), False
