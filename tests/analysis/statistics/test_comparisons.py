import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from analysis.statistics.comparisons import GroupTest, holm, permutation_test, rank_test

pytestmark = pytest.mark.filterwarnings("error")
BOTH = pytest.mark.parametrize("test", [permutation_test, rank_test])


@BOTH
def test_groups_are_the_unit_however_many_rows_they_have(test):
    groups = np.repeat(range(8), 50)
    assert test(groups, groups, groups < 4) == GroupTest(pytest.approx(2 / 70), False, 8)


@BOTH
def test_groups_that_met_both_treatments_are_paired(test):
    levels = 100 * np.arange(6)
    values = [*levels, *(levels + np.arange(1, 7)), 5000]
    found = test(values, [*range(6), *range(7)], np.arange(13) < 6)
    assert found == GroupTest(pytest.approx(2 / 64), True, 6)


@BOTH
@pytest.mark.parametrize("clusters", [range(8), [*range(4)] * 2])
def test_equal_ratios_show_no_difference(test, clusters):
    sizes = np.arange(1, 9)
    assert test(0.1 * sizes, clusters, sizes < 5, denominators=sizes).p_value == 1


@BOTH
def test_one_group_on_a_side_gives_no_test(test):
    assert np.isnan(test([1, 2, 3], list("abc"), [1, 0, 0]).p_value)
    assert np.isnan(test([], [], []).p_value)


def test_holm_spares_the_primary_contrast():
    others = [0.04, 0.01, 0.6, 0.035]
    expected = multipletests(others, method="holm")[1]
    found = holm([0.03, *others, np.nan], primary=0)
    assert found == pytest.approx([0.03, *expected, np.nan], nan_ok=True)
    assert holm([0.2], primary=0) == [0.2]


def test_with_ties_the_rank_test_is_exact():
    assert rank_test([1, 1, 1, 0, 0, 0], range(6), [1, 1, 1, 0, 0, 0]).p_value == pytest.approx(0.1)


def test_a_few_groups_that_vary_more_raise_few_false_alarms():
    studies = np.random.default_rng(0).normal(size=(400, 12)) * np.repeat([2, 1], [3, 9])
    p_values = [permutation_test(y, range(12), np.arange(12) < 3).p_value for y in studies]
    assert 0.02 < np.mean(np.array(p_values) <= 0.05) < 0.085


@pytest.mark.parametrize("clusters", [[*range(13)] * 2, range(15)], ids=["paired", "apart"])
def test_drawn_arrangements_agree_with_all_of_them(clusters, monkeypatch):
    first = np.arange(len(clusters)) < len(clusters) // 2
    data = np.random.default_rng(1).normal(first / 2), list(clusters), first
    exact = permutation_test(*data).p_value
    monkeypatch.setattr("analysis.statistics.comparisons.RESAMPLES", 5999)
    assert 0 < abs(permutation_test(*data).p_value - exact) < 0.02
