from math import isnan, nan

import pandas as pd
import pytest

from analysis import measure_bias
from analysis.race.inference import estimate
from analysis.simulation import Population, Power, power, simulate
from analysis.simulation.trials import rates, run_trials, true_effects
from analysis.statistics.contrasts import pairs_of
from design import Design, load_design
from solver.errors import InputError

SHORT = load_design("commit", changes={"games": 2})


def test_a_trial_is_the_analysis_that_a_real_log_gets():
    design = load_design("against_computer", changes={"games": 3, "label": "x"})
    people = Population(bias=3, bias_spread=2)
    trial = run_trials(design, {"x": people}, 8, [7]).iloc[0]
    real = measure_bias(simulate(design, people, 8, seed=7)).treatments.iloc[0]
    expected = real[["bias", "bias_low", "bias_high"]].tolist()
    assert trial[["estimate", "low", "high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("effect", "found", "covered"), [(2, 0.4, 0.4), (-2, 0.2, 0.2), (0, 0.6, 0.2), (nan, 0.6, nan)]
)
def test_only_a_verdict_in_the_effects_direction_is_power(effect, found, covered):
    trials = pd.DataFrame({"low": [1, 3, -1, -3, nan], "high": [3, 5, 2, -1, nan]})
    row = rates(trials.assign(test="x", contrast=False, effect=effect, estimate=0, cost=1)).iloc[0]
    assert [row["power"], row["coverage"]] == pytest.approx([found, covered], nan_ok=True)
    assert row["power_low"] < found < row["power_high"]


def test_contrasts_other_than_the_primary_one_are_adjusted():
    arms = {label: {} for label in "abc"}
    settings = {"treatments": arms, "method": "commit", "games": 2, "goal": 50}
    design = Design.from_config({**settings, "primary_contrast": ["b", "a"]})
    people = {label: Population(bias=bias) for label, bias in zip("abc", (0, 2, 4), strict=True)}
    adjusted = run_trials(design, people, 8, [1]).set_index("test")["p_adjusted"].dropna()
    log = simulate(design, people, 8, 1)
    plain = [c["bias"].p_value for c in estimate(log, details=False).contrasts(pairs_of(log))]
    assert adjusted["a minus b"] == plain[0]
    assert adjusted[1:].min() == pytest.approx(2 * min(plain[1:]))
    trials = pd.DataFrame({"p_adjusted": [0.01, 0.07], "low": 1, "high": 3, "effect": 2})
    assert rates(trials.assign(test="x", contrast=True, estimate=2, cost=1))["power"][0] == 0.5


def test_a_rule_of_thumbs_true_bias_is_measured(monkeypatch):
    monkeypatch.setattr("analysis.simulation.trials._GAMES_FOR_TRUTH", 3000)
    design = Design.from_config({"method": "commit", "treatments": {k: {} for k in "abc"}})
    fixed = Population("fixed aim", aim=20)
    people = {"a": fixed, "b": fixed, "c": Population.mix({fixed: 1, Population("hold at 8"): 1})}
    effects = true_effects(design, people)
    assert effects["a", False] == pytest.approx(5.1, abs=0.4)
    assert effects["a minus b", True] == 0
    assert isnan(effects["c", False])


def test_the_size_needed_is_the_first_from_which_power_lasts():
    tests = {"lucky": (4, [0.8, 0.7, 0.9]), "weak": (1, [0.1, 0.2, 0.3]), "null": (0, [0, 0, 0])}
    rows = [
        (size, test, False, effect, powers[k])
        for k, size in enumerate([8, 16, 32])
        for test, (effect, powers) in tests.items()
    ]
    curve = pd.DataFrame(rows, columns=["subjects", "test", "contrast", "effect", "power"])
    assert Power(curve, 0.8).needed.set_index("test")["subjects"].to_dict() == {
        "lucky": 32,
        "weak": None,
    }


def test_the_study_grows_until_power_is_ample():
    curve = power(SHORT, Population(bias=5, group_spread=3), studies=10, jobs=1).curve
    assert curve["subjects"].tolist() == [8, 12, 16, 24, 32][: len(curve)]
    assert curve["power"].iloc[0] < 0.8
    assert (curve["power"] >= 0.95).tolist() == [False] * (len(curve) - 1) + [True]
    assert (curve["cost"] == curve["subjects"] * (5 + 2 / 2)).all()


def test_two_processes_give_the_same_result_as_one():
    one, two = (power(SHORT, Population(bias=2), [6], studies=11, jobs=n).curve for n in (1, 2))
    pd.testing.assert_frame_equal(one, two, rtol=1e-6)


@pytest.mark.parametrize(
    "bad", [{"studies": 0}, {"studies": 10**6}, {"target": 80}, {"jobs": 0}, {"seed": -1}]
)
def test_a_bad_option_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        power(SHORT, Population(), **bad)
