import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.report.estimates import regression_tables
from analysis.statistics.jackknife import difference, mean
from analysis.statistics.regression import regress
from solver.errors import InputError

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"cluster": RNG.integers(7, size=300).astype(str), "x": RNG.normal(size=300)})
DATA["y"] = 2 * DATA["x"] + DATA["cluster"].astype(int) + RNG.normal(size=300)
DATA["kind"] = np.where(DATA["cluster"] < "3", "a", "b")
DATA["person"] = DATA["cluster"] + (DATA["x"] > 0.5).astype(str)
DATA["game"] = DATA["cluster"] + RNG.integers(3, size=300).astype(str)
DATA["round"], DATA["distance"] = RNG.integers(4, size=300), RNG.integers(140, size=300)


def row(fit, term):
    return list(fit.set_index("term").loc[term, "estimate":"p_value"])


def test_a_constant_is_the_mean_and_a_dummy_the_difference():
    y, clusters = DATA["y"], DATA["cluster"]
    for formula, term, expected in [
        ("y ~ 1", "Intercept", mean(y, clusters)),
        ("y ~ kind", "kind[T.b]", difference(y, clusters, DATA["kind"] == "b")),
        ("y ~ I(x > 0)", "I(x > 0)[T.True]", difference(y, clusters, DATA["x"] > 0)),
    ]:
        one = expected.estimate()
        assert row(regress(DATA, formula), term) == pytest.approx(
            [one.estimate, one.low, one.high, one.std_error, one.p_value]
        )


def test_a_regression_agrees_with_refitting_without_each_cluster():
    x, y = np.column_stack([np.ones(300), DATA["x"], DATA["kind"] == "b"]), DATA["y"].to_numpy()
    whole = np.linalg.pinv(x)[1]
    kept = [(DATA["cluster"] != c).to_numpy()[:, None] for c in "0123456"]
    changes = np.array([np.linalg.pinv(x * rows)[1] - whole for rows in kept])
    error = np.linalg.norm(changes @ y) * np.linalg.norm(whole) / np.linalg.norm(changes)
    found = row(regress(DATA, "y ~ x + kind"), "x")
    assert (found[0], found[3]) == pytest.approx((whole @ y, error))


@pytest.mark.parametrize(
    ("effects", "dummies"),
    [
        ("person", "C(person)"),
        ("kind", "kind"),
        ("person + round", "C(person) + C(round)"),
        ("person | game | C(round)", "C(person) + C(game) + C(round)"),
        ("kind:round", "kind:C(round)"),
    ],
)
def test_fixed_effects_equal_a_dummy_for_each(effects, dummies):
    fit = regress(DATA, f"y ~ x | {effects}")
    assert list(fit["term"]) == ["x"]
    # Some dummies repeat others, and statsmodels' tolerance for that is below rounding error.
    model = smf.ols(f"y ~ x + {dummies}", DATA)
    expected = np.linalg.lstsq(model.exog, model.endog)[0][model.exog_names.index("x")]
    assert fit["estimate"][0] == pytest.approx(expected)
    if "game" not in effects:
        assert row(fit, "x") == pytest.approx(row(regress(DATA, f"y ~ x + {dummies}"), "x"))


def test_a_control_with_many_levels_becomes_fixed_effects():
    fit = regress(DATA, "y ~ x + kind + C(distance)")
    expected = smf.ols("y ~ x + kind + C(distance)", DATA).fit().params[["kind[T.b]", "x"]]
    assert fit.set_index("term")["estimate"].to_dict() == pytest.approx(expected.to_dict())
    assert fit["std_error"].gt(0).all()
    assert "fixed effects for C(distance)" in next(regression_tables({"": fit})).note


def test_a_term_that_rests_on_one_cluster_has_no_interval():
    fit = regress(DATA, "y ~ x + I(cluster == '3')")
    assert fit["std_error"].isna().tolist() == [False, True, False]


def test_units_do_not_matter_and_rounding_error_is_no_effect():
    late = regress(DATA.assign(x=1.7e9 + 1000 * DATA["x"]), "y ~ x")
    assert late["std_error"][1] * 1000 == pytest.approx(regress(DATA, "y ~ x")["std_error"][1])
    assert row(regress(DATA.assign(y=0.7), "y ~ x"), "x") == [0, 0, 0, 0, 1]


def test_missing_values_and_flags():
    data = DATA.assign(high=DATA["y"] > 3, age=pd.array([None, 20, 30] * 100, "Int64"))
    fit = regress(data.set_axis(range(900, 600, -1)), "high ~ np.log(age)")
    assert list(fit["n"]) == [200, 200]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ kindd", "Did you mean 'kind'"),
        ("y ~ x +", "cannot be used"),
        ("x", "left of ~"),
        ("kind ~ x", "left of ~"),
        ("y ~ x |", "followed by"),
        ("y ~ x | person + ", "cannot be used"),
        ("y ~ x + (1 | person)", "random effects"),
        ("y ~ (x", "cannot be used"),
        ("y ~ x:C(distance)", "over 100 terms"),
        ("y ~ x | distance:round + distance:kind + I(-distance)", "over 500 levels"),
        ("y ~ x | kindd", "Did you mean 'kind'"),
        ("y ~ C(x)", "over 100 terms"),
        ("y ~ I(x * np.inf)", "infinite"),
    ],
)
def test_a_bad_formula_is_explained(formula, message):
    with pytest.raises(InputError, match=message):
        regress(DATA, formula)


@pytest.mark.parametrize("family", ["", "logit: ", "probit: ", "mixed: ", "interval: "])
@pytest.mark.parametrize("outcomes", [[0, 1], [0, 1, 1], [0] * 6])
def test_a_tiny_or_constant_sample_gives_a_table_or_a_clear_error(family, outcomes):
    y = pd.Series(outcomes)
    data = pd.DataFrame({"y": y, "y_low": y, "y_high": y + 1, "x": y.index, "cluster": y.index % 2})
    data["participant"] = data["cluster"]
    try:
        assert list(regress(data, f"{family}y ~ x")["term"]) == ["Intercept", "x"]
    except InputError as error:
        assert "y ~ x" in str(error)
