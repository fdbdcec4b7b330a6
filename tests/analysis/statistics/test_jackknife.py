import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.statistics.estimate import Estimate
from analysis.statistics.jackknife import difference, jackknife, mean, means_by, ratio

FIRST, SECOND = np.random.default_rng(0).normal(size=(2, 8))


def agrees(found, test):
    expected = (*test.confidence_interval(), test.pvalue)
    return (found.low, found.high, found.p_value) == pytest.approx(expected)


def test_equal_clusters_give_the_t_test_of_their_means():
    values = np.random.default_rng(1).normal(size=(6, 10))
    found = mean(values.ravel(), np.repeat(range(6), 10)).estimate()
    assert agrees(found, stats.ttest_1samp(values.mean(axis=1), 0))
    assert found.std_error == pytest.approx(stats.sem(values.mean(axis=1)))


@pytest.mark.parametrize(
    ("clusters", "test"), [([*range(8)] * 2, stats.ttest_rel), (range(16), stats.ttest_ind)]
)
def test_a_difference_is_paired_where_clusters_are_on_both_sides(clusters, test):
    found = difference([*FIRST, *SECOND], clusters, [1] * 8 + [0] * 8).estimate()
    assert agrees(found, test(FIRST, SECOND))


def test_the_adjustment_agrees_with_the_full_covariance_matrix():
    clusters = np.repeat(range(6), [1, 2, 3, 4, 8, 12])
    first = (clusters < 2) | (np.arange(30) > 26)
    units = [difference(unit, clusters, first) for unit in np.eye(30)]
    changes = np.array([unit.changes for unit in units])
    covariance, variance = changes.T @ changes, sum(unit.value**2 for unit in units)
    found = difference(np.arange(30) ** 2, clusters, first)
    error = np.sqrt((found.changes**2).sum() * variance / covariance.trace())
    assert found.error() == pytest.approx((error, covariance.trace() ** 2 / (covariance**2).sum()))


def test_a_side_with_one_cluster_or_none_gives_no_interval():
    for found, value in [
        (mean([1, 3], ["a", "a"]), 2),
        (difference([1, 3, 5], list("abc"), [1, 0, 0]), -3),
        (difference([1, 3], list("ab"), [1, 1]), np.nan),
        (mean([], []), np.nan),
    ]:
        assert found.estimate().to_json() == Estimate(value).to_json()


def test_a_ratio_is_the_jackknife_of_its_values_without_each_cluster():
    found = ratio([1, 2, 6, np.nan], [2, 3, 7, 1], list("abcc"))
    by_hand = jackknife(9 / 12, [8 / 10, 7 / 9, 3 / 5], [2, 3, 7])
    assert found.estimate().to_json() == pytest.approx(by_hand.estimate().to_json())


def test_means_by_group():
    frame = pd.DataFrame({"x": [*FIRST, *SECOND], "side": [1] * 8 + [2] * 8, "cluster": range(16)})
    rows = means_by(frame, "x", ["side"]).to_dict("records")
    assert rows[1] == {"side": 2, **mean(SECOND, range(8)).estimate().columns("x"), "n": 8}
    assert list(means_by(frame[:0], "x", ["side"])) == list(rows[1])


def test_an_estimate_in_other_units():
    assert Estimate(1, -1, 3, 0.3, 1).scaled(-2) == Estimate(-2, -6, 2, 0.3, 2)
    assert Estimate(1, -1, 3, 0.3, 1).clipped(0, 2) == Estimate(1, 0, 2, 0.3, 1)
