import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from analysis.statistics.attrition import attrition
from analysis.statistics.clustered import clustered_difference, clustered_mean
from analysis.statistics.regression import regress
from solver.errors import InputError

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"cluster": RNG.integers(7, size=300).astype(str), "x": RNG.normal(size=300)})
DATA["y"] = 2 * DATA["x"] + DATA["cluster"].astype(int) + RNG.normal(size=300)
DATA["kind"] = np.where(DATA["cluster"] < "3", "a", "b")


def test_equal_clusters_give_the_t_interval_of_their_means():
    values = RNG.normal(size=(6, 10))
    expected = stats.ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    found = clustered_mean(values.ravel(), np.repeat(range(6), 10))
    assert found == pytest.approx((values.mean(), *expected))


def test_one_cluster_gives_no_interval():
    assert clustered_mean([1, 3], ["a", "a"]) == pytest.approx((2, np.nan, np.nan), nan_ok=True)
    assert np.isnan(clustered_difference([1, 3, 5], list("abc"), [1, 0, 0]).low)


def test_a_difference_within_clusters_gives_the_paired_interval():
    first, second = RNG.normal(size=(2, 8))
    found = clustered_difference([*first, *second], [*range(8)] * 2, [1] * 8 + [0] * 8)
    assert found[1:] == pytest.approx(tuple(stats.ttest_rel(first, second).confidence_interval()))


def test_a_regression_agrees_with_refitting_without_each_cluster():
    formula = "y ~ x + kind"
    whole = smf.ols(formula, DATA).fit().params
    refits = [smf.ols(formula, DATA[DATA["cluster"] != c]).fit().params for c in "0123456"]
    errors = np.sqrt(6 / 7 * sum((refit - whole) ** 2 for refit in refits))
    fit = regress(DATA, formula).set_index("term")
    assert fit["estimate"].to_dict() == pytest.approx(whole.to_dict())
    assert fit["std_error"].to_dict() == pytest.approx(errors.to_dict())
    assert list(fit["estimate_high"]) == pytest.approx(list(whole + stats.t.ppf(0.975, 6) * errors))


def test_fixed_effects_equal_a_dummy_for_each():
    data = DATA.assign(person=DATA["cluster"] + (DATA["x"] > 0.5).astype(str))

    def slope(rows):
        return smf.ols("y ~ x + C(person)", rows).fit().params["x"]

    refits = np.array([slope(data[data["cluster"] != c]) for c in "0123456"])
    (fit,) = regress(data, "y ~ x | person").to_dict("records")
    assert fit["estimate"] == pytest.approx(slope(data))
    assert fit["std_error"] == pytest.approx(np.sqrt(6 / 7 * ((refits - slope(data)) ** 2).sum()))


def test_missing_values_and_flags():
    data = DATA.assign(high=DATA["y"] > 3, age=pd.array([None, 20, 30] * 100, "Int64"))
    fit = regress(data.set_axis(range(900, 600, -1)), "high ~ np.log(age)")
    assert list(fit["n"]) == [200, 200]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ kindd", "Did you mean 'kind'"),
        ("y ~ x +", "cannot be used"),
        ("x", "missing required outcome"),
        ("kind ~ x", "left of ~"),
        ("y ~ x + I(2 * x)", "follows from the others"),
        ("y ~ kind | cluster", "constant within each cluster"),
        ("y ~ x | kind", "spans clusters"),
        ("y ~ x | kindd", "Did you mean 'kind'"),
        ("y ~ C(x)", "over 100 terms"),
        ("y ~ I(x * np.inf)", "infinite"),
    ],
)
def test_a_bad_formula_is_explained(formula, message):
    with pytest.raises(InputError, match=message):
        regress(DATA, formula)


def test_attrition_counts_from_assignment():
    outcomes = ["declined", "completed", "failed_quiz", "completed", "no_partner", "replaced"]
    table = attrition(pd.DataFrame({"treatment": ["", *"aabbb"], "outcome": outcomes}))
    assert table[["assigned", "completed", "failed_quiz", "replaced"]].to_numpy().tolist() == [
        [2, 1, 1, 0],
        [3, 1, 0, 1],
    ]
    assert table.loc[0, "completion_low"] == pytest.approx(0.0945, abs=1e-4)
