from math import isnan

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp, ttest_ind

from analysis.race.inference.choices import Sample
from analysis.race.inference.intervals import ALLOWANCE, mean_over_subjects, spanning


def mean_of(values, first_group=0):
    """Each subject is a group alone, among twenty."""
    count = len(values)
    sample = Sample(
        "x", (), pd.RangeIndex(count), first_group + np.arange(count), pd.RangeIndex(20)
    )
    vars(sample)["turns"] = np.ones(count, int)
    return mean_over_subjects(np.asarray(values, float), sample)


def test_without_the_allowance_the_tests_are_students_and_welchs():
    first, second = [1, 4, 2, 8, 5, 7], [0, 1, -1, 2]
    one = mean_of(first)
    assert one.chance_of(one.value) == pytest.approx(ttest_1samp(first, 0).pvalue)
    gap = one - mean_of(second, first_group=10)
    assert gap.chance_of(gap.value) == pytest.approx(
        ttest_ind(first, second, equal_var=False).pvalue
    )


def test_groups_that_meet_both_treatments_are_paired():
    first, second = np.array([10, 40, 20, 80]), np.array([8, 37, 19, 76])
    gap = mean_of(first) - mean_of(second)
    assert gap.chance_of(gap.value) == pytest.approx(ttest_1samp(first - second, 0).pvalue)


@pytest.mark.parametrize("spread", [0.05, 1, 20])
def test_an_error_as_large_as_the_allowance_gives_five_percent_of_false_alarms(spread):
    draws = np.random.default_rng(0).normal(ALLOWANCE, spread, (1500, 6))
    found = [mean_of(values).estimate() for values in draws]
    assert np.mean([each.sign != 0 for each in found]) == pytest.approx(0.05, abs=0.017)
    assert all((each.p_value < 0.05) == (each.sign != 0) for each in found)


def test_two_groups_give_no_interval():
    assert isnan(mean_of([3, 3.1]).estimate().low)


def test_rival_estimates_on_both_sides_of_zero_give_no_verdict():
    cautious, bold = mean_of([4, 5, 4.5, 4]), mean_of([-4, -5, -4.5, -4])
    both = spanning([cautious, bold])
    assert (both.estimate, both.sign, both.p_value) == (cautious.value, 0, 1)
